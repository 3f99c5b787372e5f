"""XES's classifiers: the attributes that together name an event's activity."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.errors import InputError
from counterflow.log.event_log import GROUP, RESOURCE, ROLE
from counterflow.log.sheet import Sheet
from counterflow.spelling import Spellings


def classifier_keys(sheet: Sheet, given: str) -> tuple[str, ...]:
    if not sheet.classifiers:
        raise InputError(
            f"{sheet.name} defines no classifiers. In place of --classifier, give --activity-column "
            "for each column that is part of an activity's name."
        )
    name = Spellings(sheet.classifiers).require(given, "classifier", sheet.name)
    return _keys(sheet.classifiers[name], sheet.columns)


def activity_classifiers(sheet: Sheet) -> dict[str, tuple[str, ...]]:
    """Those that the events have the keys of, and that say more than who did the work."""
    found = {name: _keys(keys, sheet.columns) for name, keys in sheet.classifiers.items()}
    return {
        name: keys
        for name, keys in found.items()
        if set(keys) <= set(sheet.columns) and not set(keys) <= {RESOURCE, ROLE, GROUP}
    }


def suggestions(
    classifiers: dict[str, tuple[str, ...]],
    in_use: Collection[str],
    activity: NDArray[np.int32],
    varying: Mapping[str, "pd.Series[Any]"],
) -> list[str]:
    """A note on each classifier that would tell more activities apart, going by the attributes that vary."""

    def splits(key: str) -> bool:
        return key in varying and bool((varying[key].groupby(activity).nunique() > 1).any())

    by_keys = {keys: name for name, keys in reversed(classifiers.items())}
    return [
        f"The activities are named by {' + '.join(in_use)}. The file also defines them as {' + '.join(keys)}: "
        f'for that, give --classifier "{name}".'
        for keys, name in by_keys.items()
        if any(map(splits, keys))
    ]


def _keys(listed: str, known: Collection[str]) -> tuple[str, ...]:
    """Spaces part the keys. The standard quotes a key that holds one, and many tools do not."""
    words = [quoted or plain for quoted, plain in re.findall(r"'([^']*)'|(\S+)", listed)]
    keys = []
    while words:
        size = next((size for size in range(len(words), 1, -1) if " ".join(words[:size]) in known), 1)
        keys.append(" ".join(words[:size]))
        del words[:size]
    return tuple(keys)
