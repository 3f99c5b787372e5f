"""A time target's table as a model learns it: each wait and each piece of work on its step's own clock."""

from dataclasses import replace

import numpy as np

from counterflow.features.measures.definition import Term
from counterflow.features.situations import Phase, Situations
from counterflow.features.stretches import Span, Stretch
from counterflow.features.table import Cell, Column, SituationTable
from counterflow.features.target import Target
from counterflow.log.event_log import MICROSECONDS, RESOURCE
from counterflow.profile.waits import QUANTILES
from counterflow.values import Floats, Ints

_HUNDREDTHS = 100
_COSTLY = 0.005  # of how much all the stretches vary
_MOST_COSTLY = 16


def is_timed(target: Target) -> bool:
    """Whether it can be read off a timeline."""
    return bool(Span.of(target.term, target.situations) or Stretch.of(target.term, target.situations.process))


def on_own_clocks(table: SituationTable, target: Target) -> SituationTable:
    """`table` has all of the target's situations."""
    terms = {name: target.vocabulary.term(name) for name in table.columns}
    return replace(table, columns={n: _on_own_clock(table[n], terms[n], target.situations) for n in terms})


def costly(table: SituationTable) -> list[str]:
    """The stretches of the target's time that set its situations apart, the foremost first."""
    parts = {name: np.fmax(column.values, 0) for name, column in table.columns.items() if column.feature.part}
    spreads = {name: float(np.abs(values - np.median(values)).sum()) for name, values in parts.items()}
    ranked = sorted(spreads, key=lambda name: (-spreads[name], name))[:_MOST_COSTLY]
    return [name for name in ranked if spreads[name] > _COSTLY * sum(spreads.values())]


def placing(table: SituationTable, stretches: list[str], target: Target) -> list[str]:
    """The features that say in which line, or on whose clock, the steps of those stretches wait."""
    process = target.situations.process
    keys = set()
    for step in filter(None, (table[name].feature.activity for name in stretches)):
        pace = process.waits.paces[process.rhythm.order.numbers((step,))[0]]
        if pace.personal:
            keys.add((RESOURCE, step))
        elif pace.queue and pace.queue.key:
            keys.add((pace.queue.key, ""))
    features = (column.feature for column in table.columns.values())
    return [each.name for each in features if {(each.attribute, each.activity), (each.attribute, "")} & keys]


def own_time(term: Term, stretch: Stretch, situations: Situations) -> Floats:
    """What each situation has of the stretch so far, less closed hours, fixed delays and time in the queue."""
    waits = situations.process.waits
    amounts = waits.own if stretch.is_wait else waits.work
    phase = Phase.WAIT if term.measure.needs_starts else Phase.DONE
    if not stretch.total:
        return situations.at_last(term.steps[0], amounts.take, phase).values

    def hundredths(rows: Ints) -> Ints:
        return np.rint(amounts[rows] * _HUNDREDTHS).astype(np.int64)

    return situations.total(term.steps, hundredths, phase, _HUNDREDTHS).values


def _on_own_clock(column: Column, term: Term, situations: Situations) -> Column:
    if not (stretch := Stretch.of(term, situations.process)):
        return column
    values = own_time(term, stretch, situations)
    if stretch.is_wait and stretch.total and situations.pending.any():
        values = values + _own_silence(term, stretch, situations) * (column.cells == Cell.PENDING)
    return replace(column, values=np.where(np.isnan(column.values), np.nan, values))


def _own_silence(term: Term, stretch: Stretch, situations: Situations) -> Floats:
    """A running case has waited for its next step until the export, and longer than a queue would explain."""
    process = situations.process
    step = process.rhythm.order.numbers((min(stretch.activities),))
    clock, pace = (
        process.waits.clock[process.waits.instances + step * QUANTILES],
        process.waits.paces[step[0]],
    )
    export, read = np.array([process.export / MICROSECONDS]), process.instances.timetable.read
    joined = export - process.awaiting(*term.steps)[situations.case] / MICROSECONDS + pace.delay
    waited = read(clock, export) - read(clock, joined)
    return np.asarray(np.maximum(np.round(waited - max(pace.usual[0])), 0))
