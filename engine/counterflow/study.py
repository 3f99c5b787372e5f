"""The one facade that the command line, Python users and the Java bridge all call."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, get_args

from counterflow import files
from counterflow.errors import InputError
from counterflow.log.write import write_parquet
from counterflow.present.choices import Lever, Missed, levers_of
from counterflow.present.context import Context
from counterflow.present.explanations import Explanations, WhatIfs
from counterflow.present.graph import GraphView
from counterflow.present.inspection import Inspection
from counterflow.present.model import ModelView
from counterflow.present.recommendations import Recommendations
from counterflow.present.results import Counterfactual
from counterflow.present.table import TableView
from counterflow.questions.recommend import Method
from counterflow.settings import Settings, read_study
from counterflow.stages import Stages

Case = str | int


class Study:
    """A question about an event log. It never changes, and computes each stage once, on first use.

    `source` is a file, a DataFrame or a pm4py log. The keywords are those of a study file, such as
    `target`, `goal`, `features` and `actionable`, and win over the file that `study` names.
    """

    context: Context

    def __init__(self, source: object, *, study: str | PathLike[str] | None = None, **settings: Any) -> None:
        base = Settings() if study is None else read_study(Path(study))
        path = Path(source) if isinstance(source, str | PathLike) else None
        vars(self)["context"] = Context(Stages(path or source, base.replace(**settings)), path)

    @classmethod
    def from_settings(cls, source: object, settings: Settings) -> Self:
        return cls(source, **dict(settings))

    def replace(self, **changes: Any) -> Self:
        """A study with other settings. It reuses the stages that they leave alone."""
        other = object.__new__(type(self))
        stages = self._stages.replace(self.settings.replace(**changes))
        vars(other)["context"] = Context(stages, self.context.path)
        return other

    @property
    def settings(self) -> Settings:
        return self._stages.settings

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out in reading the log and choosing features."""
        return list(self._stages.notes)

    @cached_property
    def table(self) -> TableView:
        return TableView(self.context, self._stages.table)

    @cached_property
    def graph(self) -> GraphView:
        return GraphView(self.context, self._stages.graph)

    @cached_property
    def model(self) -> ModelView:
        return ModelView(self.context, self.graph)

    def resolve(self, name: str) -> str:
        """A feature's canonical name."""
        return self._stages.source.resolve(name)

    def inspect(self) -> Inspection:
        """What was read, and the features on offer. Needs no target."""
        return Inspection(self.context, self._stages.source.offers())

    def convert(self, path: str | PathLike[str]) -> None:
        """Write the log as Parquet, which loads fastest."""
        if self._stages.log is None:
            raise InputError("Only an event log can be converted. For a table, use `counterflow table -o`.")
        write_parquet(self._stages.log, Path(path))

    def recommend(self, method: str = "sfvpr") -> Recommendations:
        """The features ranked by `sfvpr`, `sfsrf` or `sfsbc`."""
        for known in get_args(Method):
            if known == method.lower():
                return Recommendations(self.context, known, self._stages.recommend(known))
        raise InputError(f"There is no method '{method}'. Choose one of {', '.join(get_args(Method))}.")

    def missed(self) -> Missed:
        """The situations that `explain_all` takes, without explaining them."""
        return Missed(self.context, self._stages.rows(None))

    def levers(self, case: Case | None = None, situation: int | None = None) -> list[Lever]:
        """The features that explanations may change, with their values in a case."""
        row = None if case is None else int(self._stages.rows([str(case)], situation)[0])
        return levers_of(self.context, row)

    def explain(self, *cases: Case | Iterable[Case], situation: int | None = None) -> Explanations:
        """How these cases, or else those of the `cases` setting, could have met the goal."""
        ids = [str(case) for each in cases for case in _several(each)] if cases else self.settings.cases
        if not (cases or ids):
            raise InputError("Which case? Give its id, or call explain_all().")
        batches = self.batches(ids, situation)
        return Explanations(self.context, [result for batch in batches for result in batch])

    def explain_all(self, n_jobs: int | None = None) -> Explanations:
        """Every situation that missed the goal or is still running, with a summary by lever."""
        if n_jobs is not None:
            _ = (
                self._stages.goal,
                self._stages.correlational or self._stages.model,
            )  # for both studies to keep
        study = self if n_jobs is None else self.replace(n_jobs=n_jobs)
        return Explanations(
            self.context, [each for batch in study.batches() for each in batch], whole_log=True
        )

    def batches(
        self, cases: Iterable[str] | None = None, situation: int | None = None
    ) -> Iterator[Explanations]:
        """The answers for some cases, or for the whole log, a batch at a time."""
        ids = None if cases is None else list(cases)
        rows = self._stages.rows(ids, self.settings.situation if situation is None else situation)
        return (Explanations.of(self.context, answers) for answers in self._stages.answers(rows))

    def what_if(
        self, case: Case | Iterable[Case], changes: Mapping[str, object], situation: int | None = None
    ) -> WhatIfs:
        """The case, or each of several, replayed with `changes` forced, and everything else as it was."""
        picked = self.settings.situation if situation is None else situation
        found = [it for each in _several(case) for it in self._stages.what_if(str(each), changes, picked)]
        return WhatIfs(self.context, [Counterfactual(self.context, it.situation, it.outcome) for it in found])

    def add_edge(self, cause: str, effect: str) -> Self:
        """A study whose model has this edge."""
        return self._edited(required=[(cause, effect)])

    def remove_edge(self, cause: str, effect: str) -> Self:
        """A study whose model does not link these two features, in either direction."""
        return self._edited(forbidden=[(cause, effect), (effect, cause)])

    def orient_edge(self, cause: str, effect: str) -> Self:
        """A study whose model has this edge, and not its reverse."""
        return self._edited(required=[(cause, effect)], forbidden=[(effect, cause)])

    def to_toml(self) -> str:
        """The text of a study file."""
        return self.settings.to_toml()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the study file, edited edges included."""
        files.write_text(Path(path), self.to_toml())

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A study never changes. Make another, as in study.replace({name}=...).")

    def __repr__(self) -> str:
        source = repr(str(self.context.path)) if self.context.path else "..."
        return f"Study({source}, target={self.settings.target!r}, goal={self.settings.goal!r})"

    @property
    def _stages(self) -> Stages:
        return self.context.stages

    def _edited(
        self, required: Iterable[tuple[str, str]] = (), forbidden: Iterable[tuple[str, str]] = ()
    ) -> Self:
        """A new edit takes the place of an earlier one on the same pair."""

        def canonical(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
            return [(self.resolve(cause), self.resolve(effect)) for cause, effect in pairs]

        add, ban = canonical(required), canonical(forbidden)
        study = self.replace(
            required=[pair for pair in canonical(self.settings.required) if pair not in add + ban] + add,
            forbidden=[pair for pair in canonical(self.settings.forbidden) if pair not in add + ban] + ban,
        )
        _ = study.graph  # refit now, so that a contradiction is refused where it is made
        return study


def _several(cases: Case | Iterable[Case]) -> Iterable[Case]:
    return cases if isinstance(cases, Iterable) and not isinstance(cases, str) else [cases]
