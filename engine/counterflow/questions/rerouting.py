"""A change of route as the one change that it is."""

import math
from collections.abc import Sequence
from dataclasses import replace

from counterflow.questions.results import Change
from counterflow.questions.together import NONE


def as_levers(changes: Sequence[Change]) -> list[Change]:
    """The changes with the alternatives of a choice as one."""
    found: dict[str, Change] = {}
    for change in changes:
        if not (choice := change.choice):
            found[change.feature.name] = change
            continue
        none = float(choice.scale.levels.index(NONE)) if NONE in choice.scale.levels else math.nan
        way = float(choice.scale.levels.index(change.feature.attribute or str(change.feature.activity)))
        so_far = found.get(choice.name, Change(choice, none, none))
        found[choice.name] = replace(so_far, after=way) if change.after > 0 else replace(so_far, before=way)
    return list(found.values())
