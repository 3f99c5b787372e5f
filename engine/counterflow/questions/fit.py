"""A model with the table that it was fitted to. Questions read it, and never change it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from counterflow.errors import InputError
from counterflow.features.own_clocks import placing
from counterflow.features.source import FeatureSource
from counterflow.features.table import SituationTable
from counterflow.model.causal_model import CausalModel
from counterflow.model.discovery.graph import CausalGraph
from counterflow.model.discovery.rules import Rules
from counterflow.model.learning import Learner
from counterflow.model.mechanisms.composite import LaidOut
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.model.saved import SavedModel
from counterflow.model.selection import TRIMMED, Selection
from counterflow.profile.process_profile import ProcessProfile
from counterflow.questions.waits import Comparable, Leeway, wait_at
from counterflow.replay.imagining import imagined
from counterflow.replay.predictor import Predictor
from counterflow.replay.replayer import Replayer
from counterflow.replay.timeline import Timeline
from counterflow.replay.unknown_levels import UnknownLevels
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.choices import Choice
from counterflow.roles.redundancy import Tie, ties

_FEW_CASES = 200
_NOT_OFFERED = "it is not among the default candidates"


class Fit:
    """`joined` features were left out, and then named. The `inert` ones of them still cause nothing."""

    def __init__(
        self, selection: Selection, joined: Collection[str] = (), inert: Collection[str] = ()
    ) -> None:
        self.selection, self.joined, self.inert = selection, tuple(sorted(joined)), tuple(sorted(inert))
        self._wider: dict[tuple[frozenset[str], frozenset[str]], Fit] = {}
        self._waits: dict[str, tuple[Comparable, Leeway]] = {}

    def joining(self, names: Iterable[str], inert: Collection[str] = ()) -> "Fit":
        """This fit if it has those features, or else one with them, which is learned once."""
        missing = frozenset(names) - {*self.names, self.selection.target}
        if not missing:
            return self
        if self.selection.saved:
            raise InputError(f"The model file has no feature '{min(missing)}'. Learn a model that has it.")
        key = missing, missing & frozenset(inert)
        if key not in self._wider:
            self._wider[key] = Fit(self.selection, {*self.joined, *missing}, {*self.inert, *key[1]})
        return self._wider[key]

    @property
    def source(self) -> FeatureSource:
        return self.selection.source

    @property
    def candidates(self) -> SituationTable:
        """Every feature that has a role, whether or not the model holds it."""
        return self.selection.table(self.roles)

    @cached_property
    def names(self) -> list[str]:
        kept = self.selection.kept.names
        if not self.joined:
            return list(kept)
        named = self.selection.kept.shown if self.selection.settings.features else ()
        return list(dict.fromkeys([*kept, *self.selection.completed([*named, *self.joined])]))

    @cached_property
    def shown(self) -> list[str]:
        """The features but for those that are there only to keep explanations possible."""
        return list(dict.fromkeys([*self.selection.kept.shown, *self.joined]))

    @cached_property
    def table(self) -> SituationTable:
        return self.selection.table(self.names)

    @cached_property
    def learned_table(self) -> SituationTable:
        """The table as the model has it."""
        return self.selection.as_learned(self.table)

    @cached_property
    def roles(self) -> dict[str, Assessment]:
        return self.selection.roles(self.names if self.joined else ())

    @cached_property
    def left_out(self) -> dict[str, str]:
        return {
            name: reason for name, reason in self.selection.kept.left_out.items() if name not in self.names
        }

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return tuple(each for each in self.selection.choices if {*each.alternatives} <= {*self.names})

    @cached_property
    def copies(self) -> dict[str, str]:
        """Each feature that only repeats another, and that one."""
        saved = self.selection.saved
        return saved.copies if saved and saved.roles else dict(self._rules.copies)

    @cached_property
    def ties(self) -> list[Tie]:
        given = {*self.selection.assumptions.equations, *self.inert}
        return [tie for tie in ties(self.reference) if given.isdisjoint(tie.names)]

    @cached_property
    def model(self) -> CausalModel:
        selection = self.selection
        if selection.saved:
            return selection.saved.model
        rules, model = self._rules_with_skeleton, self._learner.model()
        model = replace(model, mechanisms=model.mechanisms | {model.target: self._of_target})
        edges = rules.skeleton.edges if rules.skeleton else ()
        return replace(model, marks=tuple(e for e in edges if e.mark != "-->" and rules.leaves_open(e)))

    def causes(self, names: Iterable[str]) -> set[str]:
        """Those with a stable path to the target. No more of the model is learned than it takes to tell."""
        known = [name for name in names if name in self.names]
        if self.selection.saved:
            return {name for name in known if self.model.stable(name)}
        return self._learner.causes(known, self._of_target.uses()) if known else set()

    @property
    def graph(self) -> CausalGraph:
        return self._discovered or self.model.graph

    @property
    def correlational(self) -> bool:
        return self.selection.settings.predictor is not None

    @cached_property
    def predictor(self) -> Predictor:
        if not self.correlational:
            saved, timed = self.selection.saved, self.selection.timed
            replayer = Replayer(
                self.model, Timeline.of(timed, self.table, self.learned_table) if timed else None
            )
            return UnknownLevels(replayer, saved.known_levels()) if saved else replayer
        from counterflow.questions.correlational import Correlational

        settings, causes = self.selection.settings, (name for name in self.names if name not in self.inert)
        return Correlational(self.table.select(causes), settings.predictor, settings.seed)

    @cached_property
    def reference(self) -> SituationTable:
        """The cases that show what is usual. A model file may be applied to a log with too few."""
        finished, saved = self.table.take(self.table.finished), self.selection.saved
        few = saved and len(finished) < min(saved.model.rows, _FEW_CASES)
        return imagined(self.model, self.table) if few else finished

    def wait(self, name: str) -> tuple[Comparable, Leeway]:
        """What other cases had of a wait, and how far it may shrink."""
        if name not in self._waits:
            assert self.source.target
            self._waits[name] = wait_at(name, self.table, self.source.target)
        return self._waits[name]

    @property
    def saved(self) -> SavedModel:
        """All that it takes to apply the model to another log."""
        process = self.source.process
        return SavedModel(
            self.model,
            process.profile if process else ProcessProfile(),
            {name: column.feature for name, column in self.table.columns.items()},
            {name: self.roles[name] for name in self.names},
            self.choices,
            self.copies,
            self.selection.target_accrues,
        )

    @cached_property
    def notes(self) -> list[str]:
        kept, roles = self.selection.kept, self.roles
        hindsight = [
            name for name, found in roles.items() if found.role is Role.HINDSIGHT and not found.stated
        ]
        reasons: dict[str, list[str]] = {}
        for name in (name for name in hindsight if name in self.left_out):
            reasons.setdefault(roles[name].reason, []).append(name)
        notes = [f"Left out {_quoted(names)}: {reason}." for reason, names in reasons.items()]
        if trimmed := [name for name in kept.left_out if kept.left_out[name] == TRIMMED]:
            total = len(kept.names) + len(trimmed)
            notes.append(f"Kept the {len(kept.names)} features that bear most on the target, of {total}.")
        notes += [f"Kept '{n}' as asked, although {roles[n].reason}." for n in hindsight if n in kept.names]
        return notes + self._joining_notes()

    @cached_property
    def _rules_with_skeleton(self) -> Rules:
        return replace(self._rules, skeleton=self._discovered or self._rules.skeleton)

    @cached_property
    def _learner(self) -> Learner:
        selection, pinned = self.selection, [tie.names for tie in self.ties]
        return Learner(
            self._rules_with_skeleton, selection.assumptions.equations, selection.settings.seed, pinned
        )

    @cached_property
    @single_threaded()
    def _of_target(self) -> Mechanism:
        name, table, timed = self.selection.target, self.table, self.selection.timed
        learned = self._learner.mechanism(name)
        if not timed:
            return learned
        parts = [part for part, column in table.columns.items() if column.feature.part]
        bearing = {*parts, *placing(table, [*parts, name], timed)}
        inputs = (
            each
            for each in self._learner.order
            if each in bearing and self._rules.knowledge.allows(each, name)
        )
        return LaidOut(tuple(inputs), learned)

    def _joining_notes(self) -> list[str]:
        reasons: dict[tuple[bool, str], list[str]] = {}
        for name in self.joined:
            otherwise = _NOT_OFFERED if self.roles[name].role.is_cause else self.roles[name].reason
            reason = self.selection.kept.left_out.get(name, otherwise)
            reasons.setdefault((name in self.inert, reason), []).append(name)
        return [
            f"Added {_quoted(names)} to the model as asked{', but as no cause: ' if inert else ', although '}{reason}."
            for (inert, reason), names in reasons.items()
        ]

    @cached_property
    def _rules(self) -> Rules:
        sensitive = list(map(self.source.resolve, self.selection.settings.sensitive))
        facts = {name for name, each in self.roles.items() if each.role is Role.FACT}
        return self.selection.assumptions.rules(self.learned_table, sensitive, self.inert, facts)

    @cached_property
    def _discovered(self) -> CausalGraph | None:
        settings = self.selection.settings
        if settings.discovery == "default":
            return None
        if settings.graph or self.selection.saved:
            raise InputError("With a graph or a model file there is nothing to discover. Drop --discovery.")
        from counterflow.model.discovery.pag import discover

        rules = self._rules
        return discover(rules.table, settings.discovery, rules.knowledge, rules.tiers, settings.seed)


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
