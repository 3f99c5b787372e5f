"""The answer to `drivers`: the segments that miss most, the eras, and where the time goes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.features.measures.dates import WEEKDAYS
from counterflow.features.table import Feature
from counterflow.present.blocks import Block, Heading, Items, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.phrases import listed, percent
from counterflow.present.segments import (
    clause,
    day,
    described,
    driver_sentence,
    era_dict,
    era_sentence,
    percents,
    shifted,
    standing,
)
from counterflow.present.sentences import title
from counterflow.present.timeline import CAUSE_WORDS
from counterflow.present.view import Json, Plottable
from counterflow.questions.drivers.results import Driver, Era, Findings, Shift, TimeLost, Turn, WaitChange
from counterflow.values import format_duration, format_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_TOLD, _MOST_DRAWN = 2, 9
_LEAST_CAUSE = 0.02  # as a share of the wait
_COLUMNS = (
    "feature",
    "condition",
    "role",
    "segment",
    "cases",
    "misses",
    "missed",
    "missed_otherwise",
    "excess",
)


@dataclass(frozen=True, repr=False)
class Drivers(Plottable):
    """A sequence of the drivers, strongest first."""

    context: Context
    findings: Findings

    def __len__(self) -> int:
        return len(self.findings.drivers)

    def __iter__(self) -> Iterator[Driver]:
        return iter(self.findings.drivers)

    def __getitem__(self, index: int) -> Driver:
        return self.findings.drivers[index]

    @property
    def notes(self) -> list[str]:
        return list(self.findings.notes)

    def sentences(self) -> list[str]:
        """The counts, the main drivers, the worst era, the largest change in a wait, and the days of runs."""
        findings, context = self.findings, self.context
        said = context.tally()
        said += [driver_sentence(driver, context.noun) for driver in findings.main_drivers[:_MOST_TOLD]]
        if findings.worst_era:
            said.append(era_sentence(findings.worst_era, context.noun))
        if findings.wait_changes:
            said.append(_wait_sentence(replace(findings.largest_wait_change, shifts=())))
        said += [_days_sentence(lost) for lost in findings.time_lost if lost.days]
        if not findings.drivers and findings.tally.missed and findings.tally.met:
            said.append("No fact, decision, person or route sets the misses apart by more than chance.")
        return said

    def blocks(self) -> list[Block]:
        findings = self.findings
        blocks: list[Block] = [Paragraph(" ".join(self.sentences()))]
        if findings.drivers:
            legend = "Excess is the misses beyond the others' rate. Segments overlap, so they do not add up."
            legend += " A step counts if it came before the target was known." * any(
                condition.feature.activity for driver in self for condition in driver.conditions
            )
            blocks += [Heading("Drivers"), self._driver_table(), Paragraph(legend, aside=True)]
        if findings.eras or findings.wait_changes:
            blocks.append(Heading("Eras"))
        if findings.eras:
            blocks += self._era_blocks()
        if findings.wait_changes:
            blocks.append(Items(list(map(_wait_sentence, findings.wait_changes))))
        if findings.time_lost:
            blocks += [Heading("Where the time of the misses goes"), _time_table(findings.time_lost)]
        return blocks

    def to_dict(self) -> Json:
        findings = self.findings
        turns = [Turn((), None), *findings.turns]
        return {
            "drivers": [_driver_dict(driver, self.context.noun) for driver in findings.drivers],
            "eras": [_turn_dict(era, turn) for era, turn in zip(findings.eras, turns, strict=False)],
            "wait_changes": list(map(_wait_dict, findings.wait_changes)),
            "time": list(map(_time_dict, findings.time_lost)),
            "counts": asdict(findings.tally),
            "text": " ".join(self.sentences()),
            **self.context.about(),
            "notes": self.notes,
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per driver."""
        rows = [_driver_dict(driver, self.context.noun) for driver in self]
        frame = pd.DataFrame(rows, columns=[*_COLUMNS, "cause", "goes_with"])
        return frame.assign(low=[each.interval[0] for each in self], high=[each.interval[1] for each in self])

    def plot(self) -> "Figure":
        """Each driver's miss rate, above that of the whole log."""
        from counterflow.present.figures.bars import bars_figure
        from counterflow.present.figures.canvas import ACCENT, FAINT

        tally, noun, shown = self.findings.tally, self.context.noun, self.findings.drivers[:_MOST_DRAWN]
        rates = [(described(driver.conditions), driver.missed, driver.cases) for driver in shown]
        rates.append((f"All {noun}s", tally.missed / max(tally.judged, 1), tally.judged))
        bars = [(label, rate, f"{percent(rate)} of {cases:,}") for label, rate, cases in rates]
        return bars_figure(bars, "Share that missed the goal", colours=[*[ACCENT] * len(shown), FAINT])

    def _driver_table(self) -> Table:
        header = [
            "Where",
            f"{self.context.noun.title()}s",
            "Missed",
            "90% interval",
            "Others",
            "Misses",
            "Excess",
        ]
        rows = [
            [
                described(driver.conditions),
                f"{driver.cases:,}",
                percent(driver.missed),
                percents(driver.interval),
                percent(driver.missed_otherwise),
                f"{driver.misses:,}",
                f"{driver.excess:,.0f}",
                f"{' and '.join(dict.fromkeys(driver.roles))}; {standing(driver)}",
            ]
            for driver in self
        ]
        return Table([*header, "What it is"], rows, numbers=range(1, 7))

    def _era_blocks(self) -> list[Block]:
        findings, noun = self.findings, self.context.noun
        rows = [
            [day(era.first), day(era.last), f"{era.cases:,}", percent(era.missed), percents(era.interval)]
            for era in findings.eras
        ]
        blocks: list[Block] = [
            Table(["Began from", "To", f"{noun.title()}s", "Missed", "90% interval"], rows, (2, 3, 4))
        ]
        if findings.too_recent:
            left = f"Left out: {findings.too_recent:,} that began too late for every outcome to show."
            blocks.append(Paragraph(left, aside=True))
        turns = [(findings.eras[index + 1], _changes(findings.turns[index])) for index in findings.main_turns]
        told = [
            f"With the era from {day(era.first)}, {'; '.join(changes)}." for era, changes in turns if changes
        ]
        return [*blocks, Items(told)] if told else blocks


def _driver_dict(driver: Driver, noun: str) -> Json:
    conditions = [
        {"feature": condition.feature.name, "condition": clause(condition), "role": role.value}
        for condition, role in zip(driver.conditions, driver.roles, strict=True)
    ]
    return {
        **conditions[0],
        "conditions": conditions,
        "segment": " and ".join(f"{each['feature']} {each['condition']}" for each in conditions),
        "cases": driver.cases,
        "misses": driver.misses,
        "missed": round(driver.missed, 4),
        "interval": [round(end, 4) for end in driver.interval],
        "missed_otherwise": round(driver.missed_otherwise, 4),
        "excess": round(driver.excess, 1),
        "cause": driver.cause,
        "goes_with": "era" if driver.goes_with_era else next((each.name for each in driver.goes_with), None),
        "text": driver_sentence(driver, noun),
    }


def _turn_dict(era: Era, turn: Turn) -> Json:
    return {
        **era_dict(era),
        "interval": [round(end, 4) for end in era.interval],
        "changes": list(map(_shift_dict, turn.shifts)),
        "text": "; ".join(_changes(turn)),
    }


def _shift_dict(shift: Shift) -> Json:
    what = shift.what
    named = (
        {"feature": what.name}
        if isinstance(what, Feature)
        else {"feature": what.feature.name, "condition": clause(what)}
    )
    return {**named, "before": round(shift.before, 4), "after": round(shift.after, 4)}


def _changes(turn: Turn) -> list[str]:
    changes = list(map(shifted, turn.shifts))
    if turn.arrivals:
        before, after = (format_number(round(rate, 0 if rate >= 10 else 1)) for rate in turn.arrivals)
        changes.append(f"new cases went from {before} to {after} a week")
    return changes


def _wait_sentence(change: WaitChange) -> str:
    along = f" With it, {listed(map(shifted, change.shifts))}." if change.shifts else ""
    return f"From about {day(change.at)}, {shifted(change.wait)}.{along}"


def _wait_dict(change: WaitChange) -> Json:
    along = list(map(_shift_dict, change.shifts))
    return {
        "at": day(change.at),
        **_shift_dict(change.wait),
        "changes": along,
        "text": _wait_sentence(change),
    }


def _days_sentence(lost: TimeLost) -> str:
    return f"{lost.feature.activity} is done on {listed(f'{WEEKDAYS[day]}s' for day in lost.days)}."


def _time_table(stretches: Sequence[TimeLost]) -> Table:
    rows = [
        [
            title(lost.feature),
            percent(lost.share),
            format_duration(lost.seconds),
            "" if lost.seconds_when_met is None else format_duration(lost.seconds_when_met),
            ", ".join(
                f"{CAUSE_WORDS[cause]} {percent(share)}"
                for cause, share in sorted(lost.causes.items(), key=lambda item: -item[1])
                if share >= _LEAST_CAUSE
            ),
        ]
        for lost in stretches
    ]
    return Table(["Stretch", "Share", "Mean", "Mean where met", "Why it waited"], rows, numbers=(1, 2, 3))


def _time_dict(lost: TimeLost) -> Json:
    return {
        "feature": lost.feature.name,
        "share": round(lost.share, 4),
        "seconds": round(lost.seconds, 1),
        "seconds_when_met": lost.seconds_when_met and round(lost.seconds_when_met, 1),
        "causes": {cause.value: round(share, 4) for cause, share in lost.causes.items()},
        "days": [WEEKDAYS[day] for day in lost.days],
    }
