"""The verbs that make another study of one."""

from collections.abc import Callable
from typing import Any

from counterflow.goal import parse_ends
from counterflow.settings import Limit, Settings
from counterflow.study import Study
from counterflow_bridge import form
from counterflow_bridge.protocol import Message


def _set(study: Study, request: Message) -> Study:
    name = request.option("setting")
    value = request.texts("values") if "values" in request.tables else request.option("value")
    change: dict[str, Any] = {name: value or getattr(Settings(), name, value)}
    return study.replace(**change)


def _enter(study: Study, request: Message) -> Study:
    entries = dict(zip(request.texts("names"), request.texts("values"), strict=False))
    return study.replace(**form.entered(entries))


def _role(study: Study, request: Message) -> Study:
    feature = study.resolve(request.option("feature"))
    others = {name: role for name, role in study.settings.roles.items() if study.resolve(name) != feature}
    roles: dict[str, Any] = {**others, feature: request.option("role")}
    return study.replace(roles=roles)


def _fix(study: Study, request: Message) -> Study:
    feature = study.resolve(request.option("feature"))
    others = [name for name in study.settings.fixed if study.resolve(name) != feature]
    return study.replace(fixed=[*others, feature] if request.option("fixed") == "true" else others)


def _range(study: Study, request: Message) -> Study:
    """A value that does not fit is refused now, and not at the first explanation."""
    feature, low, high = (
        study.resolve(request.option("feature")),
        request.option("low"),
        request.option("high"),
    )
    if study.settings.target and (low or high):
        scale = study.inquiry.base.source.table([feature])[feature].feature.scale
        parse_ends(low or high, high or low, scale, feature)
    limits = {study.resolve(name): limit for name, limit in study.settings.limits.items()}
    limit = limits.pop(feature, Limit()).model_copy(update={"low": low or None, "high": high or None})
    return study.replace(limits=limits if limit == Limit() else {**limits, feature: limit})


def _edge(study: Study, request: Message) -> Study:
    edits = {"add": study.add_edge, "remove": study.remove_edge, "orient": study.orient_edge}
    return request.choice("edit", edits)(request.option("cause"), request.option("effect"))


REVISIONS: dict[str, Callable[[Study, Message], Study]] = {
    "set": _set,
    "enter": _enter,
    "role": _role,
    "fix": _fix,
    "range": _range,
    "edge": _edge,
}
