"""Bars with their labels above them."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from counterflow.present.figures.canvas import (
    ACCENT,
    FAINT,
    MUTED,
    labelled_rows,
    styled,
    wrap,
)

Bar = tuple[str, float, str]  # the label, the length and the length in words
_MOST_BARS = 10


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
