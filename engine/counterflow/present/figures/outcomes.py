"""The target against its goal: for each explanation, as one lever varies, and over the log."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from counterflow.present.figures.bars import bars_figure
from counterflow.present.figures.canvas import (
    ACCENT,
    BAD,
    FAINT,
    canvas,
    edges_of,
    in_units,
    labelled_rows,
    shade_goal,
    styled,
    titled,
    wrap,
)
from counterflow.present.phrases import chance, opening
from counterflow.present.sentences import Narrator, caption
from counterflow.questions.results import Curve, Outcome, Situation
from counterflow.values import Floats, Kind

_MOST_LEVELS = 8
_CHANCE = "Chance of meeting the goal"


@styled()
def outcomes_figure(narrator: Narrator, situation: Situation, outcomes: Sequence[Outcome]) -> Figure:
    """For a target that is not a number, the chance of meeting the goal."""
    scale = narrator.target.scale
    labels = [caption(outcome.changes) or "Left as it is" for outcome in outcomes]
    labels = [f"{rank}. {label}" for rank, label in enumerate(labels, 1)] if len(labels) > 1 else labels
    if not scale.numeric:
        bars = [
            (
                label,
                each.probability or 0,
                narrator.predicted(each) if each.probability is None else chance(each.probability),
            )
            for label, each in zip(labels, outcomes, strict=True)
        ]
        return bars_figure(bars, _CHANCE, most=1.0)
    rows = [
        (f"{label}: {narrator.predicted(each)}", each.predicted, each.interval, ACCENT)
        for label, each in zip(labels, outcomes, strict=True)
    ]
    if not math.isnan(observed := situation.observed):
        rows.insert(
            0, (f"What happened: {narrator.observed(situation)}", observed, (observed, observed), BAD)
        )
    figure, axes = labelled_rows([row[0] for row in rows])
    shown = [*edges_of(narrator.goal), *(end for row in rows for end in row[2])]
    size, unit = in_units(axes.xaxis, scale, shown)
    for row, (_, value, (low, high), colour) in enumerate(rows):
        axes.axhline(row, color=FAINT, linewidth=0.6, zorder=1)
        axes.plot([low / size, high / size], [row, row], color=colour, linewidth=4, alpha=0.4)
        axes.plot(value / size, row, "o", color=colour, markersize=7)
    axes.margins(x=0.12)
    shade_goal(axes, narrator.goal, size)
    axes.set_xlabel(titled(opening(narrator.target.label), unit))
    return figure


@styled()
def curve_figure(narrator: Narrator, curve: Curve) -> Figure:
    """The red mark is where the case is."""
    numeric, lever = narrator.target.scale.numeric, curve.feature.scale
    middle = curve.predicted if numeric else curve.probability
    ends = (curve.low, curve.high) if numeric else (middle, middle)
    wordy = not lever.numeric or narrator.target.scale.kind is Kind.DATE
    figure, axes = canvas(1.5, width=3.1, left=1.25 if wordy else 0.85, bottom=0.55)
    size, outcome = _outcome_axis(narrator, axes.yaxis if lever.numeric else axes.xaxis, curve.high)
    middle, low, high = middle / size, ends[0] / size, ends[1] / size
    if lever.numeric:
        _draw_line(axes, curve, middle, low, high)
        axes.set_ylabel(outcome)
    else:
        _draw_levels(axes, curve, middle, low, high, _best_levels(narrator, curve))
        axes.set_xlabel(outcome)
    if numeric:
        shade_goal(axes, narrator.goal, size, upright=lever.numeric)
    else:
        axes.set(**{"ylim" if lever.numeric else "xlim": (-0.04, 1.04)})
    return figure


@styled()
def spread_figure(narrator: Narrator, values: Floats) -> Figure:
    scale, known = narrator.target.scale, values[~np.isnan(values)]
    if not scale.numeric:
        levels, counts = np.unique(known, return_counts=True)
        bars = [(scale.format(levels[i]), counts[i], f"{counts[i]:,}") for i in np.argsort(-counts)]
        return bars_figure(bars, opening(narrator.target.label))
    figure, axes = canvas(1.7, left=0.55)
    size, unit = in_units(axes.xaxis, scale, known.tolist())
    counts, edges = np.histogram(known / size, bins=40)
    axes.stairs(counts, edges, fill=True, color=ACCENT)
    shade_goal(axes, narrator.goal, size)
    axes.set_xlabel(titled(opening(narrator.target.label), unit, 56))
    return figure


def _outcome_axis(narrator: Narrator, axis: Axis, values: Floats) -> tuple[float, str]:
    if not narrator.target.scale.numeric:
        axis.set_major_formatter(PercentFormatter(1.0))
        return 1.0, "Chance of the goal"
    size, unit = in_units(axis, narrator.target.scale, values.tolist(), ticks=4)
    return size, titled("Outcome", unit)


def _draw_line(axes: Axes, curve: Curve, middle: Floats, low: Floats, high: Floats) -> None:
    size, unit = in_units(axes.xaxis, curve.feature.scale, curve.values.tolist(), ticks=3)
    axes.fill_between(curve.values / size, low, high, color=ACCENT, alpha=0.18, linewidth=0)
    axes.plot(curve.values / size, middle, color=ACCENT, marker="." if len(middle) < 12 else "")
    if not math.isnan(curve.current):
        axes.plot(curve.current / size, np.interp(curve.current, curve.values, middle), "o", color=BAD)
    axes.set_xlabel(unit.capitalize())


def _draw_levels(
    axes: Axes, curve: Curve, middle: Floats, low: Floats, high: Floats, kept: list[int]
) -> None:
    for row, i in enumerate(kept):
        colour = BAD if curve.values[i] == curve.current else ACCENT
        axes.plot([low[i], high[i]], [row, row], color=colour, linewidth=3, alpha=0.4)
        axes.plot(middle[i], row, "o", color=colour, markersize=5)
    labels = [wrap(curve.feature.scale.format(curve.values[i]), 17, 1) for i in kept]
    axes.set_yticks(range(len(kept)), labels, fontsize=8)
    axes.set_ylim(len(kept) - 0.5, -0.5)


def _best_levels(narrator: Narrator, curve: Curve) -> list[int]:
    """The case's own value, then the most promising others."""
    shortfall = narrator.goal.shortfall(curve.predicted) if narrator.goal else curve.predicted
    order = np.lexsort((shortfall, -curve.probability, curve.values != curve.current))
    return list(order[:_MOST_LEVELS])
