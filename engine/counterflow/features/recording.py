"""Where each attribute is recorded."""

from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.features.process import Process
from counterflow.log.event_log import RESOURCE
from counterflow.profile.events import ACTIVITY, ORGANISATION

BOOKKEEPING = (ACTIVITY, "lifecycle:transition", "concept:instance")


class Recording:
    def __init__(self, process: Process) -> None:
        self._process = process

    @cached_property
    def places(self) -> dict[str, dict[str, int]]:
        """For each event attribute, how often each activity records it."""
        log = self._process.log
        counts = {
            name: np.bincount(log.activity[log.attributes[name].notna()])
            for name in sorted(log.attributes.columns)
        }
        return {
            name: dict(sorted((log.activities[code], int(found[code])) for code in np.flatnonzero(found)))
            for name, found in counts.items()
        }

    def label(self, name: str, step: str) -> str:
        if name in ORGANISATION:
            return f"{ORGANISATION[name]} at {step}"
        return name if list(self.places.get(name, ())) == [step] else f"{name} at {step}"

    def restates_resource(self, name: str) -> bool:
        process = self._process
        if name in ORGANISATION or name not in self._process.owners or RESOURCE not in self.places:
            return False
        rows = process.rows_of(process.sample)
        mine, resources = (process.attribute(one, rows).astype(str) for one in (name, RESOURCE))
        return mine.equals(resources)

    def fresh(self, name: str) -> set[str]:
        """The activities at which an attribute does more than repeat its previous value in the case."""
        process, log = self._process, self._process.log
        rows = process.rows_of(process.sample)
        codes = pd.factorize(process.attribute(name, rows))[0]
        rows, codes = rows[codes >= 0], codes[codes >= 0]
        repeats = (np.diff(codes, prepend=-1) == 0) & (np.diff(log.case[rows], prepend=-1) == 0)
        seen = np.bincount(log.activity[rows])
        copies = np.flatnonzero(np.bincount(log.activity[rows], repeats) > 0.99 * seen)
        return set(self.places[name]) - {log.activities[code] for code in copies}
