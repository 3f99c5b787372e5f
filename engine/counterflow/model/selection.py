"""The table that a study learns from, and what was left out of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.features.source import FeatureSource
from counterflow.features.table import Nature, SituationTable
from counterflow.model.screening import ending_markers, trimmed, unusable
from counterflow.roles.leaks import audit
from counterflow.roles.redundancy import ties

_TRIMMED = "it was not among the strongest drivers of the target"


@dataclass(frozen=True, eq=False)
class Selection:
    table: SituationTable
    shown: Sequence[str]  # the others are there only to keep explanations possible
    left_out: dict[str, str]  # each with its reason
    notes: Sequence[str]

    @property
    def trimmed(self) -> list[str]:
        return [name for name, reason in self.left_out.items() if reason == _TRIMMED]


def as_named(source: FeatureSource, named: Sequence[str], completed: bool) -> Selection:
    """If `completed`, with what they depend on: whether their activity happened, ties, and how the case ended."""
    table = source.table(named)
    notes = _doubts(table, audit(table))
    if completed and not np.isnan(table.times).all():
        offered = source.table([*named, *source.default_names()])
        gates = [gate for name in table.columns if (gate := table[name].feature.gate)]
        gates = [name for name, column in source.table(gates).columns.items() if (column.values == 0).any()]
        tied = [name for tie in ties(offered) if len({*tie.names} & {*named}) == 2 for name in tie.names]
        markers = ending_markers(offered.select(offered.columns.keys() - unusable(offered).keys()))
        table = source.table([*named, *gates, *tied, *markers])
    source.keep_only(table.columns)
    return Selection(table, named, {}, notes)


def by_default(source: FeatureSource, named: Sequence[str], seed: int, workable: int) -> Selection:
    """What the source offers, less what cannot be a cause, trimmed. The `named` features stay in any case."""
    table = source.table([*source.default_names(), *named])
    leaks = audit(table)
    left_out = {name: reason for name, reason in (unusable(table) | leaks).items() if name not in named}
    table = table.select(name for name in table.columns if name not in left_out)
    kept = trimmed(table, [*named, *ending_markers(table)], seed, workable)
    dropped = [name for name in table.columns if name not in (*kept, table.target)]
    notes = [f"Left out '{name}': {evidence}." for name, evidence in leaks.items() if name not in named]
    if timed := _timed_activities(source, left_out):
        notes.append(
            f"Left out what was measured at {timed}: passing time triggers this, so it follows from a long case."
        )
    if dropped:
        notes.append(
            f"Kept the {len(kept)} features that bear most on the target, of {len(kept) + len(dropped)}."
        )
    table = table.select(kept)
    source.keep_only(table.columns)
    return Selection(
        table, kept, left_out | dict.fromkeys(dropped, _TRIMMED), [*notes, *_doubts(table, leaks)]
    )


def _timed_activities(source: FeatureSource, left_out: Collection[str]) -> str:
    features = [column.feature for column in source.table(left_out).columns.values()]
    return ", ".join(f"'{f.activity}'" for f in features if f.symptom and f.nature is Nature.OCCURRENCE)


def _doubts(table: SituationTable, leaks: dict[str, str]) -> list[str]:
    return [f"Kept '{name}' as asked, although {leaks[name]}." for name in table.columns if name in leaks]
