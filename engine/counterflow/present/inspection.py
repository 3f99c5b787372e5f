"""What was read, the features on offer, and a first question to ask."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from counterflow.features.offer import Offer
from counterflow.features.table import SituationTable
from counterflow.log.event_log import MICROSECONDS, EventLog
from counterflow.present.blocks import Block, Code, Heading, Paragraph, Table
from counterflow.present.commands import duration_goal, explain_command
from counterflow.present.phrases import counted
from counterflow.present.view import Json, View
from counterflow.settings import Settings
from counterflow.values import Floats, Kind, Scale

_LONGEST_EXAMPLE = 32
_MOST_ALIKE = 3
_ON_TIME = 0.75  # the share of cases that the suggested goal lets pass


@dataclass(frozen=True, repr=False)
class Inspection(View):
    settings: Settings
    path: Path | None
    read: EventLog | SituationTable
    features: Sequence[Offer]
    brief: bool = False  # the text has one line for a measure that many activities have

    @property
    def cases(self) -> int:
        return len(self._log.case_ids) if self._log else len(set(self._rows.cases))

    @property
    def events(self) -> int:
        """As the file counts them."""
        return self._log.events if self._log else 0

    @property
    def activities(self) -> list[str]:
        return list(self._log.activities) if self._log else []

    @property
    def notes(self) -> list[str]:
        return list((self._log or self._rows).notes)

    @property
    def headline(self) -> str:
        if self._log is None:
            sizes = [counted(len(self._rows), "row"), counted(len(self.features), "feature")]
        else:
            sizes = [counted(self.events, "event"), counted(len(self.activities), "activity", "activities")]
        name = self.path.name if self.path else self._log.name if self._log else "the table"
        return f"{name}: {counted(self.cases, 'case')}, {', '.join(sizes)}"

    @property
    def command(self) -> str:
        """An `explain` command that runs on this log: a question about its worst quarter."""
        target, goal = _log_question(self._log) if self._log else _table_question(self._rows)
        command = explain_command(self.path, self.settings, target, goal, None)
        return f"{command} --report report.html" if self.path else command

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.headline)]
        if self._log:
            blocks += [Paragraph(_period(self._log)), Heading("Activities"), _activity_table(self._log)]
        for perspective in dict.fromkeys(offer.perspective for offer in self.features):
            offers = [offer for offer in self.features if offer.perspective == perspective]
            blocks += [Heading(f"Features: {perspective}"), _offer_table(self._lines(offers))]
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

    @property
    def _log(self) -> EventLog | None:
        return self.read if isinstance(self.read, EventLog) else None

    @property
    def _rows(self) -> SituationTable:
        assert isinstance(self.read, SituationTable)
        return self.read


def _period(log: EventLog) -> str:
    first, last = (Scale(Kind.DATE).format(int(at) / MICROSECONDS) for at in (log.start.min(), log.end.max()))
    stamps = "a start and an end" if log.has_starts else "one timestamp each"
    return f"From {first} to {last} (UTC). Activities have {stamps}."


def _activity_table(log: EventLog) -> Table:
    counts = np.bincount(log.activity, minlength=len(log.activities))
    rows = [[log.activities[i], f"{counts[i]:,}"] for i in np.argsort(-counts, kind="stable")]
    return Table(["Name", "Times done"], rows, numbers=[1])


def _offer_table(offers: Sequence[Offer]) -> Table:
    width = 4 if any(offer.missing is not None for offer in offers) else 3
    rows = [[offer.name, offer.kind, _clipped(offer.example), _share(offer.missing)] for offer in offers]
    return Table(["Name", "Kind", "Example", "Missing"][:width], [row[:width] for row in rows], numbers=[3])


def _clipped(example: str) -> str:
    line = " ".join(example.split())
    return line if len(line) <= _LONGEST_EXAMPLE else f"{line[: _LONGEST_EXAMPLE - 3]}..."


def _share(missing: float | None) -> str:
    return "" if missing is None else "<1%" if 0 < missing < 0.01 else f"{missing:.0%}"


def _log_question(log: EventLog) -> tuple[str, str]:
    firsts = log.offsets[:-1][np.diff(log.offsets) > 0]
    spans = np.maximum.reduceat(log.end, firsts) - np.minimum.reduceat(log.start, firsts)
    return "duration()", duration_goal(_cut(spans / MICROSECONDS))


def _table_question(table: SituationTable) -> tuple[str, str]:
    column = table[table.target]
    scale, values = column.feature.scale, column.values[column.observed]
    if not scale.numeric:
        return (
            table.target,
            f"== {scale.format(float(np.bincount(values.astype(int), minlength=1).argmax()))}",
        )
    cut = _cut(values)
    return table.target, duration_goal(cut) if scale.kind is Kind.DURATION else f"<= {scale.plain(cut)}"


def _cut(values: Floats) -> float:
    return float(np.quantile(values, _ON_TIME, method="lower")) if len(values) else 0.0
