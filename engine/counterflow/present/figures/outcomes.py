"""The target against its goal: for each explanation, and over the log."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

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
)
from counterflow.present.phrases import chance, opening
from counterflow.present.sentences import Narrator, caption
from counterflow.questions.results import Outcome, Situation
from counterflow.values import Floats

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
