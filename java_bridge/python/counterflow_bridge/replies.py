"""The engine's views, copied into the tables that the Java API reads."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from counterflow.present.evidence import evidence_words
from counterflow.present.graph import GraphView
from counterflow.present.inspection import Inspection
from counterflow.present.layout import NODE_HEIGHT, NODE_WIDTH
from counterflow.present.levers import Lever, Levers
from counterflow.present.missed import Missed
from counterflow.present.phrases import chance
from counterflow.present.recommendations import Recommendations
from counterflow.present.results import Counterfactual, OfSituation, Result
from counterflow.present.table import TableView
from counterflow.questions.rerouting import as_levers
from counterflow.questions.results import Status
from counterflow.settings import Limit
from counterflow.study import Study
from counterflow_bridge.documents import document
from counterflow_bridge.form import Field
from counterflow_bridge.protocol import Message
from counterflow_bridge.timelines import timelines
from counterflow_bridge.wording import without_flags

_STATES = {
    Status.REACHED: "can be saved",
    Status.BEST_EFFORT: "best effort",
    Status.NOT_FOUND: "nothing found",
    Status.ALREADY_MET: "met the goal",
}
Row = Mapping[str, object]


def _reply(options: Mapping[str, str] = {}, **tables: Iterable[Row]) -> Message:
    """A row's `of` is the index of the row of another table that it belongs to."""
    return Message("done", options, {name: pd.DataFrame(list(rows)) for name, rows in tables.items()})


def listing(headline: str, items: Iterable[Row], notes: Iterable[str] = ()) -> Message:
    return _reply(
        {"headline": headline}, items=items, notes=({"text": without_flags(note)} for note in notes)
    )


def _listed(groups: Iterable[Iterable[str]]) -> list[Row]:
    return [{"of": at, "text": text} for at, texts in enumerate(groups) for text in texts]


def settings(fields: Iterable[Field]) -> Message:
    rows = list(map(asdict, fields))
    items, choices = (_listed([row.pop(key) for row in rows]) for key in ("items", "choices"))
    return _reply(settings=rows, items=items, choices=choices)


def offers(log: Inspection) -> Message:
    rows = ({"name": offer.name, "kind": offer.kind, "example": offer.example} for offer in log.features)
    return listing(log.headline, rows, log.notes)


def features(view: TableView, levers: Iterable[Lever], notes: Iterable[str]) -> Message:
    actionable, table = {lever.name for lever in levers}, view.table
    rows = (
        {"name": name, "kind": column.feature.scale.kind.value, "actionable": name in actionable}
        for name, column in table.columns.items()
        if name != table.target
    )
    return listing(str(view.blocks()[0]), rows, notes)


def recommendations(ranked: Recommendations) -> Message:
    rows = ({"name": it.feature, "score": it.score, "recommended": it.recommended} for it in ranked)
    return _reply(items=rows)


def situations(missed: Missed, known: Mapping[int, Result], notes: Iterable[str]) -> Message:
    """`known` has the answers so far, by row."""
    return listing(missed.headline, (_situation(known.get(each.subject.row, each)) for each in missed), notes)


def roles(study: Study) -> Message:
    """The levers first."""
    fixed = set(map(study.resolve, study.settings.fixed))
    limits = {study.resolve(name): limit for name, limit in study.settings.limits.items()}
    rows = []
    for found in sorted(study.levers().features, key=lambda found: not found["lever"]):
        limit = limits.get(found["name"], Limit())
        entered = {"fixed": found["name"] in fixed, "low": limit.low, "high": limit.high}
        rows.append({**found, "reason": without_flags(found["reason"]), **entered})
    levers = sum(found["lever"] for found in rows)
    return listing(f"{levers} of {len(rows)} features are levers.", rows, study.notes)


def levers(found: Levers) -> Message:
    return _reply(
        items=({"name": lever.name, "value": lever.value, "shown": lever.shown} for lever in found),
        levels=_listed(lever.levels for lever in found),
    )


def graph(view: GraphView) -> Message:
    layout, edges = view.layout(), view.edges
    size = {"width": NODE_WIDTH, "height": NODE_HEIGHT}
    return _reply(
        nodes=(
            {
                "name": name,
                "target": name == view.context.target.name,
                "x": x - NODE_WIDTH / 2,
                "y": y - NODE_HEIGHT / 2,
                **size,
            }
            for name, (x, y) in layout.centres.items()
        ),
        edges=view.to_dict()["edges"],
        routes=({"of": at, "x": x, "y": y} for at, edge in enumerate(edges) for x, y in layout.routes[edge]),
    )


def answers(results: Sequence[Result]) -> Message:
    """A single answer also comes as a document, and with its timelines."""
    tables = {
        "answers": list(map(_answer, results)),
        **_outcomes([result.explanations for result in results]),
    }
    if len(results) != 1:
        return _reply({}, **tables)
    told = document(results[0].blocks())
    drawn = timelines(results[0], results[0].explanations)
    return Message("done", told.options, {**told.tables, **_reply({}, **tables, **drawn).tables})


def what_ifs(results: Sequence[Counterfactual]) -> Message:
    drawn = timelines(results[0], results) if len(results) == 1 else {}
    return _reply({}, **_outcomes([results]), **drawn)


def _situation(each: OfSituation) -> Row:
    state = "running" if each.subject.running else "missed"
    return {
        "case": each.case,
        "situation": each.situation,
        "observed": each.observed_text,
        "value": _number(each, each.subject.observed),
        "state": _STATES[each.answer.status] if isinstance(each, Result) else state,
    }


def _answer(result: Result) -> Row:
    goal = result.context.goal
    bounds = {} if goal.values else {"goal_low": goal.low, "goal_high": goal.high}
    return {**_situation(result), "status": result.status, "text": without_flags(str(result)), **bounds}


def _outcomes(groups: Sequence[Sequence[Counterfactual]]) -> dict[str, list[Row]]:
    owned = [(owner, each) for owner, group in enumerate(groups) for each in group]
    return {
        "outcomes": [{"of": owner, **_outcome(each)} for owner, each in owned],
        "examples": _listed(each.outcome.evidence.examples for _, each in owned),
        "changes": [
            {"of": at, "name": name, "to": str(move["to"])}
            for at, (_, each) in enumerate(owned)
            for name, move in each.changes.items()
        ],
    }


def _outcome(each: Counterfactual) -> Row:
    outcome = each.outcome
    return {
        "text": without_flags(each.text),
        "caption": each.caption,
        "evidence": " ".join(evidence_words(outcome.evidence, as_levers(outcome.changes))),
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
