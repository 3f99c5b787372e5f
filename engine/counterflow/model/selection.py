"""From the features on offer to the table that a study learns from, with a reason for each that is left out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from counterflow.errors import InputError
from counterflow.features.own_clocks import costly, is_timed, on_own_clocks, placing
from counterflow.features.process import Process
from counterflow.features.source import FeatureSource
from counterflow.features.table import Nature, SituationTable
from counterflow.features.target import Target
from counterflow.model.discovery.assumptions import Assumptions, assumptions
from counterflow.model.learning import require_situations
from counterflow.model.mechanisms.composite import LaidOut
from counterflow.model.saved import SavedModel
from counterflow.model.screening import WORKABLE, WORKABLE_TABLE, trimmed, unusable
from counterflow.roles.assess import assess, overruled, stated_roles
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.choices import Choice, find_choices
from counterflow.roles.endings import accrues, ending_markers
from counterflow.roles.identifiers import as_code, is_code
from counterflow.roles.redundancy import ties
from counterflow.settings import Settings

TRIMMED = "it was not among the strongest drivers of the target"
UNNAMED = "it was not among the features that were named"
EDGES = ("equations", "knowledge", "graph", "required", "forbidden", "tiers")


@dataclass(frozen=True)
class Kept:
    names: Sequence[str]
    shown: Sequence[str]  # the others are there only to keep explanations possible
    left_out: dict[str, str]  # each with its reason


class Selection:
    """It reads only the fitting settings, and works each thing out on first use."""

    def __init__(self, source: FeatureSource, saved: SavedModel | None, settings: Settings) -> None:
        for name in EDGES if saved else ():
            if getattr(settings, name):
                raise InputError(
                    f"A model file is used as it is, so its edges cannot change and '{name}' cannot apply. "
                    "Change them in the study that learns the model, and save it again."
                )
        if saved and source.process and _is_another_process(saved.profile.activities, source.process):
            raise InputError(
                f"{source.process.log.name} has none of the model's activities, such as "
                f"'{saved.profile.activities[0]}'. Is it the right log, and the right activity column?"
            )
        self.source, self.settings, self.saved = source, settings, saved

    @cached_property
    def target(self) -> str:
        target = self.source.table(()).target
        if self.saved and target != self.saved.model.target:
            raise InputError(
                f"The model file explains '{self.saved.model.target}', not '{target}'. Learn another."
            )
        return target

    @cached_property
    def assumptions(self) -> Assumptions:
        return assumptions(self.settings, self.source.resolve)

    @cached_property
    def offered(self) -> list[str]:
        """The candidate causes. A model file, or a whole set of equations or a graph, leaves none to look for."""
        if self.saved:
            return [name for name in self.saved.model.scales if name != self.target]
        defaults = () if self.assumptions.cover(self.target) else self.source.default_names()
        return list(dict.fromkeys([*defaults, *self._named]))

    def table(self, names: Iterable[str]) -> SituationTable:
        """Those features as the model takes them."""
        table = self.source.table(names)
        if self.saved:
            return self.saved.aligned(table)
        given = {self.target, *self.assumptions.equations}
        given.update(
            parent for equation in self.assumptions.equations.values() for parent in equation.parents
        )
        return table.with_columns(
            as_code(column) if name not in given and is_code(column, table) else column
            for name, column in table.columns.items()
        )

    @cached_property
    def timed(self) -> Target | None:
        """The target, if a replay measures it on a timeline. Times that the user's equations give have no clock."""
        target = self.source.target
        if target is None or not is_timed(target) or self.assumptions.cover(self.target):
            return None
        if self.saved:
            return target if isinstance(self.saved.model.mechanisms[self.target], LaidOut) else None
        given = (name for each in self.assumptions.equations.values() for name in each.parents)
        columns = self.source.table([*self.assumptions.equations, *given]).columns
        named = (
            column.feature
            for name, column in columns.items()
            if name != self.target or name in self.assumptions.equations
        )
        return None if any(feature.nature is Nature.TIME for feature in named) else target

    def as_learned(self, table: SituationTable) -> SituationTable:
        """For a time target, with each wait and each piece of work on its own clock."""
        return on_own_clocks(table, self.timed) if self.timed else table

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        if self.saved and self.saved.roles:
            return self.saved.choices
        return find_choices(self.source.table(self.offered), self.source.process)

    @cached_property
    def proposed(self) -> dict[str, Assessment]:
        """The roles of the offered features as the data shows them, or as the model file holds them."""
        if self.saved and self.saved.roles:
            return self.saved.roles
        return assess(self.source.table(self.offered), self.source.process, self.choices)

    @cached_property
    def stated(self) -> dict[str, Role]:
        features = [column.feature for column in self.source.table(self.offered).columns.values()]
        stated = (
            stated_roles(self.settings.roles, features, self.source.resolve) if self.settings.roles else {}
        )
        for name, role in stated.items():
            if name == self.target:
                raise InputError(f"'{name}' is the target, so it has no role. Drop --role for it.")
            if self.saved and name in self.saved.model.scales and not role.is_cause:
                raise InputError(
                    f"The model file takes '{name}' for a possible cause, so it cannot be {role} here. "
                    "Give that role in the study that learns the model."
                )
        return stated

    def roles(self, others: Collection[str] = ()) -> dict[str, Assessment]:
        """Of the offered features and those `others`, with the user's word."""
        further = [
            name for name in (*others, *self.stated) if name not in self.proposed and name != self.target
        ]
        found = self.proposed | (
            assess(self.source.table(further), self.source.process, ()) if further else {}
        )
        return found | {
            name: overruled(found[name], role, "the study says so") for name, role in self.stated.items()
        }

    @cached_property
    def target_accrues(self) -> bool:
        if self.saved and self.saved.accrues is not None:
            return self.saved.accrues
        return accrues(self.source.table([]), self.source.process)

    @cached_property
    def kept(self) -> Kept:
        if self.saved:
            return Kept(self.offered, self._named if self.settings.features else self.offered, {})
        roles, table = self.roles(), self.source.table(self.offered)
        require_situations(table)
        reasons = unusable(table) | {
            name: found.reason for name, found in roles.items() if not found.role.is_cause
        }
        usable = table.select(name for name in table.columns if name not in reasons or name in self._named)
        markers = ending_markers(usable) if self.target_accrues else []
        stretches = costly(usable) if self.timed and self.timed.term.measure.elapsed else []
        lines = placing(usable, [*stretches, self.target], self.timed) if self.timed else []
        markers += [*stretches, *(name for name in lines if not usable[name].feature.ending)]
        if self.assumptions.cover(self.target):
            names, shown, otherwise = self._named, self._named, UNNAMED
        elif self.settings.features:
            names, shown, otherwise = self.completed([*self._named, *markers]), self._named, UNNAMED
        else:
            workable = WORKABLE_TABLE if self.settings.table else WORKABLE
            strongest = trimmed(
                self.as_learned(self.table(usable.columns)),
                [*self._named, *markers],
                self.settings.seed,
                workable,
            )
            names = shown = self._with_alternatives(strongest)
            otherwise = TRIMMED
        self.source.keep_only([*names, self.target])
        return Kept(names, shown, {name: reasons.get(name, otherwise) for name in roles if name not in names})

    def completed(self, names: Sequence[str]) -> list[str]:
        """With what a change to them needs: whether their step happened, the rest of a tie, and of a choice."""
        if self.assumptions.cover(self.target):
            return list(names)
        gates = [column.feature.gate for column in self.source.table(names).columns.values()]
        counts = self.source.table(gate for gate in gates if gate and gate != self.target).columns
        skipped = [
            name for name, column in counts.items() if (column.values == 0).any() and name != self.target
        ]
        return self._with_alternatives([*names, *skipped, *self._tied_to(names)])

    def _with_alternatives(self, names: Sequence[str]) -> list[str]:
        choices = (choice for choice in self.choices if not {*choice.alternatives}.isdisjoint(names))
        return list(dict.fromkeys([*names, *(name for choice in choices for name in choice.alternatives)]))

    def _tied_to(self, names: Sequence[str]) -> list[str]:
        if self.source.process is None or len(names) < 2:
            return []
        return [name for tie in ties(self.source.table([*self.offered, *names]), names) for name in tie.names]

    @cached_property
    def _named(self) -> list[str]:
        """The features that the fitting settings ask for."""
        given = map(self.source.resolve, (*self.settings.features, *self.settings.sensitive))
        return [name for name in dict.fromkeys([*given, *self.assumptions.names]) if name != self.target]


def _is_another_process(activities: Sequence[str], process: Process) -> bool:
    return bool(activities) and process.by_activity.keys().isdisjoint(activities)
