"""The stages of a study, wired together. Each is computed once, on first use, and gives plain values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.catalogue import Catalogue
from counterflow.features.ready_table import ReadyTable
from counterflow.features.source import FeatureSource
from counterflow.features.table import Feature, SituationTable
from counterflow.goal import Goal, parse_goal
from counterflow.log.event_log import EventLog
from counterflow.log.read import read_log, read_table
from counterflow.model import selection, storage
from counterflow.model.causal_model import CausalModel
from counterflow.model.discovery.assumptions import Assumptions, assumptions
from counterflow.model.discovery.graph import CausalGraph
from counterflow.model.discovery.rules import Rules
from counterflow.model.learning import learn
from counterflow.model.screening import WORKABLE, WORKABLE_TABLE
from counterflow.questions.actionable import actionable
from counterflow.questions.answers import what_ifs
from counterflow.questions.asking import Asking
from counterflow.questions.batches import answered, in_batches
from counterflow.questions.choosing import chosen_rows, siblings
from counterflow.questions.diagnostics import summarise
from counterflow.questions.model_summary import ModelSummary
from counterflow.questions.outcomes import curves
from counterflow.questions.question import Question
from counterflow.questions.recommend import Method, Recommendation, recommend
from counterflow.questions.results import Answer, Curve, WhatIf
from counterflow.questions.trial import Trial
from counterflow.replay.imagining import imagined
from counterflow.replay.predictor import Predictor
from counterflow.replay.replayer import Replayer
from counterflow.roles.redundancy import Tie, ties
from counterflow.settings import Reading, Settings
from counterflow.values import Ints

_FEW_CASES = 200
_DEPENDS: tuple[tuple[Sequence[str], Sequence[str]], ...] = (
    (tuple(Reading.model_fields), ("_read",)),
    (
        (
            "target",
            "groups",
            "ordered",
            "window",
            "calendar",
            "holidays",
            "net",
            "join",
            "functions",
            "where",
            "end_activities",
            "cluster",
            "model",
        ),
        ("source", "_stored"),
    ),
    (
        (
            "features",
            "actionable",
            "sensitive",
            "limited",
            "equations",
            "knowledge",
            "graph",
            "required",
            "forbidden",
            "tiers",
            "discovery",
            "seed",
        ),
        ("_assumptions", "_selection", "table", "_rules", "_reference", "_ties", "_discovered", "model"),
    ),
    (("predictor",), ("_predictor",)),
)
"""Settings, and the stages that need only those and the ones above them."""


class Stages:
    def __init__(self, source: object, settings: Settings) -> None:
        self._input, self.settings = source, settings

    def replace(self, settings: Settings) -> "Stages":
        """The same log under other settings, keeping the stages that they leave alone."""
        other = Stages(self._input, settings)
        for names, stages in _DEPENDS:
            if not all(_same(getattr(self.settings, name), getattr(settings, name)) for name in names):
                break
            vars(other).update({stage: vars(self)[stage] for stage in stages if stage in vars(self)})
        return other

    @property
    def log(self) -> EventLog | None:
        return self._read if isinstance(self._read, EventLog) else None

    @cached_property
    def source(self) -> FeatureSource:
        settings = self.settings
        if self._stored and settings.target is None:
            settings = settings.replace(target=self._stored.target)
        return (
            Catalogue(self._read, settings)
            if isinstance(self._read, EventLog)
            else ReadyTable(self._read, settings)
        )

    @cached_property
    def table(self) -> SituationTable:
        return self._selection.table.select(self._selection.shown)

    @property
    def features(self) -> dict[str, Feature]:
        return {name: column.feature for name, column in self._selection.table.columns.items()}

    @property
    def target(self) -> Feature:
        return self.table[self.table.target].feature

    @property
    def left_out(self) -> dict[str, str]:
        return self._selection.left_out

    @cached_property
    def goal(self) -> Goal:
        target = self.target if self._stored else self.source.table(()).require(self._target_name).feature
        if self.settings.goal is None:
            raise InputError(f"What counts as a good '{target.name}'? Give a goal, as in --goal '<= 500'.")
        return parse_goal(self.settings.goal, target.scale, target.name)

    @cached_property
    def levers(self) -> tuple[Feature, ...]:
        names = actionable(self.settings, self.source, self.table, self._rules.copies)
        return tuple(self.table[name].feature for name in names)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*(self.log.notes if self.log else ()), *self.table.notes, *self._selection.notes]
        names = [lever.name for lever in self.levers]
        if not self.settings.actionable and names:
            notes.append(f"Took these as levers: {'; '.join(names)}. Choose others with --actionable.")
        notes += [
            f"{', '.join(tie.names[:-1])} and {tie.names[-1]} are tied, so they only move together."
            for tie in self._ties
            if {*tie.names} & {*names}
        ]
        return tuple(dict.fromkeys(notes))

    @cached_property
    def model(self) -> CausalModel:
        if self._stored:
            return self._stored
        rules = replace(self._rules.leading(self._ties), skeleton=self._discovered or self._rules.skeleton)
        model = learn(
            rules, self._assumptions.equations, self.settings.seed, [tie.names for tie in self._ties]
        )
        edges = rules.skeleton.edges if rules.skeleton else ()
        return replace(model, marks=tuple(e for e in edges if e.mark != "-->" and rules.leaves_open(e)))

    @property
    def graph(self) -> CausalGraph:
        return self._discovered or self.model.graph

    @cached_property
    def summary(self) -> ModelSummary:
        return summarise(self.model, self._selection.table, [lever.name for lever in self.levers])

    @property
    def correlational(self) -> bool:
        return self.settings.predictor is not None

    def recommend(self, method: Method) -> tuple[Recommendation, ...]:
        """Of all the usable features, not only those that trimming kept."""
        table = self.source.table([*self._selection.shown, *self._selection.trimmed])
        goal = self.goal if self.settings.goal else None
        return recommend(table, method, goal, self.settings.seed)

    def rows(self, cases: Sequence[str] | None, situation: int | None = None) -> Ints:
        """The situations of those cases, or of all, that there is something to explain in."""
        goal = self.goal if self.settings.goal or cases is None else None
        return chosen_rows(
            self.table, goal, cases, situation, self.log.case_ids if self.log else self.table.cases
        )

    def answers(self, rows: Ints) -> Iterator[list[Answer]]:
        goal, table, own = self.goal, self._selection.table, self._case_questions
        batches = in_batches(rows, [own.get(case, self._question) for case in table.cases[rows]])
        of_case = siblings(table, goal)
        for batch in answered(table, batches, self.settings.n_jobs, self.settings.scheduler):
            yield [replace(a, siblings=s) if (s := of_case(a.situation)) else a for a in batch]

    def what_if(self, case: str, changes: Mapping[str, object], situation: int | None = None) -> list[WhatIf]:
        names = self._resolved(list(changes))
        if not names or self._target_name in names:
            raise InputError("A what-if changes some feature other than the target, as in --set NAME=VALUE.")
        if not {*names} <= self.features.keys() and not self._stored:
            return self._with(names).what_if(case, changes, situation)
        rows = self.rows([case], situation)
        table = self._selection.table.take(rows)
        codes = {
            n: table.require(n).feature.scale.parse(v, n)
            for n, v in zip(names, changes.values(), strict=True)
        }
        return what_ifs(self._question, table, rows, codes)

    def curves(self, row: int) -> tuple[Curve, ...]:
        table = self._selection.table.take(np.array([row]))
        question = self._case_questions.get(table.cases[0], self._question)
        return curves(Trial(question, question.levers, table, question.predictor.abduct(table)))

    def save_model(self, path: Path) -> None:
        storage.save(self.model, Path(path))

    def _with(self, names: Sequence[str]) -> "Stages":
        """With features that screening left out, since a what-if names them."""
        return self.replace(self.settings.replace(features=[*self._selection.shown, *names]))

    def _resolved(self, names: Sequence[str]) -> list[str]:
        return [self.source.resolve(name) for name in names]

    @property
    def _named(self) -> list[str]:
        settings = self.settings
        return self._resolved(
            [*settings.features, *settings.actionable, *settings.sensitive, *settings.limited]
        )

    @property
    def _target_name(self) -> str:
        return self.source.table(()).target

    @cached_property
    def _read(self) -> EventLog | pd.DataFrame:
        return (read_table if self.settings.table else read_log)(self._input, self.settings)

    @cached_property
    def _stored(self) -> CausalModel | None:
        settings = self.settings
        if settings.model is None:
            return None
        for name in ("equations", "knowledge", "graph", "required", "forbidden", "tiers"):
            if getattr(settings, name):
                raise InputError(
                    f"A model file is used as it is, so '{name}' cannot apply. Drop one of the two."
                )
        return storage.load(settings.model)

    @cached_property
    def _assumptions(self) -> Assumptions:
        return assumptions(self.settings, self.source.resolve)

    @cached_property
    def _selection(self) -> selection.Selection:
        settings, target = self.settings, self._target_name
        if self._stored:
            return self._as_stored(self._stored)
        named = [name for name in dict.fromkeys([*self._named, *self._assumptions.names]) if name != target]
        if settings.features or self._assumptions.cover(target):
            return selection.as_named(self.source, named, completed=not self._assumptions.cover(target))
        return selection.by_default(
            self.source, named, settings.seed, WORKABLE_TABLE if settings.table else WORKABLE
        )

    def _as_stored(self, model: CausalModel) -> selection.Selection:
        if self._target_name != model.target:
            raise InputError(
                f"The model file explains '{model.target}', not '{self._target_name}'. Learn another."
            )
        for name in self._named:
            if name not in model.scales:
                raise InputError(f"The model file has no feature '{name}'. Learn a model that has it.")
        found = selection.as_named(
            self.source, [name for name in model.scales if name != model.target], False
        )
        shown = list(dict.fromkeys(self._named)) if self.settings.features else found.shown
        return replace(found, table=storage.aligned(found.table, model), shown=shown)

    @cached_property
    def _rules(self) -> Rules:
        levers, sensitive = self._resolved(self.settings.actionable), self._resolved(self.settings.sensitive)
        return self._assumptions.rules(self._selection.table, self._named, levers, sensitive)

    @cached_property
    def _ties(self) -> list[Tie]:
        given = self._assumptions.equations
        return [tie for tie in ties(self._reference) if given.keys().isdisjoint(tie.names)]

    @cached_property
    def _discovered(self) -> CausalGraph | None:
        if self.settings.discovery == "default":
            return None
        if self.settings.graph or self._stored:
            raise InputError("With a graph or a model file there is nothing to discover. Drop --discovery.")
        from counterflow.model.discovery.pag import discover

        rules = self._rules
        return discover(
            rules.table, self.settings.discovery, rules.knowledge, rules.tiers, self.settings.seed
        )

    @cached_property
    def _predictor(self) -> Predictor:
        if not self.correlational:
            return Replayer(self.model)
        from counterflow.questions.correlational import Correlational

        return Correlational(self._selection.table, self.settings.predictor, self.settings.seed)

    @cached_property
    def _reference(self) -> SituationTable:
        """The cases that show what is usual. A model file may be applied to a log with too few."""
        table = self._selection.table
        finished = table.take(table.finished)
        few = self._stored and len(finished) < min(self._stored.rows, _FEW_CASES)
        return imagined(self.model, table) if few else finished

    @cached_property
    def _asking(self) -> Asking:
        table = self._reference if self.correlational else self._reference.select(self.model.mechanisms)
        return Asking(self.settings, table, self._predictor, self.source.resolve)

    @cached_property
    def _question(self) -> Question:
        goal = self.goal if self.settings.goal else None
        return self._asking.question(goal, [lever.name for lever in self.levers], self._ties)

    @cached_property
    def _case_questions(self) -> dict[str, Question]:
        limits = self.settings.case_limits
        self.rows(list(limits))  # refuses an unknown case
        return {case: self._asking.limited(self._question, own) for case, own in limits.items()}


def _same(first: object, second: object) -> bool:
    """DataFrames compare cell by cell, so they count as the same only if they are one object."""
    return first is second or (isinstance(first, str | Path | int | tuple | dict) and first == second) is True
