"""The causal graph, and how one explanation travels through it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from counterflow.features.table import Feature
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.present.figures.canvas import ACCENT, ACCENT_TINT, FAINT, INK, MUTED, Chart, styled, wrap
from counterflow.present.layout import NODE_HEIGHT, NODE_WIDTH, Point, lay_out
from counterflow.present.sentences import Narrator, arrow, title
from counterflow.questions.results import Change, Outcome, Situation

_STABLE = 0.8  # an edge in fewer of the fits is dashed
_TIP = 7.0
_FONT = 8.3
_LINE = 25  # characters in a box


def graph_figure(
    graph: CausalGraph, features: Mapping[str, Feature], target: Feature, levers: Sequence[Feature]
) -> Figure:
    """Features without any edge are left out."""
    linked = {target.name, *(end for edge in graph.edges for end in (edge.source, edge.target))}
    texts = {name: wrap(title(features[name]), _LINE, 3) for name in graph.nodes if name in linked}
    return _diagram(texts, graph.edges, target.name, {lever.name for lever in levers}, columns=5)


def flow_figure(narrator: Narrator, graph: CausalGraph, situation: Situation, outcome: Outcome) -> Figure:
    """The changed features and all that moves with them, each with its values before and after."""
    result = Change(narrator.target, situation.observed, outcome.predicted)
    moves = {change.feature.name: change for change in (*outcome.changes, *outcome.effects[:8], result)}
    forced = {change.feature.name for change in outcome.changes}
    texts = {
        name: f"{wrap(title(moves[name].feature), _LINE, 2)}\n{wrap(arrow(moves[name]), _LINE + 1, 1)}"
        for name in graph.nodes
        if name in moves
    }
    edges = _shortcuts(graph, texts.keys(), forced)
    return _diagram(texts, edges, narrator.target.name, forced, columns=2)


def _shortcuts(graph: CausalGraph, shown: Collection[str], forced: Collection[str]) -> list[Edge]:
    """An edge for each path between shown features. A forced feature has none coming in."""
    sources: dict[str, list[str]] = {}
    for node in graph.nodes:
        parents = [edge.source for edge in graph.edges if edge.target == node and node not in forced]
        nearest = ([parent] if parent in shown else sources.get(parent, []) for parent in parents)
        sources[node] = list(dict.fromkeys(name for names in nearest for name in names))
    return [Edge(source, node) for node in shown for source in sources[node]]


@styled()
def _diagram(
    texts: dict[str, str], edges: Sequence[Edge], target: str, levers: Collection[str], columns: int
) -> Figure:
    layout = lay_out(CausalGraph(tuple(texts), tuple(edges)), columns)
    figure = Chart((layout.width / 100, layout.height / 100))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, layout.width), ylim=(layout.height, 0))
    axes.set_axis_off()
    number = {name: f"n{index}" for index, name in enumerate(texts)}
    for edge in sorted(edges, key=lambda edge: edge.target == target):
        colour = INK if edge.target == target else "#93a1af"
        _draw_edge(
            axes, edge, layout.routes[edge], colour, f"mark-edge {number[edge.source]} {number[edge.target]}"
        )
    for name, (x, y) in layout.centres.items():
        fill, rim = (
            (INK, INK) if name == target else (ACCENT_TINT, ACCENT) if name in levers else ("white", FAINT)
        )
        corner = (x - NODE_WIDTH / 2, y - NODE_HEIGHT / 2)
        box = FancyBboxPatch(corner, NODE_WIDTH, NODE_HEIGHT, "round,pad=0,rounding_size=7", fc=fill, ec=rim)
        axes.add_artist(box).set_gid(f"mark-node {number[name]}")
        axes.text(
            x,
            y,
            texts[name],
            ha="center",
            va="center",
            size=_fitting_size(texts[name]),
            color="white" if name == target else INK,
        )
    return figure


def _fitting_size(text: str) -> float:
    """Lines of wide letters get a smaller font, so that they stay in their box."""
    font = FontProperties(size=_FONT)
    widest = max(
        text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")
    )
    return _FONT * min(1.0, (NODE_WIDTH - 8) * 0.72 / max(widest, 1))


def _draw_edge(axes: Axes, edge: Edge, route: Sequence[Point], colour: str, gid: str) -> None:
    """Tetrad's marks: an arrowhead, a circle or a bare end."""
    down = 1 if route[-1][1] > route[0][1] else -1
    ends = [(edge.mark[0], route[0], down), (edge.mark[-1], route[-1], -down)]
    first, last = ((x, y + away * _TIP) for _, (x, y), away in ends)
    points, codes = [route[0], first], [Path.MOVETO, Path.LINETO]
    for (x0, y0), (x1, y1) in pairwise([first, *route[1:-1], last]):
        points += [(x0, (y0 + y1) / 2), (x1, (y0 + y1) / 2), (x1, y1)]
        codes += [Path.CURVE4] * 3
    path = Path([*points, route[-1]], [*codes, Path.LINETO])
    dashes = "-" if edge.stability >= _STABLE else "--"
    axes.add_artist(PathPatch(path, fill=False, ec=colour, linewidth=0.9, linestyle=dashes, gid=gid))
    for mark, (x, y), away in ends:
        if mark in "<>":
            corners = [(x, y), (x - 3.2, y + away * _TIP), (x + 3.2, y + away * _TIP)]
            axes.add_artist(Polygon(corners, color=colour, linewidth=0, gid=gid))
        elif mark == "o":
            axes.add_artist(Circle((x, y + away * _TIP / 2), _TIP / 2, fc="white", ec=MUTED, gid=gid))
