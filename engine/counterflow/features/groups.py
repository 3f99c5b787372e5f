"""The user's named groups of events."""

import re

import numpy as np

from counterflow.errors import InputError
from counterflow.features.coding import encode
from counterflow.goal import parse_goal
from counterflow.log.event_log import RESOURCE
from counterflow.profile.events import ACTIVITY, Events
from counterflow.settings import Group
from counterflow.values import DAY, Bools, Ints, Kind, Scale

_HOUR = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?\s*"
_HOURS = re.compile(rf"{_HOUR}(?:\.\.|-){_HOUR}")


def members(events: Events, name: str, group: Group) -> Ints:
    """The rows that meet every condition of the group."""
    if name in events.by_activity:
        raise InputError(f"The group '{name}' has the name of an activity. Give it another.")
    rows = np.arange(len(events.log.end))
    kept = np.ones(len(rows), dtype=bool)
    try:
        for attribute, values in (
            (ACTIVITY, group.activities),
            (RESOURCE, group.resources),
            *group.attributes.items(),
        ):
            if values:
                kept &= _having(events, rows, attribute, values)
        if group.hours:
            kept &= _during(events, rows, group.hours)
        if group.duration:
            kept &= parse_goal(group.duration, Scale(Kind.DURATION), "duration").met(events.durations(rows))
    except InputError as error:
        raise InputError(f"In the group '{name}': {error}") from error
    if not kept.any():
        raise InputError(f"No event of {events.log.name} is in the group '{name}'. Loosen its conditions.")
    return rows[kept]


def _having(events: Events, rows: Ints, attribute: str, values: tuple[str, ...]) -> Bools:
    """A value of a number or date may be a condition too, such as `> 100`."""
    attribute = events.attributes.require(attribute, "attribute", events.log.name)
    codes, scale = encode(events.attribute(attribute, rows))
    conditions = [value for value in values if scale.numeric and re.search(r"[<>=]|\.\.", value)]
    met = np.isin(codes, [scale.parse(value, attribute) for value in values if value not in conditions])
    for condition in conditions:
        met |= parse_goal(condition, scale, attribute).met(codes)
    return met


def _during(events: Events, rows: Ints, hours: str) -> Bools:
    match = _HOURS.fullmatch(hours)
    if not match:
        raise InputError(f"Cannot read the hours '{hours}'. Write them like '9..17' or '22:00..06:00'.")
    opens, closes = (3600 * int(match[i]) + 60 * int(match[i + 1] or 0) for i in (1, 3))
    return (events.clock(rows) - opens) % DAY < ((closes - opens) % DAY or DAY)
