"""A report's part on the model. Equations and effects rate each person, so only `learn`'s report has them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from counterflow.present.blocks import Block, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.graph import GraphView
from counterflow.present.model import ModelView
from counterflow.present.sentences import title
from counterflow.questions.influences import main_part
from counterflow.questions.results import Outcome

_MOST_TRACED = 4  # levers whose path to the target the graph must show
_WAYS = {1: "raises", -1: "lowers", 0: "changes"}


@dataclass(frozen=True)
class ModelSection:
    graph: Markup
    key: str
    folded: dict[str, list[Block]]  # by heading
    unfolded: bool


def model_section(context: Context, advice: Sequence[Outcome] | None) -> ModelSection:
    """`advice` is what the page shows; None in a report on the model itself."""
    from counterflow.present.figures.canvas import as_svg

    graph = GraphView(context, context.details.graph())
    folded: dict[str, list[Block]] = {"The graph as a list": [_edges(graph)] if graph.edges else []}
    drawn = graph.graph
    if advice is not None:
        changed = Counter(change.feature.name for outcome in advice for change in outcome.changes)
        commonest = [name for name, _ in changed.most_common(_MOST_TRACED)]
        drawn = main_part(drawn, context.details.influences(), context.target.name, commonest)
    else:
        model = ModelView(context, graph)
        folded["Equations"] = model.equation_list()
        folded["Effects and checks"] = [Paragraph(model.headline), *model.findings()]
    key = "Arrows run from cause to effect. Each shows what its cause does while all else stays as it is."
    if drawn is not graph.graph:
        key += f" Drawn are the {len(drawn.nodes)} features that matter most here, without most weak links."
        key += " The list below has all."
    if any(outcome.timeline for outcome in advice or ()):
        key += " People and steps also act through queues and office hours, which only the timelines show."
    if graph.legend():
        key += " A circle or a bare end leaves the direction open; two heads mean a hidden common cause."
    return ModelSection(
        as_svg(GraphView(context, drawn).plot(), "Causal graph"),
        key,
        {name: part for name, part in folded.items() if part},
        advice is None,
    )


def _edges(graph: GraphView) -> Table:
    features, influences = graph.context.features, graph.context.details.influences()
    rows = []
    for edge in reversed(graph.edges):
        found = influences.get(edge)
        way, strength = (_WAYS[found.sign], found.strength.name.lower()) if found else ("goes with", "")
        cause, effect = title(features[edge.source]), title(features[edge.target])
        rows.append([cause, way, effect, strength, f"{edge.stability:.0%}"])
    return Table(["Cause", "", "Effect", "Strength", "Of the fits"], rows, numbers=[4])
