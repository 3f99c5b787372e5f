"""The columnar event log that every reader returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from counterflow.values import Bools, Ints

MICROSECONDS = 1_000_000
RESOURCE, ROLE, GROUP = "org:resource", "org:role", "org:group"


@dataclass(frozen=True, eq=False)
class EventLog:
    """One row per activity instance, grouped by case and ordered by completion within it.

    Attribute columns are float64 (NaN where missing), nullable boolean, categorical text or
    `datetime64[us, UTC]`. Resource, role and group have their XES names, whatever the file called them.
    """

    name: str  # for messages
    case_ids: NDArray[np.object_]  # unique text
    offsets: Ints  # case i holds rows offsets[i]:offsets[i + 1], which may be none
    first: Ints  # the time of each case's first event, be it part of an instance or not; 0 without events
    last: Ints
    activities: tuple[str, ...]  # one that was only ever scheduled has no row
    activity: NDArray[np.int32]  # index into `activities`
    start: Ints  # microseconds since 1970, UTC; equal to `end` where no start was recorded
    end: Ints
    has_starts: bool
    unfinished: Bools  # started and never ended, so its duration is unknown; `end` is its last event
    utc_offset: NDArray[np.int32]  # seconds to add to `start` for the time on the local clock
    attributes: pd.DataFrame  # a row per instance
    case_attributes: pd.DataFrame  # a row per case; names have no "case:" prefix
    events: int  # as the file counts them
    notes: tuple[str, ...] = ()

    @cached_property
    def case(self) -> Ints:
        """Each instance's case, as an index into `case_ids`."""
        return np.repeat(np.arange(len(self.case_ids)), np.diff(self.offsets))
