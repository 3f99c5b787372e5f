"""Choosing cases by clauses such as `LoanGoal == Car` or `duration() > 5d`."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Column
from counterflow.goal import parse_goal
from counterflow.values import Bools

_SIGN = re.compile(r"[<>=!]=|[<>=≤≥]|(?<=\s)(?:not\s+)?in\s", re.IGNORECASE)
_MAX_SIGNS = 10


def chosen(
    clauses: Sequence[str], size: int, resolve: Callable[[str], str], column: Callable[[str], Column]
) -> Bools:
    """The rows that meet every clause."""
    kept = np.ones(size, dtype=bool)
    for clause in clauses:
        name, condition = _split(clause, resolve)
        found = column(name)
        scale = found.feature.scale
        if scale.numeric:
            condition = re.sub(r"(?i)^in\s+(?=.*\.\.)", "", condition)
        kept &= parse_goal(condition, scale, name).met(found.values)
        if not kept.any():
            raise InputError(f"No case is left after --where '{clause}'. Loosen it.")
    return kept


def _split(clause: str, resolve: Callable[[str], str]) -> tuple[str, str]:
    """Names and values can hold signs too, so the sign is the first that follows a known name."""
    problem = InputError(
        f"Cannot read --where '{clause}'. Write it like 'LoanGoal == Car' or 'duration() > 5d'."
    )
    for sign in islice(_SIGN.finditer(clause), _MAX_SIGNS):
        try:
            return resolve(clause[: sign.start()]), clause[sign.start() :]
        except InputError as error:
            problem = error
    raise problem
