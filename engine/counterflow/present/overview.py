"""The summary of many answers: what drives the misses, and which changes would have saved how many."""

from collections import Counter
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.features.table import Nature
from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.drivers import Drivers
from counterflow.present.phrases import amount, counted, listed, percent
from counterflow.present.segments import described
from counterflow.present.sentences import CORRELATIONAL, title
from counterflow.present.view import Json, Plottable
from counterflow.questions.results import Status
from counterflow.questions.summary import Advice, Estimate, Summary
from counterflow.values import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VERDICTS = {
    Status.REACHED: "{} can be fixed",
    Status.BEST_EFFORT: "{} can only be given a better chance",
    Status.NOT_FOUND: "nothing was found for {}",
    Status.ALREADY_MET: "no change is needed for {}",
}
_MOST_DELAYS = 3
_MOSTLY = 0.9


@dataclass(frozen=True)
class LeverSummary:
    """An `Advice` in words, which documents the counts."""

    name: str
    label: str
    change: str
    adds: int
    adds_interval: tuple[int, int] | None
    saved: int
    alone: int
    improved: int
    gain: float | None
    kinds: str


@dataclass(frozen=True, repr=False)
class Overview(Plottable):
    context: Context
    summary: Summary

    @property
    def statuses(self) -> Counter[Status]:
        """Of the finished situations."""
        return Counter({status: count.value for status, count in self.summary.statuses.items()})

    @property
    def drivers(self) -> Drivers | None:
        """Where the summary is of the whole log."""
        return Drivers(self.context, self.summary.findings) if self.summary.findings else None

    @property
    def legend(self) -> str:
        noun = self.context.noun
        return (
            f"Adds: the {noun}s that it is expected to save beyond the rows above, so these add up. "
            "Fixes: it is in an explanation that reaches the confidence. Alone: no other change is needed. "
            f"Improves: it raises the chance, short of that. In these three, a {noun} counts in every row that helps."
        )

    def levers(self) -> list[LeverSummary]:
        """In the order of what they add."""
        return list(map(_lever, self.summary.advice))

    def sentences(self) -> list[str]:
        return [sentence for paragraph in self.paragraphs() for sentence in paragraph]

    def next_question(self) -> list[Block]:
        """The command that makes the commonest delay the target."""
        return [
            block for spent, _ in self.summary.longest[:1] for block in self.context.invitation(spent, None)
        ]

    def lever_table(self, levers: list[LeverSummary]) -> Table:
        header = ["Lever", "Change", "Adds", "Fixes", "Alone", "Improves", "Gain alone", "Works best where"]
        rows = [
            [
                lever.label,
                lever.change,
                _number(Estimate(lever.adds, lever.adds_interval)),
                *(f"{number:,}" for number in (lever.saved, lever.alone, lever.improved)),
                "" if lever.gain is None else amount(self.context.target.scale, lever.gain),
                lever.kinds,
            ]
            for lever in levers
        ]
        filled = [i for i in range(len(header)) if not rows or any(row[i] for row in rows)]
        return Table([header[i] for i in filled], [[row[i] for i in filled] for row in rows], (2, 3, 4, 5))

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Heading("Summary"),
            *(Paragraph(" ".join(each)) for each in self.paragraphs()),
        ]
        if levers := self.levers():
            blocks += [self.lever_table(levers), Paragraph(self.legend, aside=True)]
        return [*blocks, *self.next_question()]

    def to_dict(self) -> Json:
        summary = self.summary
        whole_log = self.drivers.to_dict() if self.drivers is not None else {}
        estimates = {"expected_saved": summary.expected_saved, "together": summary.together}
        estimates |= {status.value: count for status, count in summary.statuses.items()}
        intervals = {name: estimate.interval for name, estimate in estimates.items()}
        return {
            "situations": len(self.context.table),
            "explained": summary.explained,
            "running": sum(summary.running.values()),
            **whole_log.get("counts", {}),
            "statuses": {status.value: count for status, count in self.statuses.items()},
            "running_statuses": {status.value: count for status, count in summary.running.items()},
            "expected_saved": summary.expected_saved.value,
            "together": {
                "levers": [advice.feature.name for advice in summary.headlined],
                "saved": summary.together.value,
            },
            "levers": [asdict(lever) for lever in self.levers()],
            "sample": summary.sampled and {"cases": summary.sampled, "intervals": intervals},
            **{key: whole_log[key] for key in ("drivers", "eras") if whole_log},
            "text": " ".join(self.sentences()),
        }

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.levers()), columns=[each.name for each in fields(LeverSummary)])

    def plot(self) -> "Figure":
        from counterflow.present.figures.bars import bars_figure

        bars = [
            (f"{each.label}: {each.change}", each.adds, f"{each.adds:,}")
            for each in self.levers()
            if each.adds
        ]
        return bars_figure(bars, f"{self.context.noun.capitalize()}s saved, beyond the changes above")

    def paragraphs(self) -> list[list[str]]:
        some = [f"Explained {counted(self.summary.explained, self.context.noun)}."]
        opening = some if self.drivers is None else self.drivers.sentences()
        closing = [*self._verdicts(), *self._delays(), *[CORRELATIONAL] * self.context.correlational]
        return [paragraph for paragraph in (opening, self._savings(), closing) if paragraph]

    def _savings(self) -> list[str]:
        summary, noun = self.summary, self.context.noun
        said = []
        if summary.sampled:
            said.append(
                f"What follows is scaled from a random sample of {summary.sampled:,} of the misses, "
                "with 90% intervals."
            )
        if changes := [doing(advice) for advice in summary.headlined]:
            opening = "The changes that save most are" if changes[1:] else "The change that saves most is"
            joined = _enumerated(changes)
            misses = self.statuses.total() - self.statuses[Status.ALREADY_MET]
            said.append(
                f"{opening} {joined}. {'Together they' if changes[1:] else 'It'} would save about "
                f"{_number(summary.together)} of the {counted(misses, f'missed {noun}')}."
            )
        if summary.expected_saved.value > summary.together.value:
            said.append(
                f"The likeliest explanation of each would save about {_number(summary.expected_saved)}."
            )
        return said

    def _verdicts(self) -> list[str]:
        summary, said = self.summary, []
        confidence = f"{self.context.settings.confidence * 100:g}% confidence"
        if finished := [_VERDICTS[key].format(_number(n)) for key, n in summary.statuses.items() if n.value]:
            said.append(f"At {confidence}, {listed(finished)}.")
        if running := [_VERDICTS[key].format(f"{n:,}") for key, n in summary.running.items() if n]:
            explained = counted(sum(summary.running.values()), f"running {self.context.noun}")
            said.append(
                f"Apart from those, of {explained}, {listed(running)}."
                if finished
                else f"Of {explained}, {listed(running)}."
            )
        return said

    def _delays(self) -> list[str]:
        delays = [
            f"{spent.feature.label} ({number:,})" for spent, number in self.summary.longest[:_MOST_DELAYS]
        ]
        return [f"The largest delay was most often {listed(delays)}."] if delays else []


def _enumerated(clauses: list[str]) -> str:
    """With semicolons, where the clauses have commas of their own."""
    if len(clauses) == 1 or not any("," in clause for clause in clauses):
        return listed(clauses)
    return f"{'; '.join(clauses[:-1])}; and {clauses[-1]}"


def _number(estimate: Estimate) -> str:
    return f"{estimate.value:,}" + (" ({:,} to {:,})".format(*estimate.interval) if estimate.interval else "")


def _lever(advice: Advice) -> LeverSummary:
    kind = advice.best_kind
    kinds = (
        f"{described(kind.conditions)} (fixes {percent(kind.share)}, against {percent(kind.share_otherwise)})"
        if kind
        else ""
    )
    return LeverSummary(
        advice.feature.name,
        title(advice.feature),
        _change(advice),
        advice.adds.value,
        advice.adds.interval,
        advice.saved,
        advice.alone,
        advice.improved,
        advice.gain,
        kinds,
    )


def _change(advice: Advice) -> str:
    """As in "down by 3 days" or "most often to Ann"."""
    scale, way = advice.feature.scale, {1: "up", -1: "down", 0: ""}[advice.direction]
    if advice.move is not None:
        return f"{way} by {amount(scale, advice.move)}"
    value = f"to {scale.format(advice.value)}"
    if advice.agreement < _MOSTLY:
        return f"{way}, most often {value}".removeprefix(", ")
    return f"{way} {value}".strip()


def doing(advice: Advice) -> str:
    """As in "shortening the wait for Approve, typically by 3 days"."""
    feature, down = advice.feature, advice.direction < 0
    if feature.nature is Nature.OCCURRENCE and feature.activity:
        more = f"doing {feature.activity}" + " more often" * (advice.value > 1)
        skipped = advice.value == 0 and advice.agreement >= _MOSTLY
        return (
            f"skipping {feature.activity}"
            if skipped
            else f"doing {feature.activity} less often"
            if down
            else more
        )
    if advice.move is None:
        change = f"changing {feature.label}{',' * (advice.agreement < _MOSTLY)} {_change(advice)}"
    else:
        verbs = (
            ("lengthening", "shortening") if feature.scale.kind is Kind.DURATION else ("raising", "lowering")
        )
        change = f"{verbs[down]} {feature.label}, typically by {amount(feature.scale, advice.move)}"
    return change + " (if that is yours to set)" * advice.assumed
