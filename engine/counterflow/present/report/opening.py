"""What a report opens with: the summary, how far to trust it, what to change and where the misses gather."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.present.blocks import Block, Heading, Paragraph
from counterflow.present.context import Context
from counterflow.present.overview import Overview, doing
from counterflow.present.phrases import counted, percent
from counterflow.present.remarks import STATUS_WORDS
from counterflow.present.report.filters import Filters
from counterflow.present.report.trust import Trust, trust
from counterflow.present.segments import day, described, standing
from counterflow.questions.drivers.results import Findings
from counterflow.questions.results import Answer, Status
from counterflow.questions.shortlist import Shortlist

_MOST_LEVERS = _MOST_DRIVERS = 5


@dataclass(frozen=True)
class Choice:
    """A line with a bar, which filters the cases."""

    label: str
    figure: str
    share: float  # of the bar
    remark: str
    filter: int
    tone: str = ""


@dataclass(frozen=True)
class Opening:
    paragraphs: list[list[str]]  # of sentences
    trust: Trust | None
    statuses: list[Choice]
    levers: list[Choice]
    drivers: list[Choice]
    eras: list[Choice]
    in_detail: list[Block]


def opening_section(
    overview: Overview, shortlist: Shortlist, answers: Sequence[Answer], filters: Filters
) -> Opening:
    context, findings = overview.context, overview.summary.findings
    in_detail: list[Block] = []
    if levers := overview.levers():
        in_detail += [
            Heading("Every lever"),
            overview.lever_table(levers),
            Paragraph(overview.legend, aside=True),
        ]
    if overview.drivers is not None:
        in_detail += overview.drivers.blocks()[1:]
    return Opening(
        overview.paragraphs(),
        trust(context, shortlist.verdicts, overview.summary.explained, whole_log=findings is not None),
        _statuses(overview, answers, filters),
        _levers(overview, shortlist, filters)[:_MOST_LEVERS],
        _drivers(context, findings, filters)[:_MOST_DRIVERS] if findings else [],
        _eras(context, findings, filters) if findings else [],
        [*in_detail, *overview.next_question()],
    )


def _statuses(overview: Overview, answers: Sequence[Answer], filters: Filters) -> list[Choice]:
    counts, running = overview.statuses, np.array([each.situation.running for each in answers], dtype=bool)
    tiles = [
        (
            words + " (estimated)" * bool(overview.summary.sampled),
            counts[status],
            status.value,
            np.array([each.status is status for each in answers]) & ~running,
        )
        for status, words in STATUS_WORDS.items()
        if counts[status]
    ]
    if still := sum(overview.summary.running.values()):
        tiles.append(("Still running", still, Status.NOT_FOUND.value, running))
    return [
        Choice(words, f"{count:,}", count, "", filters.add("Status", words, members), tone)
        for words, count, tone, members in tiles
    ]


def _levers(overview: Overview, shortlist: Shortlist, filters: Filters) -> list[Choice]:
    noun, found = overview.context.noun, list[Choice]()
    sampled = bool(overview.summary.sampled)
    most = max((advice.adds.value for advice in overview.summary.advice), default=0) or 1
    for advice, lever in zip(overview.summary.advice, overview.levers(), strict=True):
        words = doing(advice)
        remark = f"It is part of the advice for {'about ' * sampled}{counted(advice.saved + advice.improved, noun)}."
        agreeing = shortlist.borne_out(advice.feature.name)
        remark += f" Similar cases bear it out for {percent(agreeing) if agreeing else 'none'} of them."
        remark += " It saves from {:,} to {:,}.".format(*advice.adds.interval) if advice.adds.interval else ""
        remark += f" Works best where {lever.kinds}." if lever.kinds else ""
        number = filters.add("Changes", f"Helped by {words}", np.isin(filters.rows, advice.rows))
        figure = f"saves {'about ' * sampled}{advice.adds.value:,}"
        if advice.adds.value or not found:
            found.append(
                Choice(words[0].upper() + words[1:], figure, advice.adds.value / most, remark, number)
            )
    return found


def _drivers(context: Context, findings: Findings, filters: Filters) -> list[Choice]:
    found = []
    for driver in dict.fromkeys([*findings.main_drivers, *findings.drivers]):
        words = f"Where {described(driver.conditions)}"
        remark = (
            f"Of {counted(driver.cases, context.noun)}, against {percent(driver.missed_otherwise)} of the others; "
            f"{standing(driver)}."
        )
        number = filters.add("Drivers", words, context.details.in_driver(driver, filters.rows))
        tone = "bad" if driver in findings.main_drivers else "faint"
        found.append(Choice(words, percent(driver.missed), driver.missed, remark, number, tone))
    return found


def _eras(context: Context, findings: Findings, filters: Filters) -> list[Choice]:
    found = []
    for era in findings.eras:
        words = f"{day(era.first)} to {day(era.last)}"
        number = filters.add("Eras", f"Began from {words}", context.details.in_era(era, filters.rows))
        figure = f"{percent(era.missed)} of {era.cases:,}"
        found.append(Choice(words, figure, era.missed, "", number, "bad" if era.bad else "faint"))
    return found
