"""The whole log: which levers would have saved how many cases, by how much, and which kinds of case."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from statistics import median, median_low, mode
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from counterflow.explain.results import Status
from counterflow.features.table import Feature
from counterflow.features.time_spent import TimeSpent
from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.kinds import kind_of_case
from counterflow.present.phrases import amount, counted, listed
from counterflow.present.results import Result
from counterflow.present.sentences import CORRELATIONAL, title
from counterflow.present.view import Json, Plottable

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


@dataclass
class _Uses:
    """A few numbers from each situation's first explanation with one lever."""

    saved: list[int] = field(default_factory=list)
    alone: int = 0
    afters: list[float] = field(default_factory=list)
    moves: list[float] = field(default_factory=list)
    gains: list[float] = field(default_factory=list)


class Overview(Plottable):
    """Takes results batch by batch, and keeps none of them."""

    def __init__(self, context: Context, whole_log: bool) -> None:
        self.context, self.whole_log = context, whole_log
        self.statuses: Counter[Status] = Counter()
        self.running = 0
        self.expected = 0.0  # the number that the first explanations would save
        self._missed: list[int] = []
        self._uses: defaultdict[str, _Uses] = defaultdict(_Uses)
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
        features = self.context.stages.features
        summaries = [self._summary(features[name], uses) for name, uses in self._uses.items()]
        return sorted(summaries, key=lambda lever: (-lever.saved, -lever.alone, -lever.improved, lever.name))

    def sentences(self) -> list[str]:
        context, statuses = self.context, self.statuses
        stages, finished = context.stages, statuses.total() - self.running
        some = f"Explained {counted(statuses.total(), context.noun)}."
        said = [context.tally(finished, self.running) if self.whole_log else some]
        verdicts = [words.format(statuses[status]) for status, words in _VERDICTS.items() if statuses[status]]
        if verdicts:
            said.append(f"At {stages.settings.confidence * 100:g}% confidence, {listed(verdicts)}.")
        if round(self.expected):
            said.append(f"Following each one's first explanation would save about {self.expected:,.0f}.")
        if self._longest:
            stretches = (f"{label} ({number:,})" for label, number in self._longest.most_common(3))
            said.append(f"The largest delay was most often {listed(stretches)}.")
        return [*said, CORRELATIONAL] if stages.correlational else said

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
            "situations": len(self.context.stages.table),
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
        answer, seen = result.answer, set()
        baseline = answer.unchanged.predicted if answer.unchanged else result.subject.observed
        for first in answer.explanations[:1]:
            anyway = answer.unchanged.probability if answer.unchanged else None
            self.expected += (first.outcome.probability or 0) - (anyway or 0)
        for explanation in answer.explanations:
            outcome = explanation.outcome
            for change in outcome.changes:
                if change.feature.name in seen:
                    continue
                seen.add(change.feature.name)
                uses = self._uses[change.feature.name]
                uses.afters.append(change.after)
                uses.moves.append(change.after - change.before)
                uses.gains.append(abs(outcome.predicted - baseline))
                if answer.status is Status.REACHED:
                    uses.saved.append(result.subject.row)
                    uses.alone += len(outcome.changes) == 1

    def _summary(self, feature: Feature, uses: _Uses) -> LeverSummary:
        gains = _known(uses.gains) if self.context.narrator.target.scale.numeric else []
        return LeverSummary(
            feature.name,
            title(feature),
            saved=len(uses.saved),
            alone=uses.alone,
            improved=len(uses.afters) - len(uses.saved),
            change=_typical_change(feature, uses),
            gain=float(median(gains)) if gains else None,
            kinds=kind_of_case(self.context.stages.table, np.array(self._missed), uses.saved, feature.name),
        )


def _known(values: Iterable[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def _typical_change(feature: Feature, uses: _Uses) -> str:
    moves = _known(uses.moves)
    if not feature.scale.numeric or not moves:
        return f"to {feature.scale.format(mode(uses.afters))}"
    usual = max([move for move in moves if move < 0], [move for move in moves if move >= 0], key=len)
    way = ("mostly " if len(usual) < 0.9 * len(moves) else "") + ("down" if usual[0] < 0 else "up")
    return f"{way} by {amount(feature.scale, median_low(usual))}"
