"""What all figures share: colours, sizes, axes in a value's own unit, and SVG for a page."""

import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from io import BytesIO, StringIO
from typing import Any

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator

from counterflow.goal import Goal
from counterflow.present.blocks import printable
from counterflow.values import Kind, Scale, format_duration, format_number, parse_duration

INK, MUTED, FAINT = "#1c2733", "#5d6b79", "#d5dce3"
ACCENT, GOOD, BAD = "#1f62b0", "#1b7f5a", "#c2451e"
ACCENT_TINT, GOOD_TINT = "#e4eefa", "#e2f3ea"
WIDTH = 4.6  # inches: two fit side by side on a page, and one on a phone

_VARIABLES = {INK: "ink", MUTED: "muted", FAINT: "line", ACCENT: "accent", GOOD: "good", BAD: "bad"}
_VARIABLES |= {ACCENT_TINT: "accent-tint", GOOD_TINT: "good-tint", "#ffffff": "card"}
_COLOUR = re.compile("|".join(_VARIABLES))
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "xtick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "counterflow",
}


@contextmanager
def styled() -> Iterator[None]:
    """A browser finds a font for any script, so matplotlib's own missing glyphs do not matter."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Chart(Figure):
    """Shows itself in a notebook without pyplot, and keeps our style when it is saved."""

    @styled()
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=130)
        return picture.getvalue()


def canvas(
    height: float, width: float = WIDTH, left: float = 0.2, bottom: float = 0.5
) -> tuple[Figure, Axes]:
    """Margins are in inches and fixed, as automatic layout would double the time to draw."""
    figure = Chart((width, height + bottom + 0.1))
    total = figure.get_figheight()
    return figure, figure.add_axes((left / width, bottom / total, 1 - (left + 0.4) / width, height / total))


def labelled_rows(labels: list[str], bottom: float = 0.5) -> tuple[Figure, Axes]:
    """Row i is at height i, from the top. Its label sits above it, where even a long one has room."""
    wrapped = [wrap(label, 62, 2) for label in labels]
    step = 0.6 if any("\n" in label for label in wrapped) else 0.44
    figure, axes = canvas(step * max(len(labels), 1), bottom=bottom)
    axes.set(ylim=(max(len(labels), 1) - 0.7, -0.7), yticks=[])
    for row, label in enumerate(wrapped):
        axes.annotate(label, (0, row), (0, 7), axes.get_yaxis_transform(), "offset points", va="bottom")
    return figure, axes


def wrap(text: str, width: int, lines: int) -> str:
    """The middle of a text that is too long goes, as names tend to differ at their ends."""
    text = " ".join(printable(text).split())
    for keep in range(min(len(text), width * lines), 0, -2):
        short = text if keep == len(text) else f"{text[: keep // 2]}…{text[-(keep // 2) :]}"
        if len(wrapped := textwrap.wrap(short, width)) <= lines:
            return "\n".join(wrapped)
    return text


def in_units(axis: Axis, scale: Scale, values: Sequence[float], ticks: int = 5) -> tuple[float, str]:
    """Set up the ticks. Returns what to divide codes by, and the name of that unit."""
    size, unit = 1.0, ""
    known = [value for value in values if np.isfinite(value)] or [0.0]
    if scale.kind is Kind.DURATION:
        largest = max(map(abs, known))
        unit = format_duration(largest / 2).split()[1].rstrip("s") + "s"
        size = parse_duration(f"1{unit}")
    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(round(value, 9))))
    if scale.kind is Kind.DATE:  # two ticks, well apart, as dates are wide
        days = {_day(at): at for at in np.interp([0.15, 0.85], [0, 1], [min(known), max(known)])}
        axis.set_ticks(list(days.values()), list(days))
    return size, unit


def titled(label: str, unit: str, width: int = 62) -> str:
    return wrap(label, width - len(unit), 1) + (f" ({unit})" if unit else "")


def shade_goal(axes: Axes, goal: Goal | None, size: float) -> None:
    """Tint the side of the axis that meets the goal."""
    if goal is None or goal.values:
        return
    edges = [(edge / size, 0) for edge in edges_of(goal)]
    axes.update_datalim(edges, updatey=False)
    axes.autoscale_view()
    limits = axes.get_xlim()
    low, high = max(goal.low / size, limits[0]), min(goal.high / size, limits[1])
    if low <= high:
        axes.axvspan(low, high, color=GOOD_TINT, zorder=0, linewidth=1)
    axes.set_xlim(limits)


def edges_of(goal: Goal | None) -> list[float]:
    return [edge for edge in (goal.low, goal.high) if abs(edge) < float("inf")] if goal else []


def as_svg(figure: Figure, description: str) -> Markup:
    """For inline use: text stays text, and nothing in it reaches out to the page or the network."""
    figure.savefig(text := StringIO(), format="svg", transparent=True, metadata={"Date": None})
    svg = text.getvalue()
    box = re.search(r'viewBox="[^"]*"', svg)
    assert box
    body = svg[svg.index("</defs>") + len("</defs>") :]
    body = re.sub(r'<g id="(?!mark)[^"]*"', "<g", body.replace('<g id="mark', '<g class="mark'))
    body = re.sub(r"(<text style=\"[^\"]*?)font-family: [^;\"]*;? ?", r"\1", body)
    body = re.sub(r'<\w+ [^>]*style="[^"]*"', lambda tag: _COLOUR.sub(_as_variable, tag[0]), body)
    size = f"--width: {figure.get_figwidth() * 100:.0f}px"
    opening = Markup('<svg role="img" aria-label="{}" style="{}" ').format(description, size)
    return opening + Markup(f"{box[0]}>{body}")


def _as_variable(colour: re.Match[str]) -> str:
    """A page's own colour where it has one, so that a figure follows dark mode."""
    return f"var(--{_VARIABLES[colour[0]]}, {colour[0]})"


def _tick(number: float) -> str:
    return format_number(number) if abs(number) < 100_000 else EngFormatter(sep="").format_eng(number)


def _day(number: float) -> str:
    return datetime.fromtimestamp(number, UTC).strftime("%Y-%m-%d")
