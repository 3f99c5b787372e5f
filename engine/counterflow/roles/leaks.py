"""The leak audit: features that give the outcome away, judged by the data and never by name or goal.

A strong cause predicts the target well, too. So no check here asks how well a feature predicts; each
looks for a mark that bookkeeping leaves and a cause does not, such as a cut through the thick of the data.
"""

import numpy as np

from counterflow.features.table import Cell, Column, Feature, Nature, SituationTable
from counterflow.roles.restating import FEWEST_ROWS, SLIPS, TIME_UNITS, bands, determines, follows, rounds
from counterflow.values import DAY, Bools, Floats, Ints, Kind, Scale

_SAMPLE = 4_000  # rows of a numeric target, or of all classes together
_CLASSES = 8  # the commonest outcomes, which are compared
_GOOD_SHARE = 0.2


def audit(table: SituationTable) -> dict[str, str]:
    """Each leaking feature, with the evidence as a clause."""
    sample = table.take(_sample(table))
    if len(sample) < FEWEST_ROWS or np.ptp(sample[table.target].values) == 0:
        return {}
    found = {
        name: _evidence(column, sample) for name, column in sample.columns.items() if name != table.target
    }
    return {name: evidence for name, evidence in found.items() if evidence}


def _sample(table: SituationTable) -> Ints:
    """Finished rows in the order of the target, evenly spread, with enough of each rare outcome."""
    target = table[table.target]
    rows = np.flatnonzero(table.finished & target.observed)
    rows = rows[np.argsort(target.values[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(target.values[rows])) + 1
    groups = np.split(rows, starts) if len(starts) < _CLASSES else [rows]
    return np.concatenate([group[:: 1 + len(group) * len(groups) // (_SAMPLE + 1)] for group in groups])


def _evidence(column: Column, table: SituationTable) -> str | None:
    feature = column.feature
    if feature.part or feature.total or feature.nature is Nature.OCCURRENCE:
        return None  # the course of the case makes these agree with the target
    return _restates(column, table) or _filled_in(column, table[table.target])


def _restates(column: Column, table: SituationTable) -> str | None:
    target, seen = table[table.target], column.observed
    values, outcomes = column.values[seen], target.values[seen]
    if len(values) < FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(outcomes) == 0:
        return None
    name, scale = table.target, column.feature.scale
    if _is_measured(target):
        if scale.numeric and (rounds(values, outcomes) or follows(values, outcomes)):
            return f"it is '{name}' in other units: the two move in lockstep"
        if column.feature.nature is not Nature.OWNER and bands(values, outcomes):
            return f"it only cuts '{name}' into bands"
        return _from_the_calendar(column, table)
    if determines(outcomes, values) or (scale.kind is Kind.CATEGORY and determines(values, outcomes)):
        return f"it says '{name}' in other words: the value of one gives the other"
    return None


def _is_measured(target: Column) -> bool:
    """Whether the target, which is sorted, is a quantity and not a choice."""
    return target.feature.scale.numeric and int(np.count_nonzero(np.diff(target.values))) > 1


def _from_the_calendar(column: Column, table: SituationTable) -> str | None:
    """The date at which a duration ends, or the midnights that it spans."""
    target, kind = table[table.target], column.feature.scale.kind
    timed = target.feature.scale.kind is Kind.DURATION
    if kind is Kind.DATE:
        starts = [other.values for other in table.columns.values() if other.feature.scale.kind is Kind.DATE]
        spans = [column.values - start for start in (*starts, table.times - target.values)]
        if any(
            _is_span(span, target.values * unit)
            for span in spans
            for unit in TIME_UNITS[: 1 if timed else None]
        ):
            return f"it is the date at which '{table.target}' ends"
    elif timed and kind is Kind.NUMBER:
        extra = column.values - (table.times // DAY - (table.times - target.values) // DAY)
        if np.ptp(target.values) > 7 * DAY and any(_nearly_always(extra - days, 0.0) for days in (0, 1)):
            return f"it is '{table.target}' in calendar days"
    return None


def _is_span(span: Floats, seconds: Floats) -> bool:
    """A date without a time of day may be a day out, which matters only beside short durations."""
    return _nearly_always(span - seconds, min(DAY, np.median(np.abs(seconds)) / 2))


def _nearly_always(errors: Floats, tolerance: float) -> bool:
    known = errors[~np.isnan(errors)]
    return len(known) >= FEWEST_ROWS and bool(np.mean(np.abs(known) > tolerance) <= SLIPS)


def _filled_in(column: Column, target: Column) -> str | None:
    """Blank for one outcome and filled for another. A skipped activity says nothing either way."""
    due = column.observed | (column.cells == Cell.UNRECORDED)
    values, outcomes = column.values[due], target.values[due]
    scale, recorded = column.feature.scale, ~np.isnan(values)
    fillings, also = {"missing": recorded}, "" if recorded.all() else " or missing"
    for placeholder in _placeholders(values[recorded], scale):
        fillings[f"'{scale.format(placeholder)}'{also}"] = recorded & (values != placeholder)
    for blank, filled in fillings.items():
        if not 0 < filled.sum() < len(filled):
            continue
        if _is_measured(target):
            where = _beyond_a_cut(filled, outcomes, target.feature, partly=blank == "missing")
        else:
            doses = values if scale.numeric and blank != "missing" else None
            where = _for_one_outcome(filled, outcomes, target.feature, doses)
        if where:
            return f"it seems filled in afterwards: it is {blank} {where}"
    return None


def _placeholders(values: Floats, scale: Scale) -> list[float]:
    """The commonest value, if it can stand for "nothing": a word, 0, or a number far from the rest.

    One of only two values is as likely a condition for the outcome, and the top of a scale a threshold.
    """
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 3 or scale.kind is Kind.ORDERED:
        return []
    if not scale.numeric:
        return [levels[index] for index in np.argsort(-counts)[:3]]
    commonest, rest = levels[counts.argmax()], np.delete(levels, counts.argmax())
    gap = max(rest[0] - commonest, commonest - rest[-1])
    stands_apart = commonest == 0 or gap > (0 if commonest < 0 <= rest[0] else np.ptp(rest))
    return [commonest] if stands_apart and counts.max() > 1 else []


def _for_one_outcome(filled: Bools, outcomes: Floats, target: Feature, doses: Floats | None) -> str | None:
    levels, classes, sizes = np.unique(outcomes, return_inverse=True, return_counts=True)
    rates = np.bincount(classes, filled) / sizes
    common = [index for index in np.argsort(-sizes)[:_CLASSES] if sizes[index] >= FEWEST_ROWS]
    if not common:
        return None
    low, high = min(common, key=rates.__getitem__), max(common, key=rates.__getitem__)
    if (
        rates[high] < _GOOD_SHARE
        or rates[high] * sizes[low] < FEWEST_ROWS
        or rates[low] > SLIPS * rates[high]
    ):
        return None
    if doses is not None and _fails_at_low_doses(doses[filled], classes[filled] == low):
        return None
    return (
        f"in {1 - rates[low]:.0%} of the rows where '{target.name}' is {target.scale.format(levels[low])}, "
        f"but filled in {rates[high]:.0%} of those where it is {target.scale.format(levels[high])}"
    )


def _fails_at_low_doses(doses: Floats, exceptions: Bools) -> bool:
    """A slip in the books can hit any value, whereas a strong cause fails where there is little of it."""
    if not exceptions.any():
        return len(doses) < 2 * FEWEST_ROWS  # too few to expect a failure
    ordered, failed = np.sort(np.abs(doses)), np.abs(doses[exceptions])
    ranks = (np.searchsorted(ordered, failed) + np.searchsorted(ordered, failed, "right")) / (2 * len(doses))
    return bool(ranks.mean() < 0.5 - 1.3 / np.sqrt(12 * len(failed)))


def _beyond_a_cut(filled: Bools, outcomes: Floats, target: Feature, partly: bool) -> str | None:
    """Filled only on one side of a value, from right beside it; `partly` if not in every row there."""
    for side, step in (("under", 1), ("over", -1)):
        marks, ordered = filled[::step], outcomes[::step]
        first = np.flatnonzero(marks)[int(SLIPS / 2 * marks.sum())]
        rate = marks[first:].mean()
        if (
            marks[first:].sum() < FEWEST_ROWS / 2
            or rate * first < FEWEST_ROWS
            or marks[:first].mean() > SLIPS * rate
        ):
            continue
        abrupt = marks[first : first + 2 * FEWEST_ROWS].mean() > 0.7 * rate
        sizeable = rate >= _GOOD_SHARE and first > _GOOD_SHARE * len(marks)
        if (partly and abrupt and sizeable) or bands(filled.astype(float), outcomes):
            cut = target.scale.format(ordered[first])
            return f"where '{target.name}' is {side} {cut}, but filled in {rate:.0%} of the other rows"
    return None
