"""The owner's question, put together: segments, eras, and where the time goes."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from counterflow.features.deadlines import too_late
from counterflow.features.table import OPEN_CASES, Column, Nature, SituationTable
from counterflow.questions.drivers.eras import History
from counterflow.questions.drivers.rates import rate_interval
from counterflow.questions.drivers.results import Driver, Era, Findings, TimeLost, WaitChange
from counterflow.questions.drivers.segments import Finding, accounted_for_by, find_segments, members
from counterflow.questions.drivers.time_lost import time_lost
from counterflow.questions.fit import Fit
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.tally import Tally, judged, missed, tally
from counterflow.roles.assessment import Role
from counterflow.values import Bools, Ints, Kind

_MOST_WAIT_CHANGES = 4
_LEAST_WAIT_CHANGE = 0.1  # as a share of a case's time


class Survey:
    """An inquiry's view of the whole log. Each thing is worked out once, on first use."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry = inquiry

    @cached_property
    def tally(self) -> Tally:
        log = self.inquiry.log
        return tally(self.inquiry.fit.source.table(()), self.inquiry.goal, len(log.case_ids) if log else None)

    @cached_property
    def findings(self) -> Findings:
        return _findings(self.inquiry, self.tally, self._history)

    def era_of(self, row: int) -> Era | None:
        """The era in which a situation's case began, if its cases missed the goal clearly more than others."""
        era = self._history and self._history.era_of(row)
        return era if era and era.bad else None

    def in_driver(self, driver: Driver, rows: Ints) -> Bools:
        """Which of those situations are in a driver's segment."""
        table = self.inquiry.fit.source.table(condition.feature.name for condition in driver.conditions)
        return members(driver.conditions, table.take(rows).columns)

    def in_era(self, era: Era, rows: Ints) -> Bools:
        assert self._history
        starts = self._history.starts[rows]
        return (era.first <= starts) & (starts <= era.last)

    @cached_property
    def _history(self) -> History | None:
        fit = self.inquiry.fit
        return History(fit.source.process, fit.candidates, self.inquiry.goal) if fit.source.process else None


def _findings(inquiry: Inquiry, counts: Tally, history: History | None) -> Findings:
    fit, goal = inquiry.fit, inquiry.goal
    table, process = fit.candidates, fit.source.process
    rows, target = judged(table), fit.source.target
    lost = time_lost(target, missed(table, goal), rows & ~missed(table, goal)) if target else ()
    recorded = _possible_drivers(fit, table)
    columns = recorded + _circumstances(fit, table, lost)
    late: dict[str, Bools] = {}
    if process and history:
        steps = {column.feature.activity for column in columns if column.feature.activity}
        of_step = too_late(process, table, history.cases, goal, steps)
        late = {
            c.feature.name: of_step[step][rows] for c in columns if (step := c.feature.activity) in of_step
        }
    known = table.with_columns(columns).take(rows)
    misses = missed(known, goal)
    eras = history.periods[rows] if history else None
    findings = find_segments([known[c.feature.name] for c in columns], misses, known.clusters, eras, late)
    # Open cases that only go with a bad spell are what it left behind.
    findings = [
        each for each in findings if not (each.goes_with_era and each.segment[0].feature.name == OPEN_CASES)
    ]
    drivers = [_driver(finding, known, misses, fit) for finding in findings]
    return Findings(
        counts,
        tuple(drivers),
        history.eras if history else (),
        history.turns(recorded) if history else (),
        _wait_changes(fit, history, recorded) if history else (),
        lost,
        (*(process.log.notes if process else ()), *table.notes, *fit.notes),
    )


def _possible_drivers(fit: Fit, table: SituationTable) -> list[Column]:
    """What can be a cause. The target's own time is no driver of it, and dates have their eras."""
    process, target = fit.source.process, table[table.target].feature
    own_steps: Collection[str] = ()
    if process and target.nature is Nature.TIME and target.activity:
        own_steps = process.activities_of(target.activity) - {target.activity}  # of a group
    return [
        column
        for name, column in table.columns.items()
        if name != table.target and fit.roles[name].role.is_cause
        if not column.feature.part and column.feature.scale.kind is not Kind.DATE
        if not (column.feature.nature is Nature.TIME and column.feature.activity in own_steps)
    ]


def _circumstances(fit: Fit, table: SituationTable, lost: Sequence[TimeLost]) -> list[Column]:
    """When the clock starts, or a case becomes ready for a run, decides which weekend or run it meets.

    Any other step's weekday would only give away how long the case had taken.
    """
    process, target = fit.source.process, table[table.target].feature
    if process is None:
        return []
    names, awaited = ["weekday()", "hour()"], [each.feature.activity for each in lost if each.days][:1]
    for step in filter(
        None, [target.activity] if target.nature is Nature.TIME and target.activity else awaited
    ):
        rows = process.rows(step)
        previous = process.log.activity[rows[rows > process.first[process.log.case[rows]]] - 1]
        usual = [process.log.activities[np.bincount(previous).argmax()]] if len(previous) else []
        names += [f'weekday("{other}")' for other in usual if other != step]
    return [column for name, column in fit.source.table(names).columns.items() if name not in table.columns]


def _wait_changes(fit: Fit, history: History, columns: Sequence[Column]) -> tuple[WaitChange, ...]:
    """The largest few, in the order of time."""
    found = []
    for wait in history.waits:
        step = wait.feature.activity
        name = fit.source.resolve(f"timestamp({step})")
        at_step = [c for c in columns if c.feature.activity == step]
        found += history.wait_changes(wait, fit.source.table([name])[name].values, at_step)
    least = (
        _LEAST_WAIT_CHANGE
        * sum(wait.values[wait.observed].sum() for wait in history.waits)
        / len(history.starts)
    )
    sizes = {change: abs(change.wait.after - change.wait.before) for change in found}
    largest = sorted(found, key=lambda change: -sizes[change])[:_MOST_WAIT_CHANGES]
    return tuple(
        sorted((change for change in largest if sizes[change] >= least), key=lambda change: change.at)
    )


def _driver(finding: Finding, table: SituationTable, misses: Bools, fit: Fit) -> Driver:
    inside = members(finding.segment, table.columns)
    names = [condition.feature.name for condition in finding.segment]
    # The model's trend over time is smooth, and may miss that a feature only marks a period.
    cause = not finding.goes_with_era and {*names} <= {*fit.names} and fit.causes(names) == {*names}
    goes_with = [condition.feature for condition in finding.goes_with]
    if finding.adds and not cause:
        rivals = [
            table[name] for name in fit.names if name in table.columns and name not in (*names, table.target)
        ]
        accounting = accounted_for_by(finding.segment, table.columns, misses, rivals)
        goes_with = list(islice((rival for rival in accounting if fit.causes([rival.name])), 1))
    return Driver(
        finding.segment,
        tuple(fit.roles[name].role if name in fit.roles else Role.FACT for name in names),
        table.cases[inside],
        int(misses[inside].sum()),
        rate_interval(misses[inside], table.clusters[inside]),
        float(misses[~inside].mean()),
        finding.adds,
        cause,
        tuple(goes_with),
        finding.goes_with_era,
        offered=all(name in fit.roles for name in names),
    )
