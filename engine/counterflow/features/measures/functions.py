"""The user's own features: Python functions of a situation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.situations import Measured, Situations
from counterflow.features.table import Nature
from counterflow.profile.events import ACTIVITY
from counterflow.values import Kind

FUNCTION = Measure("", Takes.NOTHING, "function", Kind.NUMBER, Nature.DERIVED, "{0}", costly=True)


@dataclass(frozen=True, eq=False)
class Situation:
    """What a function is given. It holds nothing that happened after the target."""

    case: str
    _situations: Situations
    _index: int

    @cached_property
    def attributes(self) -> Mapping[str, object]:
        """The case's attributes."""
        frame, case = self._situations.process.log.case_attributes, self._situations.case[self._index]
        return {name: frame[name].iloc[case] for name in frame.columns}

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row per activity instance: `concept:name`, `start_timestamp`, `time:timestamp`, attributes."""
        log, rows = self._situations.process.log, self._situations.rows(self._index)
        events = log.attributes.take(rows).reset_index(drop=True)
        events[ACTIVITY] = [log.activities[code] for code in log.activity[rows]]
        events["start_timestamp"] = pd.to_datetime(log.start[rows], unit="us", utc=True)
        events["time:timestamp"] = pd.to_datetime(log.end[rows], unit="us", utc=True)
        return events


def apply(situations: Situations, name: str) -> Measured:
    function, results = situations.process.settings.functions[name], []
    for index, case in enumerate(situations.process.log.case_ids[situations.case]):
        progress.report(f"Computing {name}", index, len(situations))
        try:
            result = function(Situation(case, situations, index))
        except Exception as error:
            raise InputError(f"The function '{name}' failed on the case {case}: {error!r}.") from error
        if not pd.api.types.is_scalar(result):
            raise InputError(f"The function '{name}' returned a {type(result).__name__}. Return one value.")
        results.append(result)
    codes, scale = encode(pd.Series(pd.array(results)))
    return replace(situations.at_end(codes), scale=scale)
