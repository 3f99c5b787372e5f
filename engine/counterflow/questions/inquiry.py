"""What is asked of a fit: the goal, the levers and the cases."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from counterflow.errors import InputError
from counterflow.features.table import Feature, SituationTable
from counterflow.goal import Goal, parse_goal
from counterflow.log.event_log import EventLog
from counterflow.log.sheet import listing
from counterflow.questions.actionable import asked_roles, named_levers
from counterflow.questions.choosing import chosen_rows
from counterflow.questions.fit import Fit
from counterflow.questions.posing import Posing
from counterflow.questions.question import Question
from counterflow.questions.together import with_choices
from counterflow.roles.assessment import Assessment
from counterflow.roles.endings import keeps_ending
from counterflow.settings import Settings
from counterflow.values import Ints

NO_HIDDEN_CAUSE = "Each chance assumes that nothing outside the log decided both the change and the outcome."


class Inquiry:
    """`tried` are the features of a what-if. Each thing is worked out once, on first use."""

    def __init__(self, base: Fit, settings: Settings, tried: Collection[str] = ()) -> None:
        self.base, self.settings, self._tried = base, settings, tried
        self._trying: dict[frozenset[str], Inquiry] = {}

    def trying(self, names: Collection[str]) -> "Inquiry":
        """This inquiry if its model has those features, or else one whose model has."""
        if not (missing := frozenset(names) - {*self.fit.names}):
            return self
        return self._trying.setdefault(missing, Inquiry(self.base, self.settings, missing))

    @cached_property
    def fit(self) -> Fit:
        """Trying a feature out does not make it a cause, where naming it as a lever does."""
        roles = self.base.selection.roles(self._tried)
        inert = [name for name in self._tried if not roles[name].role.is_cause]
        return self.base.joining([*self._named, *self._tried], inert)

    @property
    def log(self) -> EventLog | None:
        process = self.base.source.process
        return process.log if process else None

    @cached_property
    def target(self) -> Feature:
        selection = self.base.selection
        return selection.table(())[selection.target].feature

    @cached_property
    def goal(self) -> Goal:
        target = self.target
        if self.settings.goal is None:
            raise InputError(f"What counts as a good '{target.name}'? Give a goal, as in --goal '<= 500'.")
        return parse_goal(self.settings.goal, target.scale, target.name)

    @property
    def goal_if_any(self) -> Goal | None:
        return self.goal if self.settings.goal else None

    @cached_property
    def roles(self) -> dict[str, Assessment]:
        return asked_roles(self.fit, self.settings, self._named)

    @cached_property
    def levers(self) -> tuple[Feature, ...]:
        """The features of the model that explanations may change, the named ones in the user's order."""
        names = dict.fromkeys([*self._named, *self.fit.names] if self.settings.actionable else self.fit.names)
        return tuple(self.fit.table[name].feature for name in names if self.roles[name].lever)

    @cached_property
    def table(self) -> SituationTable:
        """The fit's table as the search takes it."""
        return self._posed(self.fit.table)

    @cached_property
    def question(self) -> Question:
        return self._posing.question(self.goal_if_any)

    @cached_property
    def case_questions(self) -> dict[str, Question]:
        limits = self.settings.case_limits
        self.rows(list(limits))  # refuses an unknown case
        return {case: self._posing.limited(self.question, own) for case, own in limits.items()}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        fit, levers = self.fit, [lever.name for lever in self.levers]
        notes = [*(self.log.notes if self.log else ()), *fit.table.notes, *fit.notes]
        if not self.settings.actionable and levers:
            notes.append(f"Took these as levers: {'; '.join(levers)}. `counterflow levers` says why.")
        notes += self._unknown_levels()
        notes += [f"'{name}' is no lever here: {refusal}." for name, refusal in self.refused.items()]
        notes += [
            f"{', '.join(tie.names[:-1])} and {tie.names[-1]} are tied, so they only move together."
            for tie in fit.ties
            if {*tie.names} & {*levers}
        ]
        learned = not fit.correlational and self.target.name not in fit.selection.assumptions.equations
        if self.settings.goal and learned:
            notes.append(NO_HIDDEN_CAUSE)
        return tuple(dict.fromkeys(notes))

    @cached_property
    def refused(self) -> dict[str, str]:
        """The features that the user named as levers or gave a limit, and that are none; each with the reason."""
        tied = {name for tie in self.fit.ties for name in tie.names}  # a limit holds them even as they follow
        limited = [name for name in map(self.fit.source.resolve, self.settings.limited) if name not in tied]
        roles = self.fit.selection.roles(limited) | self.roles
        reasons = {name: roles[name].refusal or roles[name].reason for name in roles if not roles[name].lever}
        reasons |= {name: reason for name, reason in self.fit.left_out.items() if name not in reasons}
        reasons[self.target.name] = "it is the target"
        unused = {name: f"{reasons[name]}, so its limit has no effect" for name in limited if name in reasons}
        return {name: reasons[name] for name in self._named if name in reasons} | unused

    def rows(self, cases: Sequence[str] | None, situation: int | None = None) -> Ints:
        """The situations of those cases, or of all, that there is something to explain in."""
        table = self.base.selection.table(())
        goal = self.goal if cases is None else self.goal_if_any
        return chosen_rows(table, goal, cases, situation, self.log.case_ids if self.log else table.cases)

    def lever_values(self, case: str, situation: int | None) -> dict[str, float]:
        """Those that were observed in the case's first situation to explain."""
        row = self.fit.table.take(self.rows([case], situation)[:1])
        return {
            lever.name: float(row[lever.name].values[0])
            for lever in self.levers
            if row[lever.name].observed[0]
        }

    @cached_property
    def _named(self) -> dict[str, str]:
        return named_levers(self.base, self.settings)

    @cached_property
    def _posing(self) -> Posing:
        fit = self.fit
        in_causal_order = fit.reference if fit.correlational else fit.reference.select(fit.model.mechanisms)
        levers = [lever.name for lever in self.levers]
        return Posing(fit, self.settings, self._posed(in_causal_order), self.roles, levers, self.refused)

    def _unknown_levels(self) -> list[str]:
        saved, notes = self.fit.selection.saved, []
        for name, count in saved.known_levels().items() if saved else ():
            if new := self.fit.table[name].feature.scale.levels[count:]:
                notes.append(
                    f"The model does not know {listing(new, 3)} as '{name}'. Such cases' answers are less sure."
                )
        return notes

    def _posed(self, table: SituationTable) -> SituationTable:
        if not keeps_ending(self.fit.selection.target_accrues, self.goal_if_any):
            table = replace(table, endings=np.full(len(table), -1))
        return with_choices(table, self.fit.choices)
