"""What was read, the features on offer, and a first question to ask."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from counterflow.features.measures import MEASURES
from counterflow.features.measures.definition import Takes
from counterflow.features.offer import Offer
from counterflow.present.blocks import Block, Code, Heading, Paragraph, Table
from counterflow.present.commands import duration_goal, explain_command
from counterflow.present.phrases import counted
from counterflow.present.view import Json, View
from counterflow.questions.first_question import Contents, FirstQuestion
from counterflow.settings import Settings
from counterflow.values import Kind, Scale

_LONGEST_EXAMPLE = 32
_MOST_ALIKE = 3
_COMPOSED = [
    f"{word}({takes})"
    for word, takes in MEASURES
    if takes in (Takes.STEPS, Takes.PAIR, Takes.POINTS, Takes.LIMIT, Takes.FEATURES, Takes.NAME)
]


@dataclass(frozen=True, repr=False)
class Inspection(View):
    settings: Settings
    paths: Sequence[Path]
    contents: Contents
    features: Sequence[Offer]
    brief: bool = False  # the text has one line for a measure that many activities have

    @property
    def cases(self) -> int:
        return self.contents.cases

    @property
    def events(self) -> int:
        """As the file counts them."""
        return self.contents.rows if self.activities else 0

    @property
    def activities(self) -> list[str]:
        return list(self.contents.activities)

    @property
    def notes(self) -> list[str]:
        return list(self.contents.notes)

    @property
    def headline(self) -> str:
        if self.activities:
            sizes = [counted(self.events, "event"), counted(len(self.activities), "activity", "activities")]
        else:
            sizes = [counted(self.contents.rows, "row"), counted(len(self.features), "feature")]
        name = self.paths[0].name if len(self.paths) == 1 else self.contents.name
        return f"{name}: {counted(self.cases, 'case')}, {', '.join(sizes)}"

    @property
    def command(self) -> str:
        """An `explain` command that runs on this log: about its worst quarter, or a sample of that."""
        question = self.contents.question
        settings = self.settings.replace(sample=self.settings.sample or question.sample)
        command = explain_command(self.paths, settings, question.target, _goal(question), None)
        return f"{command} --report report.html" if self.paths else command

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.headline)]
        if self.contents.period:
            first, last = map(Scale(Kind.DATE).format, self.contents.period)
            stamps = "a start and an end" if self.contents.has_starts else "one timestamp each"
            done = sorted(self.contents.activities.items(), key=lambda item: -item[1])
            blocks += [
                Paragraph(f"From {first} to {last} (UTC). Activities have {stamps}."),
                Heading("Activities"),
                Table(["Name", "Times done"], [[name, f"{times:,}"] for name, times in done], numbers=[1]),
            ]
        for perspective in dict.fromkeys(offer.perspective for offer in self.features):
            offers = [offer for offer in self.features if offer.perspective == perspective]
            blocks += [Heading(f"Features: {perspective}"), _offer_table(self._lines(offers))]
        if self.activities:
            blocks += [Heading("Features that you put together"), Code("\n".join(_COMPOSED))]
        if self.brief and len(self._lines(self.features)) < len(self.features):
            blocks.append(Paragraph("\nEvery name is listed in a pipe or a file, and by --json.", aside=True))
        return [*blocks, Heading("A first question"), Code(self.command)]

    def to_dict(self) -> Json:
        return {
            "cases": self.cases,
            "events": self.events,
            "activities": self.activities,
            "features": list(map(asdict, self.features)),
            "notes": self.notes,
            "command": self.command,
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per feature on offer."""
        return pd.DataFrame(map(asdict, self.features))

    def _lines(self, offers: Sequence[Offer]) -> list[Offer]:
        if not self.brief:
            return list(offers)
        names = "|".join(map(re.escape, self.activities))
        activity = re.compile(rf"(?<=@)({names})$|(?<=\()({names})(?=\)$)")
        families = defaultdict(list)
        for offer in offers:
            families[activity.sub("ACTIVITY", offer.name)].append(offer)
        return [
            offer
            for name, family in families.items()
            for offer in (
                family if len(family) <= _MOST_ALIKE else [replace(family[0], name=name, missing=None)]
            )
        ]


def _offer_table(offers: Sequence[Offer]) -> Table:
    width = 4 if any(offer.missing is not None for offer in offers) else 3
    rows = [[offer.name, offer.kind, _clipped(offer.example), _share(offer.missing)] for offer in offers]
    return Table(["Name", "Kind", "Example", "Missing"][:width], [row[:width] for row in rows], numbers=[3])


def _clipped(example: str) -> str:
    line = " ".join(example.split())
    return line if len(line) <= _LONGEST_EXAMPLE else f"{line[: _LONGEST_EXAMPLE - 3]}..."


def _share(missing: float | None) -> str:
    return "" if missing is None else "<1%" if 0 < missing < 0.01 else f"{missing:.0%}"


def _goal(question: FirstQuestion) -> str:
    scale, limit = question.scale, question.limit
    if not scale.numeric:
        return f"== {scale.format(limit)}"
    return duration_goal(limit) if scale.kind is Kind.DURATION else f"<= {scale.plain(limit)}"
