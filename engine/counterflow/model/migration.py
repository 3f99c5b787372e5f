"""Model files of format 1, rewritten as format 2."""

import re
from typing import Any

_OF_ONE_STEP = re.compile(r"count\((.+)\)|[^@()]+@(.+)|(?:total_)?(?:duration|waiting)\(([^,]+)\)", re.DOTALL)


def from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    """Format 1 tags its parts with class names. It has no profile, but its features name its activities."""
    matches = filter(None, map(_OF_ONE_STEP.fullmatch, model["scales"]["items"]))
    activities = sorted({next(filter(None, match.groups())) for match in matches})
    return {
        "type": "saved model",
        "model": _retagged(model),
        "profile": {"type": "profile", "activities": activities},
    }


def _retagged(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_retagged, value))
    if not isinstance(value, dict):
        return value
    if value["type"] == "dict":
        return value | {"items": {name: _retagged(item) for name, item in value["items"].items()}}
    tag = "ensemble" if value["type"] == "CausalModel" else value["type"].lower()
    return {name: _retagged(item) for name, item in value.items()} | {"type": tag}
