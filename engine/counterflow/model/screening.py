"""Which features are worth learning from. The goal and the levers play no part in that."""

from collections.abc import Collection
from itertools import permutations

import numpy as np

from counterflow import progress
from counterflow.features.table import CASE_START, OPEN_CASES, Column, Feature, Nature, SituationTable
from counterflow.features.tiers import tiers
from counterflow.model.mechanisms.ladder import draft
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.values import Kind

WORKABLE = 24
WORKABLE_TABLE = 100  # the columns of a ready-made table are someone's choice already
_ROWS = 1500
_MOST_PARTS = 10


def unusable(table: SituationTable) -> dict[str, str]:
    """Features that cannot be causes worth learning, each with the reason as a clause."""
    reasons = {name: _unusable(column) for name, column in table.columns.items() if name != table.target}
    times = {
        name: float(np.abs(column.values[column.observed]).mean())
        for name, column in table.columns.items()
        if column.feature.nature is Nature.TIME and column.observed.any()
    }
    instants = [name for name in times if times[name] < 1e-4 * max(times.values()) and name != table.target]
    return dict.fromkeys(instants, "it takes next to no time") | {n: why for n, why in reasons.items() if why}


def _unusable(column: Column) -> str | None:
    feature, values = column.feature, column.values[column.observed]
    if not len(values):
        return "it has no values"
    if values.min() == values.max():
        return "it never varies"
    if feature.scale.kind is Kind.DATE and feature.name != CASE_START:
        return "it is a date; a measure such as between() makes a feature of it"
    return None


def spurious(table: SituationTable, facts: Collection[str] = ()) -> set[tuple[str, str]]:
    """Edges that the data would show, though a change would not travel along them.

    An assignment is the organisation's own choice: it may follow the kind of case, but not who did what before.
    Whoever records a fact does not make it so.
    Stretches of one case are long together because the times were busy.
    """
    features = [column.feature for name, column in table.columns.items() if name != table.target]
    return {
        (cause.name, effect.name)
        for cause, effect in permutations(features, 2)
        if cause.name != effect.gate
        and (
            (
                effect.nature is Nature.OWNER
                and (cause.nature not in (Nature.SETTING, Nature.CIRCUMSTANCE) or _is_era(cause))
            )
            or (effect.name in facts and _records(cause, effect))
            or (cause.part and effect.part)
            or (_is_era(cause) and _is_era(effect))
        )
    }


def _records(person: Feature, value: Feature) -> bool:
    return person.nature is Nature.OWNER and bool(value.attribute) and person.activity == value.activity


def _is_era(feature: Feature) -> bool:
    return feature.name in (CASE_START, OPEN_CASES)


@single_threaded()
def trimmed(table: SituationTable, kept: Collection[str], seed: int, workable: int) -> list[str]:
    """The `kept` features, then what drives the target and them, then what drives those, while there is room."""
    names = [name for name in table.columns if name != table.target]
    if len(names) <= workable:
        return names
    sample = Sample(table, seed, most_rows=_ROWS)
    parts = {
        name: float(np.abs(np.diff(np.fmax(sample.table[name].values, 0))).sum())
        for name in names
        if table[name].feature.part
    }
    large = [
        name
        for name in sorted(parts, key=lambda name: -parts[name])
        if parts[name] > 0.01 * sum(parts.values())
    ]
    minor = parts.keys() - {*large[:_MOST_PARTS], *kept}
    layers = [[name for name in tier if name not in minor] for tier in tiers(sample.table)]
    rank = {name: i for i, tier in enumerate(layers) for name in tier}
    chosen, near = dict.fromkeys([table.target, *kept]), dict[str, None]()
    barred = spurious(sample.table.select(rank))
    room, done = workable + len(kept) // 2, 0
    while done < len(chosen) and (done <= len(kept) or len(chosen) <= room):
        progress.report("Choosing features", len(chosen), room + 1)
        name = list(chosen)[done]
        earlier = [n for n in rank if rank[n] <= rank[name] and n != name and (n, name) not in barred]
        found = draft(sample, name, earlier, rough=True)
        strongest = found.contenders()
        drivers = [*(n for n in large if n in found.parents), *(n for n in strongest if n in found.parents)]
        gated = [n for n in found.parents if n == table[name].feature.gate]
        chosen |= dict.fromkeys([*gated, *drivers[: None if done <= len(kept) else 4]])
        near |= dict.fromkeys(strongest)
        done += 1
    chosen |= dict.fromkeys([name for name in near if name not in chosen][: max(room + 1 - len(chosen), 0)])
    gates = {table[name].feature.gate for name in chosen}
    return [name for name in names if name in chosen or name in gates]
