"""Stated chances against what came of them."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from counterflow.present.figures.canvas import ACCENT, FAINT, MUTED, canvas, styled
from counterflow.questions.check.results import Band


@styled()
def calibration_figure(bands: Sequence[Band]) -> Figure:
    """Each point is labelled with its number of cases."""
    figure, axes = canvas(2.8, width=4.0, left=0.8, bottom=0.55)
    axes.plot([0, 1], [0, 1], color=FAINT, zorder=1)
    for band in bands:
        axes.plot([band.stated] * 2, band.interval, color=ACCENT, linewidth=4, alpha=0.4)
        axes.annotate(
            f"{band.cases:,}", (band.stated, band.met), (6, -9), textcoords="offset points", color=MUTED
        )
    axes.plot([band.stated for band in bands], [band.met for band in bands], "o-", color=ACCENT, linewidth=1)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.06, 1.04), xlabel="Stated chance", ylabel="Share that met the goal")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1.0))
    return figure
