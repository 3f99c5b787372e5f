"""Segments, eras and counts of cases in words, for `drivers` and for the summary of `explain`."""

import math
from collections.abc import Sequence

from counterflow.features.table import Feature
from counterflow.present.phrases import counted, listed, percent, span
from counterflow.questions.drivers.conditions import UNITS, Condition
from counterflow.questions.drivers.results import Driver, Era, Shift
from counterflow.questions.tally import Tally
from counterflow.values import Kind, Scale

_WORDS = {"==": "is", "!=": "is not", "<=": "is at most", ">": "is over"}


def percents(interval: tuple[float, float]) -> str:
    return f"{math.floor(interval[0] * 100)} to {math.ceil(interval[1] * 100)}%"


def day(date: float) -> str:
    return Scale(Kind.DATE).format(date).partition(" ")[0]


def clause(condition: Condition) -> str:
    """As `--where` takes it after the feature's name."""
    scale, (first, *others) = condition.feature.scale, condition.values
    if others:
        return f"in {','.join(map(scale.format, condition.values))}"
    if scale.kind is Kind.COUNT and (condition.sign, first) == ("<=", 0):
        return "== 0"
    if scale.kind is Kind.DURATION:
        unit = next((unit for unit, seconds in UNITS.items() if abs(first) >= seconds), "s")
        return f"{condition.sign} {first / UNITS[unit]:.12g}{unit}"
    return f"{condition.sign} {scale.plain(first) if scale.numeric else scale.format(first)}"


def described(conditions: Sequence[Condition]) -> str:
    """As in "Channel is Internet and Review was done"."""
    return " and ".join(map(_described, conditions))


def _described(condition: Condition) -> str:
    feature, sign, cut = condition.feature, condition.sign, condition.values[0]
    if feature.scale.kind is Kind.COUNT and feature.activity and feature.name.startswith("count("):
        times = {1: "once", 2: "twice"}.get(int(cut), f"{cut:g} times")
        often = f"done {'more than' if sign == '>' else 'at most'} {times}"
        return f"{feature.activity} was {often if cut else 'done' if sign == '>' else 'not done'}"
    if feature.scale.kind is Kind.FLAG and feature.label.startswith("whether "):
        return f"it is {feature.scale.format(cut)} that {feature.label.removeprefix('whether ')}"
    if feature.scale.kind is Kind.NUMBER:
        return f"{feature.label} {_WORDS[sign]} {feature.scale.plain(cut):,}"
    return f"{feature.label} {_WORDS[sign]} {' or '.join(map(feature.scale.format, condition.values))}"


def standing(driver: Driver) -> str:
    """What the model makes of it."""
    if driver.goes_with:
        others = listed(dict.fromkeys(feature.label for feature in driver.goes_with))
        return f"{'a cause in the model, but largely' if driver.cause else 'only'} goes with {others}"
    if driver.cause:
        return "a cause in the model"
    if driver.goes_with_era:
        return "only goes with the period"
    return "the model does not confirm it as a cause" if driver.offered else "outside the model"


def driver_sentence(driver: Driver, noun: str) -> str:
    return (
        f"Where {described(driver.conditions)}, {percent(driver.missed)} of {counted(driver.cases, noun)} "
        f"missed, against {percent(driver.missed_otherwise)} of the others ({standing(driver)})."
    )


def era_sentence(era: Era, noun: str) -> str:
    return (
        f"Of the {counted(era.cases, noun)} that began from {day(era.first)} to {day(era.last)}, "
        f"{percent(era.missed)} missed, against {percent(era.missed_otherwise)} at other times."
    )


def era_dict(era: Era) -> dict[str, object]:
    return {"from": day(era.first), "to": day(era.last), "cases": era.cases, "missed": round(era.missed, 4)}


def shifted(shift: Shift) -> str:
    if isinstance(shift.what, Feature):
        moved = "rose" if shift.after > shift.before else "fell"
        return (
            f"{shift.what.label} {moved} from a median of {span(shift.what.scale, shift.before, shift.after)}"
        )
    return f"the share where {described([shift.what])} rose from {percent(shift.before)} to {percent(shift.after)}"


def tally_sentences(tally: Tally, noun: str, goal: str, filtered: bool) -> list[str]:
    """`filtered` says that `--where` was given."""
    share = f" That is {percent(tally.missed / tally.judged)}." if tally.missed else ""
    finished = "finished " * bool(tally.running)
    said = [f"{tally.missed:,} of {counted(tally.judged, finished + noun)} missed the goal ({goal}).{share}"]
    overdue = f" ({tally.overdue:,} already past the goal)" * bool(tally.overdue)
    absent = "outside --where or without the target" if filtered else "without the target"
    apart = [
        f"{counted(tally.running, noun)} still running{overdue}" * bool(tally.running),
        f"{counted(tally.unrecorded, noun)} whose target was not recorded" * bool(tally.unrecorded),
        f"{counted(tally.absent, 'case')} {absent}" * bool(tally.absent),
    ]
    return [*said, f"Not counted: {listed(filter(None, apart))}."] if any(apart) else said
