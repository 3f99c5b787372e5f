"""The causal graph, with each effect's sign and strength, and a key."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, Patch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from counterflow.features.table import Feature
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.present.blocks import printable
from counterflow.present.figures.canvas import ACCENT, ACCENT_TINT, BAD, FAINT, INK, MUTED, Chart, styled
from counterflow.present.layout import NODE_WIDTH, Point, lay_out
from counterflow.present.sentences import title
from counterflow.questions.influences import Influence, Strength

_STABLE = 0.8  # an edge in fewer of the fits is dashed
_TIP, _HEAD = 8.0, 4.2  # the length and half the width of an arrowhead
_FONT, _LINE_HEIGHT = 8.6, 14.5
_LINE = 22  # characters in a box
_KEY_HEIGHT, _KEY_WIDTH = 92.0, 360.0
_COLOURS = {1: BAD, -1: ACCENT, 0: MUTED}
_SIGNS = {1: "+", -1: "\N{MINUS SIGN}"}
_WIDTHS = {Strength.WEAK: 0.6, Strength.MODERATE: 1.5, Strength.STRONG: 2.8}


@styled()
def graph_figure(
    graph: CausalGraph,
    influences: Mapping[Edge, Influence],
    features: Mapping[str, Feature],
    target: Feature,
    levers: Sequence[Feature],
) -> Figure:
    """Features without any edge are left out. The boxes are as tall as the longest label needs."""
    linked = {target.name, *(end for edge in graph.edges for end in (edge.source, edge.target))}
    labels = {
        name: " ".join(printable(title(features[name])).split()) for name in graph.nodes if name in linked
    }
    texts = {name: textwrap.fill(label, _LINE) for name, label in labels.items()}
    height = _LINE_HEIGHT * (2 + max(text.count("\n") for text in texts.values()))
    looks = {edge: f"{each.sign}{each.strength}" for edge, each in influences.items()}
    columns = 4 if len(texts) <= 4 * 4 else 5  # a small graph is narrower, for a phone
    layout = lay_out(CausalGraph(tuple(texts), graph.edges), columns, height, looks=looks)
    margin = max(_KEY_WIDTH - layout.width, 0) / 2
    figure = Chart(((layout.width + 2 * margin) / 100, (layout.height + _KEY_HEIGHT) / 100))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-margin, layout.width + margin), ylim=(layout.height, -_KEY_HEIGHT))
    axes.set_axis_off()
    number = {name: f"n{index}" for index, name in enumerate(texts)}
    for edge in graph.edges:
        gid = f"mark-edge {number[edge.source]} {number[edge.target]}"
        _draw_edge(axes, edge, layout.routes[edge], influences.get(edge), gid)
    lever_names = {lever.name for lever in levers}
    for name, (x, y) in layout.centres.items():
        fill, rim = (
            (INK, INK)
            if name == target.name
            else (ACCENT_TINT, ACCENT)
            if name in lever_names
            else ("white", FAINT)
        )
        corner = (x - NODE_WIDTH / 2, y - height / 2)
        box = FancyBboxPatch(corner, NODE_WIDTH, height, "round,pad=0,rounding_size=7", fc=fill, ec=rim)
        axes.add_artist(box).set_gid(f"mark-node {number[name]}")
        colour = "white" if name == target.name else INK
        axes.text(x, y, texts[name], ha="center", va="center", size=_fitting_size(texts[name]), color=colour)
    _draw_key(figure)
    return figure


def _draw_key(figure: Figure) -> None:
    def line(colour: str, width: float, dashes: Literal["-", "--"] = "-") -> Line2D:
        return Line2D([], [], color=colour, linewidth=width, linestyle=dashes)

    middling = _WIDTHS[Strength.MODERATE]
    entries = {
        f"{_SIGNS[1]} raises": line(_COLOURS[1], middling),
        f"{_SIGNS[-1]} lowers": line(_COLOURS[-1], middling),
        "it depends": line(_COLOURS[0], middling),
        "unsure link": line(INK, 1.0, "--"),
        **{strength.name.lower(): line(INK, _WIDTHS[strength]) for strength in reversed(Strength)},
        "lever": Patch(fc=ACCENT_TINT, ec=ACCENT),
        "other cause": Patch(fc="white", ec=FAINT),
        "outcome": Patch(fc=INK, ec=INK),
    }
    figure.legend(
        entries.values(),
        entries,
        loc="upper center",
        ncols=3,
        frameon=False,
        fontsize=_FONT,
        columnspacing=1.2,
    )


def _fitting_size(text: str) -> float:
    """Lines of wide letters get a smaller font, so that they stay in their box."""
    font = FontProperties(size=_FONT)
    widest = max(
        text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")
    )
    return _FONT * min(1.0, (NODE_WIDTH - 8) * 0.72 / max(widest, 1))


def _draw_edge(axes: Axes, edge: Edge, route: Sequence[Point], influence: Influence | None, gid: str) -> None:
    """Tetrad's marks: an arrowhead, a circle or a bare end. The sign stands beside the head."""
    colour = _COLOURS[influence.sign if influence else 0]
    width = _WIDTHS[influence.strength if influence else Strength.WEAK]
    down = 1 if route[-1][1] > route[0][1] else -1
    ends = [(edge.mark[0], route[0], down), (edge.mark[-1], route[-1], -down)]
    first, last = ((x, y + away * _TIP) for _, (x, y), away in ends)
    points, codes = [route[0], first], [Path.MOVETO, Path.LINETO]
    for (x0, y0), (x1, y1) in pairwise([first, *route[1:-1], last]):
        points += [(x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1)]
        codes += [Path.CURVE4] * 3
    path = Path(points, codes) if edge.mark[-1] == ">" else Path([*points, route[-1]], [*codes, Path.LINETO])
    dashes = "-" if edge.stability >= _STABLE else "--"
    axes.add_artist(PathPatch(path, fill=False, ec=colour, linewidth=width, linestyle=dashes, gid=gid))
    for mark, (x, y), away in ends:
        if mark in "<>":
            corners = [(x, y), (x - _HEAD, y + away * _TIP), (x + _HEAD, y + away * _TIP)]
            axes.add_artist(Polygon(corners, color=colour, linewidth=0, gid=gid))
        elif mark == "o":
            axes.add_artist(Circle((x, y + away * _TIP / 2), _TIP / 2, fc="white", ec=MUTED, gid=gid))
    if influence and influence.sign:
        x, y = route[-1]
        sign = _SIGNS[influence.sign]
        axes.text(x + _HEAD + 1, y - down * _TIP, sign, color=colour, size=_FONT, va="center", gid=gid)
