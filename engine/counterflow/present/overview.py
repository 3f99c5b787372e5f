"""The whole log: which levers would have saved how many cases, by how much, and which kinds of case."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from statistics import median, median_low, mode
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from counterflow.features.table import Feature
from counterflow.features.time_spent import TimeSpent
from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.kinds import kind_of_case
from counterflow.present.phrases import amount, counted, listed
from counterflow.present.results import Result
from counterflow.present.sentences import CORRELATIONAL, title
from counterflow.present.view import Json, Plottable
from counterflow.questions.results import Status

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VERDICTS = {
    Status.REACHED: "{:,} can be fixed",
    Status.BEST_EFFORT: "{:,} can only be given a better chance",
    Status.NOT_FOUND: "nothing was found for {:,}",
    Status.ALREADY_MET: "no change is needed for {:,}",
}


@dataclass(frozen=True)
class LeverSummary:
    name: str
    label: str
    saved: int  # situations where it is in an explanation that meets the confidence
    alone: int  # those of them where no other change is needed
    improved: int  # situations where it is in a best effort
    change: str  # the typical one
    gain: float | None  # the median move of a numeric target, in its unit
    kinds: str  # where it saves most, if anything sets those cases apart


class _Use(NamedTuple):
    """A few numbers from a situation's first explanation with one lever."""

    row: int
    saves: bool
    alone: bool
    after: float
    move: float
    gain: float


class Overview(Plottable):
    """Takes results batch by batch, and keeps none of them."""

    def __init__(self, context: Context, whole_log: bool) -> None:
        self.context, self.whole_log = context, whole_log
        self.statuses: Counter[Status] = Counter()
        self.running = 0
        self.expected = 0.0  # the number that the first explanations would save
        self._missed: list[int] = []
        self._uses: defaultdict[str, list[_Use]] = defaultdict(list)
        self._longest: Counter[str] = Counter()
        self._stretches: dict[str, TimeSpent] = {}

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            self.statuses[result.answer.status] += 1
            self.running += result.subject.running
            if result.answer.status is not Status.ALREADY_MET:
                self._missed.append(result.subject.row)
                for spent in result.time_spent[:1]:
                    self._longest[spent.feature.label] += 1
                    self._stretches.setdefault(spent.feature.label, spent)
                self._add_levers(result)

    def levers(self) -> list[LeverSummary]:
        """Those that save most come first."""
        features = self.context.features
        summaries = [self._summary(features[name], uses) for name, uses in self._uses.items()]
        return sorted(summaries, key=lambda lever: (-lever.saved, -lever.alone, -lever.improved, lever.name))

    def sentences(self) -> list[str]:
        context, statuses = self.context, self.statuses
        finished = statuses.total() - self.running
        some = f"Explained {counted(statuses.total(), context.noun)}."
        said = [context.tally(finished, self.running) if self.whole_log else some]
        verdicts = [words.format(statuses[status]) for status, words in _VERDICTS.items() if statuses[status]]
        if verdicts:
            said.append(f"At {context.settings.confidence * 100:g}% confidence, {listed(verdicts)}.")
        if round(self.expected):
            said.append(f"Following each one's first explanation would save about {self.expected:,.0f}.")
        if self._longest:
            stretches = (f"{label} ({number:,})" for label, number in self._longest.most_common(3))
            said.append(f"The largest delay was most often {listed(stretches)}.")
        return [*said, CORRELATIONAL] if context.correlational else said

    def next_question(self) -> list[Block]:
        """The command that makes the commonest delay the target."""
        commonest = [self._stretches[label] for label, _ in self._longest.most_common(1)]
        return [block for spent in commonest for block in self.context.invitation(spent, None)]

    def lever_table(self, levers: list[LeverSummary]) -> Table:
        scale = self.context.narrator.target.scale
        header = ["Lever", "Saves", "Alone", "Improves", "Typical change", "Typical gain", "Works best where"]
        rows = [
            [
                lever.label,
                *(f"{number:,}" for number in (lever.saved, lever.alone, lever.improved)),
                lever.change,
                "" if lever.gain is None else amount(scale, lever.gain),
                lever.kinds,
            ]
            for lever in levers
        ]
        filled = [i for i in range(len(header)) if i < 5 or any(row[i] for row in rows)]
        return Table([header[i] for i in filled], [[row[i] for i in filled] for row in rows], (1, 2, 3))

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading("Summary"), *map(Paragraph, self.sentences())]
        tables = [self.lever_table(levers)] if (levers := self.levers()) else []
        return [*blocks, *tables, *self.next_question()]

    def to_dict(self) -> Json:
        return {
            "situations": len(self.context.table),
            "explained": self.statuses.total(),
            "running": self.running,
            "expected_saved": round(self.expected, 1),
            "statuses": {status.value: self.statuses[status] for status in Status},
            "levers": [asdict(lever) for lever in self.levers()],
            "text": " ".join(self.sentences()),
        }

    def closing(self) -> Json:
        """What follows the results in `explain`'s JSON."""
        return ({"summary": self.to_dict()} if self.whole_log else {}) | self.context.about()

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.levers()), columns=[each.name for each in fields(LeverSummary)])

    def plot(self) -> "Figure":
        from counterflow.present.figures.bars import levers_figure

        counts = [(lever.label, lever.saved, lever.improved) for lever in self.levers()]
        return levers_figure(counts, self.context.noun)

    def _add_levers(self, result: Result) -> None:
        answer = result.answer
        baseline = answer.unchanged.predicted if answer.unchanged else result.subject.observed
        for first in answer.explanations[:1]:
            anyway = answer.unchanged.probability if answer.unchanged else None
            self.expected += (first.outcome.probability or 0) - (anyway or 0)
        saves, uses = answer.status is Status.REACHED, {}
        for outcome in (explanation.outcome for explanation in reversed(answer.explanations)):
            alone, gain = saves and len(outcome.changes) == 1, abs(outcome.predicted - baseline)
            for change in outcome.changes:
                move = change.after - change.before
                uses[change.feature.name] = _Use(result.subject.row, saves, alone, change.after, move, gain)
        for name, use in uses.items():
            self._uses[name].append(use)

    def _summary(self, feature: Feature, uses: list[_Use]) -> LeverSummary:
        """What is typical is taken from the cases that the lever saves, if there are any."""
        saving = [use for use in uses if use.saves]
        gains = _known(use.gain for use in saving or uses)
        rows = [use.row for use in saving]
        return LeverSummary(
            feature.name,
            title(feature),
            saved=len(saving),
            alone=sum(use.alone for use in saving),
            improved=len(uses) - len(saving),
            change=_typical_change(feature, saving or uses),
            gain=float(median(gains)) if gains and self.context.narrator.target.scale.numeric else None,
            kinds=kind_of_case(self.context.table, np.array(self._missed), rows, feature.name),
        )


def _known(values: Iterable[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def _typical_change(feature: Feature, uses: list[_Use]) -> str:
    moves = _known(use.move for use in uses)
    if not feature.scale.numeric or not moves:
        return f"to {feature.scale.format(mode(use.after for use in uses))}"
    usual = max([move for move in moves if move < 0], [move for move in moves if move >= 0], key=len)
    way = ("mostly " if len(usual) < 0.9 * len(moves) else "") + ("down" if usual[0] < 0 else "up")
    return f"{way} by {amount(feature.scale, median_low(usual))}"
