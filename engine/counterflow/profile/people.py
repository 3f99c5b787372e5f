"""Attributes that name people or teams, beside the log's own resource, role and group."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from counterflow.log.event_log import EventLog
from counterflow.values import Ints

_STAFF_SHARE = 0.8  # of an attribute's values
_AGREEMENT = (
    0.1  # Cohen's kappa with who did the work; anonymised labels such as "Value 1" agree only by chance
)
_WORKER = re.compile(
    r"(?<![a-z])(employee|clerk|agent|officer|owner|responsible|assignee|handler|operator|performer|approver"
    r"|worker|workgroup|team|user)$",
    re.IGNORECASE,
)


def find_owners(log: EventLog, rows: Ints, organisation: Collection[str]) -> set[str]:
    """Judged at those instances. A case's `Employee` may be its claimant, so there the values must be staff."""
    texts = {name: log.attributes[name].take(rows) for name in log.attributes.select_dtypes("category")}
    called = {name for name in texts if _WORKER.search(str(name))}
    of_case = log.case_attributes.select_dtypes("category")
    texts |= {name: of_case[name].take(log.case[rows]) for name in of_case}
    workers = [texts.pop(name) for name in organisation if name in texts]
    staff = {value for column in workers for value in column.cat.categories}
    for name, column in texts.items():
        are_staff = column.isin(staff).sum() > _STAFF_SHARE * column.count()
        if are_staff and (_WORKER.search(str(name)) or any(_agree(column, each) for each in workers)):
            called.add(name)
    return set(map(str, called))


def _agree(first: pd.Series, second: pd.Series) -> bool:
    mine, theirs = (
        first.cat.codes.to_numpy(),
        second.cat.set_categories(first.cat.categories).cat.codes.to_numpy(),
    )
    both = first.notna().to_numpy() & second.notna().to_numpy()
    size, count = len(first.cat.categories) + 1, max(int(both.sum()), 1)
    shares = [np.bincount(codes[both] + 1, minlength=size)[1:] / count for codes in (mine, theirs)]
    by_chance = float(shares[0] @ shares[1])
    return bool(np.sum((mine == theirs) & both) / count - by_chance > _AGREEMENT * (1 - by_chance))
