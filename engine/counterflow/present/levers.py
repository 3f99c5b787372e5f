"""Every feature's role and its reason, and the lines of a study file that would change them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import tomli_w

from counterflow.features.table import Feature
from counterflow.present.blocks import Block, Code, Heading, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.view import Json, View
from counterflow.roles.assessment import Assessment, Role
from counterflow.values import Kind, parse_duration

_HEADINGS = {
    Role.DECISION: "Decisions",
    Role.PERSON: "People",
    Role.TIMING: "Waits",
    Role.FACT: "Facts: causes, but no levers",
    Role.HINDSIGHT: "Hindsight: no causes",
    Role.ID: "Ids: no causes",
}


@dataclass(frozen=True)
class Lever:
    name: str
    value: str  # as `what_if` reads it; empty if there is none
    levels: tuple[str, ...]  # all its values, unless it is a number
    shown: str  # the value as a sentence has it


@dataclass(frozen=True, repr=False, eq=False)
class Levers(View):
    """As a sequence, the levers that the model holds. `features` has the role of every feature."""

    context: Context
    roles: Mapping[str, Assessment]
    values: Mapping[str, float]  # of the levers in one case, if one was asked about

    def __len__(self) -> int:
        return len(self.context.levers)

    def __iter__(self) -> Iterator[Lever]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Lever:
        feature = self.context.levers[index]
        levels = ("false", "true") if feature.scale.kind is Kind.FLAG else feature.scale.levels
        code = self.values.get(feature.name, np.nan)
        return Lever(
            feature.name, _exact(feature, code), levels, "" if np.isnan(code) else feature.scale.format(code)
        )

    @property
    def features(self) -> list[Json]:
        """Each has a `name`, a `role`, whether it is a `lever`, whether that is `assumed`, and the `reason`."""
        return [
            {
                "name": name,
                "role": found.role.value,
                "lever": found.lever,
                "assumed": found.assumed,
                "reason": self._reason(name),
            }
            for name, found in self.roles.items()
        ]

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for role, heading in _HEADINGS.items():
            if names := [name for name, found in self.roles.items() if found.role is role]:
                blocks += [Heading(heading), self._table(names, role.is_lever)]
        if not (lines := self._study_lines()):
            return blocks or [Paragraph("There is no feature but the target.")]
        how = "Data cannot tell a finding from a decision. To change a role, give --role NAME=ROLE, or copy its line"
        return [*blocks, Heading("In a study file"), Paragraph(f"{how} without the #:"), Code(lines)]

    def to_dict(self) -> Json:
        return {
            "target": self.context.target.name,
            "features": self.features,
            "notes": list(self.context.notes),
        }

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.features, columns=["name", "role", "lever", "assumed", "reason"])

    def _reason(self, name: str) -> str:
        found, left_out = self.roles[name], self.context.left_out.get(name)
        reason = f"{found.reason}; no lever, as {found.refusal}" if found.refusal else found.reason
        return f"{reason}; left out, as {left_out}" if left_out and left_out not in reason else reason

    def _table(self, names: Sequence[str], may_be_levers: bool) -> Table:
        if not may_be_levers:
            return Table(["Feature", "Why"], [[name, self._reason(name)] for name in names])
        marks = {
            name: "assumed" if found.assumed else "yes" if found.lever else "no"
            for name, found in self.roles.items()
        }
        return Table(["Feature", "Lever", "Why"], [[name, marks[name], self._reason(name)] for name in names])

    def _study_lines(self) -> str:
        """For what the data cannot settle: assumed decisions, and the attributes that may be someone's to set."""
        changes = {name: Role.FACT for name, found in self.roles.items() if found.assumed}
        for name, found in self.roles.items():
            if (
                not found.role.is_lever
                and not found.stated
                and found.role is not Role.ID
                and not name.endswith(")")
            ):
                changes[name] = Role.DECISION if found.role is Role.FACT else Role.FACT
        lines = tomli_w.dumps({name: role.value for name, role in changes.items()}).splitlines()
        return "\n".join(["[roles]", *(f"# {line}" for line in lines)]) if lines else ""


def _exact(feature: Feature, code: float) -> str:
    scale = feature.scale
    if np.isnan(code):
        return ""
    if scale.kind is Kind.DURATION:
        text = scale.format(code).replace(",", "")
        return text if parse_duration(text) == code else f"{code:.3f}".rstrip("0").rstrip(".") + "s"
    return str(scale.plain(code)) if scale.numeric else scale.format(code)
