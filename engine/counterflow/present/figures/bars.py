"""Bars with their labels above them, and a case's timeline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from matplotlib.figure import Figure

from counterflow.features.timeline import Step
from counterflow.present.figures.canvas import (
    ACCENT,
    BAD,
    FAINT,
    GOOD,
    MUTED,
    canvas,
    in_units,
    labelled_rows,
    styled,
    titled,
    wrap,
)
from counterflow.present.phrases import signed
from counterflow.present.remarks import leading
from counterflow.present.sentences import Narrator, title
from counterflow.questions.results import Attribution
from counterflow.values import Kind, Scale

Bar = tuple[str, float, str]  # the label, the length and the length in words
_MOST_BARS = 10
_MOST_CAUSES = 5
_MOST_ACTIVITIES = 40


@styled()
def bars_figure(bars: Sequence[Bar], measure: str, most: float = 0.0, colours: Sequence[str] = ()) -> Figure:
    bars = bars[:_MOST_BARS]
    figure, axes = labelled_rows([label for label, _, _ in bars], bottom=0.3)
    lengths = [length for _, length, _ in bars]
    axes.barh(range(len(bars)), lengths, height=0.28, color=list(colours[: len(bars)]) or ACCENT)
    for row, (_, length, words) in enumerate(bars):
        axes.annotate(
            words, (max(length, 0), row), (4, 0), textcoords="offset points", va="center", color=MUTED
        )
    low, high = min([0.0, *lengths]), max([most, *lengths])
    axes.hlines(range(len(bars)), low, 0, color=FAINT, linewidth=0.6, zorder=0)
    axes.set(xlim=(low, high + 0.28 * (high - low or 1)), xticks=[], xlabel=wrap(measure, 62, 1))
    return figure


def levers_figure(counts: Sequence[tuple[str, int, int]], noun: str) -> Figure:
    """Each lever has the number of cases that it saves and that it improves; the second stands in for none."""
    saves = any(saved for _, saved, _ in counts)
    numbers = [(label, saved if saves else improved) for label, saved, improved in counts]
    bars = [(label, number, f"{number:,}") for label, number in numbers if number]
    return bars_figure(bars, f"{noun.capitalize()}s that the lever {'saves' if saves else 'improves'}")


def why_figure(narrator: Narrator, attribution: Attribution) -> Figure:
    """Red pushed the case away from the goal, and green towards it."""
    shares = leading([(title(feature), share) for feature, share in attribution.shares], _MOST_CAUSES)
    goal = narrator.goal
    up_is_bad = narrator.target.scale.numeric and goal is not None and goal.high < float("inf")
    colours = [BAD if (share > 0) == up_is_bad else GOOD for _, share in shares]
    bars = [
        (label, gap, signed(narrator.target.scale, gap))
        for label, gap in [*shares, ("Unexplained", attribution.unexplained)]
    ]
    return bars_figure(bars, "Difference from a typical case", colours=[*colours, FAINT])


@styled()
def timeline_figure(steps: Sequence[Step], deadline: float | None) -> Figure:
    """A row per activity. `deadline` is in seconds from the case's start."""
    first = list(dict.fromkeys(step.activity for step in steps))[:_MOST_ACTIVITIES]
    steps = [step if step.activity in first else replace(step, activity="(others)") for step in steps]
    names = list(dict.fromkeys(step.activity for step in steps))
    origin = min(step.start for step in steps)
    labels = [wrap(name, 48, 1) for name in names]
    figure, axes = canvas(0.2 * len(names) + 0.25, width=9.6, left=0.3 + 0.072 * max(map(len, labels)))
    size, unit = in_units(axes.xaxis, Scale(Kind.DURATION), [step.end - origin for step in steps], ticks=8)
    free = accumulate((step.end for step in steps), max, initial=origin)
    waits: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    work: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for step, since in zip(steps, free, strict=False):
        waits[step.activity].append(((since - origin) / size, max(step.start - since, 0) / size))
        work[step.activity].append(((step.start - origin) / size, (step.end - step.start) / size))
    for row, name in enumerate(names):
        axes.broken_barh(waits[name], (row - 0.26, 0.52), color=ACCENT, alpha=0.25, linewidth=0)
        axes.broken_barh(work[name], (row - 0.26, 0.52), color=ACCENT, linewidth=2)
    if deadline is not None:
        axes.axvline(deadline / size, color=GOOD, linestyle="--", linewidth=1.2)
        axes.annotate("goal", (deadline / size, -0.7), (4, 0), textcoords="offset points", color=GOOD)
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.4, -1.2), xlabel=titled("Time since the case began", unit), axisbelow=True)
    axes.grid(axis="y", color=FAINT, linewidth=0.5)
    axes.margins(x=0.04)
    return figure
