"""A counterfactual's timeline, and where a case's time went, for people and as JSON."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

from counterflow.features.time_spent import TimeSpent
from counterflow.features.timeline import Step
from counterflow.present.export import number
from counterflow.present.phrases import listed, opening
from counterflow.profile.causes import Cause
from counterflow.values import Plain, format_duration

CAUSE_WORDS = {
    Cause.CLOSED: "closed hours",
    Cause.SCHEDULE: "waiting for a run or a timer",
    Cause.QUEUE: "the queue ahead of it",
    Cause.OVERTAKEN: "being overtaken",
    Cause.UNEXPLAINED: "unexplained",
}
_MOST_NAMED = 3
_NOTICEABLE = 0.05  # of a wait


def timeline_records(steps: Sequence[Step]) -> list[dict[str, Plain]]:
    return [
        {
            "activity": step.activity,
            "start": _local(step.start, step).isoformat(),
            "end": _local(step.end, step).isoformat(),
        }
        for step in steps
    ]


def run_caught(steps: Sequence[Step]) -> str:
    """As in "Pay in the run of Thursday 12 April", for the last step that is done in another run than it was."""
    for step in reversed(steps):
        if step.other_run:
            day = _local(step.start, step)
            return f"{step.activity} in the run of {day:%A} {day.day} {day:%B}"
    return ""


def _local(time: float, step: Step) -> datetime:
    zone = timezone(timedelta(seconds=step.utc_offset))
    return datetime.fromtimestamp(0, zone) + timedelta(seconds=round(time, 3))


def where_time_went(spent: Sequence[TimeSpent]) -> str:
    named = _worth_naming(spent)
    reasons = filter(None, map(_why_it_waited, named))
    return " ".join([f"Where the time went: {listed(map(_stretch, named))}.", *reasons])


def delays(spent: Sequence[TimeSpent]) -> list[str]:
    """The same as the items of a list."""
    return [f"{opening(_stretch(each))}. {_why_it_waited(each)}".strip() for each in _worth_naming(spent)]


def _worth_naming(spent: Sequence[TimeSpent]) -> list[TimeSpent]:
    """Delays far smaller than the largest go unsaid."""
    least = min(spent[0].seconds - spent[0].typical, (spent[0].seconds - spent[0].typical) / 10)
    return [each for each in spent[:_MOST_NAMED] if each.seconds - each.typical >= least]


def _stretch(spent: TimeSpent) -> str:
    """The excess comes first, as the stretches are in its order."""
    took, excess, typical = map(
        format_duration, (spent.seconds, spent.seconds - spent.typical, spent.typical)
    )
    against = f"{excess} over the typical {typical}" if spent.typical else "typically none"
    against = against if spent.seconds > spent.typical else "no more than is typical"
    return f"{spent.feature.label} was {took} ({against}; {spent.share:.0%} of the time)"


def _why_it_waited(spent: TimeSpent) -> str:
    causes = [cause for cause, seconds in spent.causes.items() if seconds >= _NOTICEABLE * spent.seconds]
    if causes in ([], [Cause.UNEXPLAINED]):
        return ""
    causes.sort(key=lambda cause: (cause is Cause.UNEXPLAINED, -spent.causes[cause]))
    parts = (f"{CAUSE_WORDS[cause]} ({format_duration(spent.causes[cause])})" for cause in causes)
    return f"Why it waited for {spent.feature.activity or 'them'}: {listed(parts)}."


def closed_days_words(seconds: float) -> str:
    return (
        f"A weekend or other closed days are the whole excess: without those {format_duration(seconds)} it would have "
        "met the goal. To count only office hours, ask about working_time() with --calendar."
    )


def spent_record(spent: TimeSpent) -> dict[str, object]:
    numbers = {"seconds": spent.seconds, "typical": spent.typical, "share": spent.share}
    record: dict[str, object] = {"name": spent.feature.name}
    record |= {key: number(value) for key, value in numbers.items()}
    if spent.causes:
        record["causes"] = {cause.value: round(spent.causes.get(cause, 0.0), 3) for cause in Cause}
    return record
