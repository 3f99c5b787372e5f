"""Credit for what each lever adds: greedy maximum coverage of the missed cases (Nemhauser et al., 1978).

A set of levers saves a case with the chance of its likeliest explanation that needs no other lever.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.values import Floats

_MOST_BUNDLES = 12  # tried at each step beside the single levers


@dataclass(frozen=True, slots=True)
class Plan:
    """One explanation. Cases are numbered from 0."""

    case: int
    levers: frozenset[str]
    chance: float


@dataclass(frozen=True, eq=False)
class Credit:
    levers: tuple[str, ...]  # several if they help only together
    saved: Floats  # each case's chance with these and all before them


def credits(plans: Sequence[Plan], cases: int) -> list[Credit]:
    """In the order of what they add, lever for lever. Those that add nothing are left out."""
    sets = list(dict.fromkeys(plan.levers for plan in plans))
    places = {levers: place for place, levers in enumerate(sets)}
    of_plan = np.array([places[plan.levers] for plan in plans], dtype=np.int64)
    case = np.array([plan.case for plan in plans], dtype=np.int64)
    chance = np.array([plan.chance for plan in plans])
    taken, saved, found = frozenset[str](), np.zeros(cases), list[Credit]()

    def saved_with(bundle: frozenset[str]) -> Floats:
        allowed = taken | bundle
        usable = np.array([levers <= allowed for levers in sets])[of_plan]
        chances = saved.copy()
        np.maximum.at(chances, case[usable], chance[usable])
        return chances

    while (better := chance > saved[case]).any():
        of_plan, case, chance = of_plan[better], case[better], chance[better]
        promise: defaultdict[frozenset[str], float] = defaultdict(float)
        for levers, gain in zip(sets, np.bincount(of_plan, chance - saved[case], len(sets)), strict=True):
            if gain:
                promise[levers - taken] += gain / len(levers - taken)
        ranked = sorted(promise, key=lambda bundle: (-promise[bundle], sorted(bundle)))
        tried = {
            each: saved_with(each) for i, each in enumerate(ranked) if len(each) == 1 or i < _MOST_BUNDLES
        }
        best = max(tried, key=lambda bundle: float((tried[bundle] - saved).sum()) / len(bundle))
        taken, saved = taken | best, tried[best]
        found.append(Credit(tuple(sorted(best)), saved))
    return found
