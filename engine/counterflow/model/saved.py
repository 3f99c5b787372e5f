"""What a model file holds, and how it is brought to bear on another log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Column, Feature, SituationTable
from counterflow.log.event_log import EventLog
from counterflow.model.causal_model import CausalModel
from counterflow.model.levels import recognised
from counterflow.profile.process_profile import ProcessProfile
from counterflow.roles.assessment import Assessment
from counterflow.roles.choices import Choice
from counterflow.roles.identifiers import as_code


@dataclass(frozen=True, eq=False)
class SavedModel:
    """What a file of format 1 lacks is empty here, and is read from the log at hand."""

    model: CausalModel
    profile: ProcessProfile
    features: dict[str, Feature] = field(default_factory=dict)  # their scales are the model's
    roles: dict[str, Assessment] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    copies: dict[str, str] = field(default_factory=dict)
    accrues: bool | None = None

    def aligned(self, table: SituationTable) -> SituationTable:
        """The table with its levels numbered as in the model. Those that the model does not know come last."""
        return replace(table, columns={name: self._aligned(column) for name, column in table.columns.items()})

    def completed(self, log: EventLog) -> EventLog:
        """With an empty column for each attribute that the log lacks because it lacks the step that records it."""
        absent = [f"@{step}" for step in self.profile.activities if step not in log.activities]
        needed = {name.removesuffix(at) for name in self.model.scales for at in absent if name.endswith(at)}
        missing = sorted(needed - {*log.attributes, *log.case_attributes})
        return (
            replace(log, attributes=log.attributes.assign(**dict.fromkeys(missing, np.nan)))
            if missing
            else log
        )

    def known_levels(self) -> Mapping[str, int]:
        """How many levels the model knows, of each category that bears on the target."""
        scales = self.model.scales.items()
        return {name: len(scale.levels) for name, scale in scales if scale.levels and self.model.paths(name)}

    def _aligned(self, column: Column) -> Column:
        name = column.feature.name
        if (stored := self.model.scales.get(name)) is None:
            return column
        if stored.coded and column.feature.scale.numeric:
            column = as_code(column)
        scale = column.feature.scale
        if column.observed.any() and (bool(stored.levels), stored.numeric) != (
            bool(scale.levels),
            scale.numeric,
        ):
            raise InputError(
                f"'{name}' is of the kind {scale.kind} here, but {stored.kind} in the model. "
                "Learn the model again from this log."
            )
        levels = dict.fromkeys((*recognised(name, stored.levels, scale.levels), *scale.levels))
        place = {level: i for i, level in enumerate(levels)}
        codes = np.array([*(place[level] for level in scale.levels), np.nan])
        values = codes[np.nan_to_num(column.values, nan=-1).astype(int)] if scale.levels else column.values
        feature = self.features.get(name, column.feature)
        joint = replace(stored, levels=tuple(levels))
        return replace(column, feature=replace(feature, scale=joint), values=values)
