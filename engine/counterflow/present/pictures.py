"""The figures that a report holds, as SVG."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from counterflow.present.figures.bars import timeline_figure, why_figure
from counterflow.present.figures.canvas import as_svg
from counterflow.present.figures.graphs import flow_figure
from counterflow.present.figures.outcomes import curve_figure
from counterflow.present.graph import GraphView
from counterflow.present.overview import Overview
from counterflow.present.results import Result
from counterflow.present.sentences import title
from counterflow.present.table import TableView
from counterflow.questions.results import Curve, Status

_MOST_CURVES = 3
_MOST_FLOWS = 4


@dataclass(frozen=True)
class Picture:
    title: str
    svg: Markup
    key: str = ""  # how to read it


def of_case(result: Result) -> dict[str, list[Picture]]:
    context, narrator, answer = result.context, result.context.narrator, result.answer
    pictures: dict[str, list[Picture]] = {"timeline": _timeline(result), "charts": [], "flows": []}
    if result.explanations or answer.closest:
        key = "Green meets the goal. A bar is the likely range." if narrator.target.scale.numeric else ""
        pictures["charts"].append(_picture("Outcomes", result.plot(), key))
    if answer.attribution:
        key = "Red pushed the case away from the goal, green towards it."
        pictures["charts"].append(
            _picture("Why it went wrong", why_figure(narrator, answer.attribution), key)
        )
    for rank, each in enumerate([] if context.correlational else result.explanations[:_MOST_FLOWS], 1):
        flow = flow_figure(narrator, context.details.graph(), result.subject, each.outcome)
        pictures["flows"].append(_picture(f"Explanation {rank}", flow))
    pictures["curves"] = [
        _picture(title(curve.feature), curve_figure(narrator, curve)) for curve in _curves(result)
    ]
    return pictures


def of_log(overview: Overview) -> list[Picture]:
    context = overview.context
    key = "Green meets the goal." if context.narrator.target.scale.numeric else ""
    spread = _picture(f"All {context.noun}s", TableView(context, context.table).plot(), key)
    return [_picture("Levers", overview.plot()), spread] if overview.levers() else [spread]


def of_graph(graph: GraphView) -> Picture:
    key = (
        "Arrows run from cause to effect. Blue features are levers and the dark one is the target. "
        "A dashed edge is in fewer than 80% of the fits. Features without an edge are not drawn."
    )
    if graph.legend():
        key += " A circle or a bare end leaves the direction open; two heads mean a hidden common cause."
    return _picture("Causal graph", graph.plot(), key)


def _picture(heading: str, figure: Figure, key: str = "") -> Picture:
    return Picture(heading, as_svg(figure, heading), key)


def _timeline(result: Result) -> list[Picture]:
    context = result.context
    if not (steps := context.details.timeline(result.subject.row)):
        return []
    key = "Dark is the activity, and light the time since the one before it."
    deadline = (
        context.goal.high if context.target.name == "duration()" and context.goal.high < np.inf else None
    )
    return [_picture("What happened", timeline_figure(steps, deadline), key)]


def _curves(result: Result) -> list[Curve]:
    """The levers of the explanations come first."""
    if result.answer.status is Status.ALREADY_MET:
        return []
    used = [name for each in result.explanations for name in each.changes]
    curves = [curve for curve in result.context.details.curves(result.subject.row) if len(curve.values) > 1]
    curves.sort(key=lambda curve: [*used, curve.feature.name].index(curve.feature.name))
    return curves[: _MOST_CURVES * (1 if len(set(used)) <= _MOST_CURVES else 2)]
