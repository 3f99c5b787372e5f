"""The one facade that the command line, Python users and the Java bridge all call."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from inspect import Parameter, Signature
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack, get_args, get_type_hints

import pandas as pd
from pydantic import BaseModel

from counterflow import files
from counterflow.errors import InputError
from counterflow.features.catalogue import Catalogue
from counterflow.features.ready_table import ReadyTable
from counterflow.features.source import FeatureSource
from counterflow.log.event_log import EventLog
from counterflow.log.read import read_log, read_table
from counterflow.log.write import write_parquet
from counterflow.model import storage
from counterflow.model.saved import SavedModel
from counterflow.model.selection import Selection
from counterflow.present.check import CheckView
from counterflow.present.context import Context, Details
from counterflow.present.drivers import Drivers
from counterflow.present.explanations import Explanations, WhatIfs
from counterflow.present.graph import GraphView
from counterflow.present.inspection import Inspection
from counterflow.present.levers import Levers
from counterflow.present.missed import Missed
from counterflow.present.model import ModelView
from counterflow.present.recommendations import Recommendations
from counterflow.present.results import Counterfactual
from counterflow.present.table import TableView
from counterflow.questions.check.backtest import check
from counterflow.questions.choosing import sampled
from counterflow.questions.diagnostics import summarise
from counterflow.questions.disclosure import disclosure
from counterflow.questions.drivers.survey import Survey
from counterflow.questions.explain import explain
from counterflow.questions.first_question import contents
from counterflow.questions.fit import Fit
from counterflow.questions.influences import influences
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.process_map import process_map
from counterflow.questions.recommend import Method, recommend_features
from counterflow.questions.shortlist import Shortlist
from counterflow.questions.sliders import first_what_ifs, sliders
from counterflow.questions.summary import Summariser
from counterflow.questions.what_if import changed_features, what_if
from counterflow.settings import Fitting, Keywords, Measuring, Reading, Settings, read_study

Case = str | int
_Measured = tuple[FeatureSource, SavedModel | None]


class Study:
    """A question about an event log. It never changes, and computes each thing once, on first use.

    `source` is a file, a list of files, a DataFrame or a pm4py log. `study` names a study file, and the
    keywords win over it. They are of three kinds, each described in `counterflow.settings`:

    - reading, such as `case_column` or `table`, decides what is read;
    - fitting, such as `target`, `features`, `roles` or `seed`, decides the model;
    - asking, such as `goal`, `actionable`, `limits` or `confidence`, never changes it.

    >>> study = Study("purchasing.csv", target="duration()", goal="<= 14d")  # doctest: +SKIP
    >>> print(study.explain("287"))  # doctest: +SKIP
    """

    settings: Settings
    _input: object
    _shared: dict[type[BaseModel], Callable[[], Any]]

    def __init__(
        self, source: object, *, study: str | PathLike[str] | None = None, **settings: Unpack[Keywords]
    ) -> None:
        base = Settings() if study is None else read_study(Path(study))
        self._start(
            Path(source) if isinstance(source, str | PathLike) else source, base.replace(**settings), {}
        )

    @classmethod
    def from_settings(cls, source: object, settings: Settings) -> Self:
        return cls(source, **dict(settings))

    def replace(self, **changes: Unpack[Keywords]) -> Self:
        """A study with other settings. It shares the log and the model, as far as they leave those alone."""
        settings, kept = self.settings.replace(**changes), {}
        for kind, result in self._shared.items():
            if not settings.agrees(self.settings, kind):
                break
            kept[kind] = result
        other = object.__new__(type(self))
        other._start(self._input, settings, kept)
        return other

    @property
    def log(self) -> EventLog | None:
        """What was read; None for a ready-made table."""
        read = self._shared[Reading]()
        return read if isinstance(read, EventLog) else None

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out in reading the log and choosing features."""
        return list(self.inquiry.notes)

    @cached_property
    def table(self) -> TableView:
        return TableView(self.context, self.context.table)

    @cached_property
    def graph(self) -> GraphView:
        return GraphView(self.context, self.inquiry.fit.graph)

    @cached_property
    def model(self) -> ModelView:
        return ModelView(self.context, self.graph, lambda path: storage.save(self.inquiry.fit.saved, path))

    def resolve(self, name: str) -> str:
        """A feature's canonical name."""
        return self._source.resolve(name)

    def inspect(self) -> Inspection:
        """What was read, and the features on offer. Needs no target."""
        offers = self._source.offers()
        # A ready-made table is shown with its last column as the target, unless the study has one.
        read = self.log or self.replace(target=self.settings.target or offers[-1].name)._source.table(())
        return Inspection(self.settings, self._paths, contents(read), offers)

    def convert(self, path: str | PathLike[str]) -> None:
        """Write the log as Parquet, which loads fastest."""
        if self.log is None:
            raise InputError("Only an event log can be converted. For a table, use `counterflow table -o`.")
        write_parquet(self.log, Path(path))

    def recommend(self, method: str = "sfvpr") -> Recommendations:
        """The features ranked by `sfvpr`, `sfsrf` or `sfsbc`."""
        for known in get_args(Method):
            if known == method.lower():
                return Recommendations(self.context, known, recommend_features(self.inquiry, known))
        raise InputError(f"There is no method '{method}'. Choose one of {', '.join(get_args(Method))}.")

    def drivers(self) -> Drivers:
        """What sets the cases that miss the goal apart: segments, eras, and where their time goes."""
        return Drivers(self.context, self._survey.findings)

    def check(self) -> CheckView:
        """Learn on the earlier cases alone, and hold the predictions and the advice against the later ones."""
        found = check(self._shared[Reading](), self.inquiry)
        several = (self._source.table(()).situations > 1).any()
        return CheckView(
            found, self.inquiry.target.name, str(self.settings.goal), "situation" if several else "case"
        )

    def missed(self) -> Missed:
        """The situations that `explain_all` takes, without explaining them."""
        rows = self.inquiry.rows(None)
        return Missed(self.context, rows)

    def levers(self, case: Case | None = None, situation: int | None = None) -> Levers:
        """Every feature's role and reason. As a sequence, the levers with their values in a case."""
        values = {} if case is None else self.inquiry.lever_values(str(case), situation)
        return Levers(self.context, self.inquiry.roles, values)

    def explain(self, *cases: Case | Iterable[Case], situation: int | None = None) -> Explanations:
        """How these cases, or else those of the `cases` setting, could have met the goal."""
        ids = [case for each in cases for case in _ids(each)] if cases else self.settings.cases
        if not (cases or ids):
            raise InputError("Which case? Give its id, or call explain_all().")
        results = [result for batch in self.batches(ids, situation) for result in batch]
        return Explanations(self.context, results)

    def explain_all(self, n_jobs: int | None = None) -> Explanations:
        """Every situation that missed the goal or is still running, or a `sample` of them, with a summary."""
        study = self if n_jobs is None else self.replace(n_jobs=n_jobs)
        results = [result for batch in study.batches() for result in batch]
        return Explanations(self.context, results, whole_log=True)

    def batches(
        self, cases: Iterable[str] | None = None, situation: int | None = None, why: bool = True
    ) -> Iterator[Explanations]:
        """The answers for some cases, or for the whole log, a batch at a time. Without `why` they come sooner."""
        ids = None if cases is None else list(cases)
        rows = self.inquiry.rows(ids, self.settings.situation if situation is None else situation)
        if ids is None:
            rows = sampled(self.inquiry.table, rows, self.settings.sample, self.settings.seed)
        return (Explanations.of(self.context, answers) for answers in explain(self.inquiry, rows, why))

    def what_if(
        self, case: Case | Iterable[Case], changes: Mapping[str, object], situation: int | None = None
    ) -> WhatIfs:
        """The case, or each of several, replayed with `changes` forced, and everything else as it was."""
        named = changed_features(self.inquiry, changes)
        inquiry = self.inquiry.trying(named)
        found = what_if(
            inquiry, _ids(case), named, self.settings.situation if situation is None else situation
        )
        context = self.context if inquiry is self.inquiry else self._context(Survey(inquiry))
        return WhatIfs(context, [Counterfactual(context, each.situation, each.outcome) for each in found])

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

    @cached_property
    def inquiry(self) -> Inquiry:
        """The engine's side of the study, which may change between releases."""
        return Inquiry(self._shared[Fitting](), self.settings)

    @cached_property
    def context(self) -> Context:
        return self._context(self._survey)

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self.inquiry)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A study never changes. Make another, as in study.replace({name}=...).")

    def __repr__(self) -> str:
        source = ", ".join(repr(str(path)) for path in self._paths) or "..."
        source = f"[{source}]" if len(self._paths) > 1 else source
        return f"Study({source}, target={self.settings.target!r}, goal={self.settings.goal!r})"

    def _start(
        self, source: object, settings: Settings, kept: Mapping[type[BaseModel], Callable[[], Any]]
    ) -> None:
        """Each kind of setting has its result, which depends on it and on the kinds before it."""
        reader = read_table if settings.table else read_log
        read = kept.get(Reading) or cache(lambda: reader(source, settings))
        measured: Callable[[], _Measured] = kept.get(Measuring) or cache(lambda: _measured(read(), settings))
        fit = kept.get(Fitting) or cache(lambda: Fit(Selection(*measured(), settings)))
        vars(self).update(
            settings=settings, _input=source, _shared={Reading: read, Measuring: measured, Fitting: fit}
        )

    @property
    def _source(self) -> FeatureSource:
        source: FeatureSource = self._shared[Measuring]()[0]
        return source

    @property
    def _paths(self) -> tuple[Path, ...]:
        given = self._input if isinstance(self._input, list | tuple) else [self._input]
        return tuple(Path(each) for each in given if isinstance(each, str | PathLike))

    def _context(self, survey: Survey) -> Context:
        return _context(survey, self._paths, self._shared[Reading]())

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


def _measured(read: EventLog | pd.DataFrame, settings: Settings) -> _Measured:
    saved = storage.load(settings.model) if settings.model else None
    if saved and settings.target is None:
        settings = settings.replace(target=saved.model.target)
    if isinstance(read, EventLog):
        return (
            Catalogue(saved.completed(read), settings, saved.profile) if saved else Catalogue(read, settings)
        ), saved
    return ReadyTable(read, settings), saved


def _context(survey: Survey, paths: tuple[Path, ...], read: EventLog | pd.DataFrame) -> Context:
    inquiry = survey.inquiry
    fit, goal = inquiry.fit, inquiry.goal_if_any
    details = Details(
        partial(disclosure, inquiry),
        lambda: fit.graph,
        cache(partial(summarise, inquiry)),
        fit.source.timeline,
        survey.era_of,
        lambda: survey.tally,
        partial(Summariser, survey),
        cache(partial(influences, inquiry)),
        partial(Shortlist, inquiry),
        partial(sliders, inquiry),
        partial(first_what_ifs, inquiry),
        partial(process_map, inquiry),
        survey.in_driver,
        survey.in_era,
        cache(partial(check, read, inquiry)),
    )
    return Context(
        inquiry.settings,
        paths,
        log_name=paths[0].name if len(paths) == 1 else inquiry.log.name if inquiry.log else "the table",
        table=fit.source.table(fit.shown),
        features={name: column.feature for name, column in inquiry.table.columns.items()},
        goal_if_any=goal,
        levers=inquiry.levers,
        left_out=fit.left_out,
        notes=inquiry.notes,
        details=details,
    )


def _ids(cases: Case | Iterable[Case]) -> list[str]:
    return (
        list(map(str, cases)) if isinstance(cases, Iterable) and not isinstance(cases, str) else [str(cases)]
    )


def _signature() -> Signature:
    """`help` and notebooks then show each keyword with its type and default."""
    defaults, keyword = Settings(), Parameter.KEYWORD_ONLY
    return Signature(
        [
            Parameter("source", Parameter.POSITIONAL_OR_KEYWORD, annotation=object),
            Parameter("study", keyword, default=None, annotation=str | PathLike[str] | None),
            *(
                Parameter(name, keyword, default=getattr(defaults, name), annotation=hint)
                for name, hint in get_type_hints(Keywords).items()
            ),
        ]
    )


Study.__signature__ = _signature()  # type: ignore[attr-defined]
