"""The engine's views, copied into the tables that the Java API reads."""

import math
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from counterflow.present.blocks import Paragraph, as_text
from counterflow.present.graph import GraphView
from counterflow.present.inspection import Inspection
from counterflow.present.layout import NODE_HEIGHT, NODE_WIDTH
from counterflow.present.levers import Lever, Levers
from counterflow.present.missed import Missed
from counterflow.present.model import ModelView
from counterflow.present.phrases import chance
from counterflow.present.recommendations import Recommendations
from counterflow.present.results import Counterfactual, OfSituation, Result
from counterflow.present.table import TableView
from counterflow_bridge.protocol import Message

Row = Mapping[str, object]


def _reply(options: Mapping[str, str] = {}, **tables: Iterable[Row]) -> Message:
    """A row's `of` is the index of the row of another table that it belongs to."""
    return Message("done", options, {name: pd.DataFrame(list(rows)) for name, rows in tables.items()})


def _listing(headline: str, items: Iterable[Row], notes: Iterable[str]) -> Message:
    return _reply({"headline": headline}, items=items, notes=({"text": note} for note in notes))


def offers(log: Inspection) -> Message:
    rows = ({"name": offer.name, "kind": offer.kind, "example": offer.example} for offer in log.features)
    return _listing(log.headline, rows, log.notes)


def features(view: TableView, levers: Iterable[Lever], notes: Iterable[str]) -> Message:
    actionable, table = {lever.name for lever in levers}, view.table
    rows = (
        {"name": name, "kind": column.feature.scale.kind.value, "actionable": name in actionable}
        for name, column in table.columns.items()
        if name != table.target
    )
    return _listing(str(view.blocks()[0]), rows, notes)


def recommendations(ranked: Recommendations) -> Message:
    rows = ({"name": it.feature, "score": it.score, "recommended": it.recommended} for it in ranked)
    return _reply(items=rows)


def situations(missed: Missed, notes: Iterable[str]) -> Message:
    return _listing(missed.headline, map(_situation, missed), notes)


def levers(found: Levers) -> Message:
    return _reply(
        items=({"name": lever.name, "value": lever.value} for lever in found),
        levels=({"of": at, "text": level} for at, lever in enumerate(found) for level in lever.levels),
    )


def model(view: ModelView) -> Message:
    return _reply({"text": as_text([Paragraph(view.headline), *view.equation_list(), *view.findings()])})


def graph(view: GraphView) -> Message:
    layout, edges = view.layout(), view.edges
    size = {"width": NODE_WIDTH, "height": NODE_HEIGHT}
    return _reply(
        nodes=(
            {"name": name, "x": x - NODE_WIDTH / 2, "y": y - NODE_HEIGHT / 2, **size}
            for name, (x, y) in layout.centres.items()
        ),
        edges=view.to_dict()["edges"],
        routes=({"of": at, "x": x, "y": y} for at, edge in enumerate(edges) for x, y in layout.routes[edge]),
    )


def answers(results: Sequence[Result]) -> Message:
    return _reply({}, answers=map(_answer, results), **_outcomes([result.explanations for result in results]))


def what_ifs(results: Iterable[Counterfactual]) -> Message:
    return _reply({}, **_outcomes([list(results)]))


def _situation(each: OfSituation) -> Row:
    value = _number(each, each.subject.observed)
    return {"case": each.case, "situation": each.situation, "observed": each.observed_text, "value": value}


def _answer(result: Result) -> Row:
    goal = result.context.goal
    bounds = {} if goal.values else {"goal_low": goal.low, "goal_high": goal.high}
    return {**_situation(result), "status": result.status, "text": str(result), **bounds}


def _outcomes(groups: Sequence[Sequence[Counterfactual]]) -> dict[str, list[Row]]:
    owned = [(owner, each) for owner, group in enumerate(groups) for each in group]
    return {
        "outcomes": [{"of": owner, **_outcome(each)} for owner, each in owned],
        "changes": [
            {"of": at, "name": name, "to": str(move["to"])}
            for at, (_, each) in enumerate(owned)
            for name, move in each.changes.items()
        ],
    }


def _outcome(each: Counterfactual) -> Row:
    outcome = each.outcome
    return {
        "text": each.text,
        "predicted": each.predicted_text,
        "value": _number(each, outcome.predicted),
        "low": _number(each, outcome.interval[0]),
        "high": _number(each, outcome.interval[1]),
        "probability": each.probability,
        "chance": None if outcome.probability is None else chance(outcome.probability),
        "supported": each.supported,
    }


def _number(each: OfSituation, code: float) -> float:
    """The code of a category means nothing outside the engine."""
    return code if each.context.narrator.target.scale.numeric else math.nan
