"""The features that an explanation may change."""

from collections.abc import Collection

from counterflow.errors import InputError
from counterflow.features.source import FeatureSource
from counterflow.features.table import Nature, SituationTable
from counterflow.settings import Settings


def actionable(
    settings: Settings, source: FeatureSource, table: SituationTable, copies: Collection[str]
) -> list[str]:
    """Those named, or else the default levers and those with a limit. `copies` only repeat other features."""
    names = list(map(source.resolve, settings.actionable))
    barred = {*map(source.resolve, (*settings.fixed, *settings.sensitive)), table.target}
    for name in barred.intersection(names):
        role = "the target" if name == table.target else "fixed or sensitive"
        raise InputError(f"'{name}' is {role}, so it cannot be actionable. Drop one of the two.")
    if not names:
        names = [
            name
            for name in table.columns
            if _is_lever(table, name) and (settings.table or name not in copies)
        ]
        names += map(source.resolve, settings.limits)
    in_time = source.settable_by(settings.as_of, table) if settings.as_of else names
    return [name for name in dict.fromkeys(names) if name in in_time and name not in barred]


def _is_lever(table: SituationTable, name: str) -> bool:
    """Whether the organisation sets it during a case."""
    feature = table[name].feature
    if (
        feature.nature not in (Nature.SETTING, Nature.OWNER, Nature.OCCURRENCE)
        or feature.part
        or feature.symptom
    ):
        return False
    if feature.closing and feature.activity != table[table.target].feature.activity:
        return False
    count = feature.gate or name
    if count not in table.columns or table[count].feature.nature is not Nature.OCCURRENCE:
        return True
    counts = table[count].values
    repeated = int((counts > 1).sum()) / max(int((counts > 0).sum()), 1)
    decides_the_ending = feature.nature is Nature.OCCURRENCE and feature.ending and repeated < 0.02
    # Who did the last of many rounds tells how the case went on, more than it made it go.
    last_of_many = feature.nature is Nature.OWNER and repeated > 0.6
    return not (decides_the_ending or last_of_many or _of_an_earlier_round(table, count))


def _of_an_earlier_round(table: SituationTable, count: str) -> bool:
    """Whether the step only ever follows an earlier situation of the case: without it, this one would not be."""
    done, first = table[count].values > 0, table.situations == 1
    return (
        bool(done[~first].any() and done[first].mean() < 0.05 * done[~first].mean()) if first.any() else False
    )
