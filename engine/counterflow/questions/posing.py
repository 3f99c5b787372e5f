"""From a fit and the asking settings to the `Question` that the search answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from counterflow.features.table import Nature, SituationTable
from counterflow.goal import Goal
from counterflow.model.levels import is_unnamed
from counterflow.model.mechanisms.streams import situation_keys
from counterflow.questions.evidence.comparison import Comparison
from counterflow.questions.evidence.discounting import Discounted
from counterflow.questions.evidence.habits import HiddenCause, hidden_cause
from counterflow.questions.evidence.moves import moved_by
from counterflow.questions.evidence.overlap import Overlap
from counterflow.questions.evidence.record import Record
from counterflow.questions.fit import Fit
from counterflow.questions.levers import Lever, allows, lever
from counterflow.questions.precedent import Precedents
from counterflow.questions.question import Question
from counterflow.questions.together import Copy, Solved, Together
from counterflow.questions.waits import Leeways
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.choices import Choice
from counterflow.roles.endings import ending_markers
from counterflow.settings import Limit, Settings

_MOST_CAUSES = 10  # beside the target's own parts


@dataclass(frozen=True, eq=False)
class Posing:
    """`table` holds finished situations, with its columns in causal order."""

    fit: Fit
    settings: Settings
    table: SituationTable
    roles: Mapping[str, Assessment]
    levers: Sequence[str]
    refused: Mapping[str, str]

    def question(self, goal: Goal | None) -> Question:
        fit, settings, roles, predictor = self.fit, self.settings, self.roles, self._predictor
        imagined = len(fit.reference) > fit.table.finished.sum()
        comparison = None if imagined or not len(self._record) else Comparison(self._record, goal)
        hidden = self._hidden_causes(comparison) if comparison else []
        void = {name: why for each in hidden for name, why in each.refusals() if name in self._actionable}
        refused = {name: reason for name in self._actionable if (reason := self._refusal(name))} | void
        pulled = [name for name in self._actionable if name not in refused]
        named = {name for name in self._actionable if roles[self._members(name)[0]].stated}
        asked = Question(
            Discounted(predictor, hidden) if hidden else predictor,
            goal,
            Precedents(self._record),
            comparison,
            Overlap(comparison) if comparison and not predictor.exact else None,
            confounded=self._confounded,
            hidden=hidden,
            levers=[self._lever(name, {}) for name in pulled],
            refused={**self.refused, **{name: refused[name] for name in refused if name in named}, **void},
            unnamed=frozenset() if settings.table else frozenset(pulled) - named,
            assumed=frozenset(name for name in self.levers if roles[name].assumed),
            going_on=frozenset(name for name in self.levers if roles[name].goes_on),
            sensitive=[self._lever(fit.source.resolve(name), {}) for name in settings.sensitive],
            causes=self._causes() if settings.predictor is None else (),
            facts={name: roles[name].reason for name in fit.names if self._is_telling_fact(name)},
            doubts=self._doubts(),
            known_levels=self._known_levels,
            markers=ending_markers(
                self.table, [way for name in self._choices for way in self._members(name)]
            ),
            choices=fit.choices,
            ties=fit.ties,
            followers={name: others for name, others in self._leaders.items() if name in self._actionable},
            leeways=self._leeways(pulled),
            laid_out=bool(fit.selection.timed) and not fit.correlational,
            confidence=settings.confidence,
            most_changes=settings.max_changes,
            k=settings.k,
            seed=settings.seed,
        )
        return self.limited(asked, settings.limits)

    def limited(self, asked: Question, given: Mapping[str, Limit]) -> Question:
        """The question with these limits in place of those that it had on the same features."""
        limits = {self.fit.source.resolve(name): limit for name, limit in given.items()}
        limits = {name: limit for name, limit in limits.items() if name in self.table.columns}
        made = {name: self._lever(name, limits) for name in limits}
        made |= {
            name: self._lever(name, limits) for name in self._choices if {*self._members(name)} & {*limits}
        }
        tied = {name for tie in asked.ties for name in tie.names}
        return replace(
            asked,
            levers=[made.get(each.name, each) for each in asked.levers],
            unnamed=set(asked.unnamed) - {name for name, limit in limits.items() if limit.values},
            leeways=asked.leeways
            and asked.leeways.without(n for n, limit in limits.items() if limit.low or limit.values),
            bounds={**asked.bounds, **{name: (made[name], limits[name]) for name in limits if name in tied}},
        )

    @cached_property
    def _record(self) -> Record:
        people = [name for name in self.fit.names if self._is_person(name)]
        return Record.of(self.table, moved_by(self.fit, self.table.columns), people)

    @cached_property
    def _confounded(self) -> list[str]:
        return [] if self.fit.correlational else list(filter(self.fit.model.confounded, self.fit.names))

    def _is_person(self, name: str) -> bool:
        return Role.PERSON in (self.fit.roles[name].role, self.roles[name].role) or (
            self.table[name].feature.nature is Nature.OWNER
        )

    def _hidden_causes(self, comparison: Comparison) -> list[HiddenCause]:
        """A wait needs no check: a shorter one saves its time, whatever made it long."""
        if self._predictor.exact or self.fit.correlational or not self._record.people:
            return []
        decided = (
            name
            for name in self._actionable
            if self._predictor.paths(name) and self.table[name].feature.nature is not Nature.TIME
        )
        found = (hidden_cause(self._record, comparison.likeness, name) for name in decided)
        return list(filter(None, found))

    @cached_property
    def _choices(self) -> dict[str, Choice]:
        """Those that are levers."""
        return {
            each.name: each for each in self.fit.choices if not {*each.alternatives}.isdisjoint(self._acting)
        }

    @cached_property
    def _acting(self) -> list[str]:
        """The levers, with a later step of a branch standing for the choice of that branch."""
        ways = {name for choice in self.fit.choices for name in choice.alternatives}
        originals = ((name, self.fit.copies.get(name)) for name in self.levers)
        return [
            str(original) if original in ways and name not in ways else name for name, original in originals
        ]

    @cached_property
    def _actionable(self) -> list[str]:
        """The levers, with the alternatives of a choice as one."""
        choice_of = {way: name for name, choice in self._choices.items() for way in choice.alternatives}
        return list(dict.fromkeys(choice_of.get(name, name) for name in self._acting))

    def _members(self, name: str) -> list[str]:
        """The levers that a choice is made of, or else the feature itself."""
        if name not in self._choices:
            return [name]
        ways = self._choices[name].alternatives
        return [lever for lever, acting in zip(self.levers, self._acting, strict=True) if acting in ways]

    @cached_property
    def _predictor(self) -> Together:
        fit, table = self.fit, self.table
        copies = [
            Copy.of(table[name], table[fit.copies[name]]) for name in self._actionable if name in fit.copies
        ]
        return Together(fit.predictor, fit.choices, copies, self._solved)

    @cached_property
    def _in_order(self) -> list[list[str]]:
        return [sorted(tie.names, key=list(self.table.columns).index) for tie in self.fit.ties]

    @cached_property
    def _solved(self) -> list[Solved]:
        found = (
            Solved.of(tie, names[-1], self._actionable, self.table)
            for tie, names in zip(self.fit.ties, self._in_order, strict=True)
            if names[-1] in self._actionable
        )
        return list(filter(None, found))

    @cached_property
    def _leaders(self) -> dict[str, list[str]]:
        """The last of a tie follows from the others."""
        return {names[-1]: names[:-1] for names in self._in_order}

    def _refusal(self, name: str) -> str:
        paths = self._predictor.paths(name)
        if name in self._leaders and name not in {each.lever for each in self._solved}:
            return f"it follows from {' and '.join(self._leaders[name])}, to which it is tied"
        if not paths and name in self._confounded:
            return "the graph has a hidden cause behind both it and the target, and no effect of it"
        if not paths:
            return "the model has no stable path from it to the target"
        others = {lever for lever in self._actionable if self._predictor.paths(lever)}
        if all({*path} & others for path in paths) and not self._predictor.stable(name):
            return f"it acts, if at all, only through {min({*paths[0]} & others)}, which is a lever itself"
        return ""

    def _lever(self, name: str, limits: Mapping[str, Limit]) -> Lever:
        column, exact = self.table[name], self._predictor.exact
        if name in self._choices:
            return self._choice_lever(self._choices[name], limits)
        made = lever(column, limits.get(name, Limit()), self.settings.distance, exact)
        if self.roles[name].required:
            return replace(made, grid=made.grid[made.grid > 0])
        levels = column.feature.scale.levels[: self._known_levels.get(name)]
        known = [code for code, level in enumerate(levels) if not is_unnamed(level)]
        return replace(made, grid=made.grid[np.isin(made.grid, known)]) if levels else made

    def _choice_lever(self, choice: Choice, limits: Mapping[str, Limit]) -> Lever:
        """It may go the ways that are levers, as far as their limits let the alternatives be 1 and 0."""
        own = {name: limits[name] for name in choice.alternatives if name in limits}
        cost = Limit(cost=max((limit.cost for limit in own.values()), default=1.0))
        made = lever(self.table[choice.name], cost, self.settings.distance, self._predictor.exact)
        named = any(self.roles[name].stated for name in self._members(choice.name))

        def is_open(way: str | None) -> bool:
            found = self.roles.get(way or "")
            on_offer = not found or found.lever or (named and found.refusal.startswith("other features"))
            return on_offer and all(allows(self.table[n].feature, own[n], float(n == way)) for n in own)

        ways = [code for code, way in enumerate((*choice.alternatives, None)) if is_open(way)]
        return replace(made, grid=made.grid[np.isin(made.grid, ways)])

    def _leeways(self, levers: Sequence[str]) -> Leeways | None:
        waits = [name for name in levers if self.table[name].feature.wait]
        return (
            Leeways(situation_keys(self.fit.table), {n: self.fit.wait(n)[1] for n in waits})
            if waits
            else None
        )

    def _causes(self) -> list[str]:
        """The target's parts and its nearest other causes, in causal order."""
        paths = {
            name: self.fit.predictor.paths(name) for name in self.table.columns if name in self.fit.names
        }
        steps = {name: len(found[0]) for name, found in paths.items() if found}
        others = sorted((name for name in steps if not self.table[name].feature.part), key=steps.__getitem__)
        return [name for name in steps if name not in others[_MOST_CAUSES:]]

    def _is_telling_fact(self, name: str) -> bool:
        """A given attribute that bears on the target, which someone may yet be able to set."""
        is_attribute = self.table[name].feature.attribute is not None
        return self.roles[name].role is Role.FACT and is_attribute and bool(self.fit.predictor.paths(name))

    def _doubts(self) -> dict[str, str]:
        """What to repeat wherever a feature is changed that the data says is no cause."""
        doubts = {}
        for name in self.fit.names:
            found = self.fit.roles[name]
            if name in self.fit.inert:
                doubts[name] = f"is no cause, so changing it changes nothing: {found.reason}"
            elif not found.role.is_cause and not found.stated:
                doubts[name] = f"is taken for a cause as asked, although {found.reason}"
        return doubts

    @cached_property
    def _known_levels(self) -> dict[str, int]:
        """Of the features that bear on the target, and have levels here that a model file lacks."""
        saved = self.fit.selection.saved
        known = saved.known_levels() if saved else {}
        fewer = (name for name, count in known.items() if count < len(self.table[name].feature.scale.levels))
        return {name: known[name] for name in fewer if self.fit.predictor.paths(name)}
