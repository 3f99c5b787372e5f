"""The three kinds of report: on explanations, on a what-if and on the model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from counterflow.present import html
from counterflow.present.context import Context
from counterflow.present.explanations import WhatIfs
from counterflow.present.overview import Overview
from counterflow.present.phrases import case_name, counted
from counterflow.present.report import packing
from counterflow.present.report.basis import assumptions, basis
from counterflow.present.report.cases import CaseWriter
from counterflow.present.report.filters import Filters
from counterflow.present.report.model import model_section
from counterflow.present.report.opening import opening_section
from counterflow.present.report.process_map import map_section
from counterflow.present.report.trust import trust
from counterflow.present.results import Counterfactual, Result
from counterflow.present.view import Json
from counterflow.questions.results import Answer, Outcome

MOST_CASES = 6_000
_MOST_UNLISTED = 3  # so few cases are shown in full, without a table


class Report:
    """Takes results batch by batch, and keeps a bounded number of them."""

    def __init__(self, context: Context, whole_log: bool) -> None:
        self._context, self._whole_log = _for_sharing(context), whole_log
        self._shortlist = context.details.shortlist(MOST_CASES)
        self._first: list[Answer] = []

    def add(self, results: Iterable[Result]) -> None:
        answers = [result.answer for result in results]
        self._first += answers[: _MOST_UNLISTED - len(self._first)]
        self._shortlist.add(answers)

    def to_html(self, overview: Overview) -> str:
        if self._whole_log or self._shortlist.seen > _MOST_UNLISTED:
            return self._with_table(replace(overview, context=self._context))
        writer = CaseWriter(self._context)
        records = list(writer.answers(self._first, featured=self._first))
        title = f"What would have helped {_named([each.situation.case for each in self._first])}"
        results = [Result(self._context, each.situation, each) for each in self._first]
        return _page(
            self._context,
            title,
            writer.shared() | {"cases": records},
            _advice(self._first),
            without_script=results,
            trust=trust(self._context, self._shortlist.verdicts, len(results), whole_log=False),
        )

    def _with_table(self, overview: Overview) -> str:
        context, shortlist, writer = self._context, self._shortlist, CaseWriter(self._context)
        kept = shortlist.answers()
        featured = shortlist.featured(kept)
        kept = list({each.situation.row: each for each in [*featured, *kept]}.values())
        rows = list(map(writer.row, kept))
        chunks, count = packing.chunks(writer.answers(kept, featured), rows)
        listed = kept[:count]
        place = {each.situation.row: index for index, each in enumerate(listed)}
        filters = Filters(np.array(list(place), dtype=np.int64))
        answer = opening_section(overview, shortlist, listed, filters)
        process_map = map_section(context, filters) if self._whole_log else None
        data = writer.shared() | {
            "rows": rows[:count],
            "order": [place[each.situation.row] for each in shortlist.ranked(listed)],
            "featured": [place[each.situation.row] for each in featured],
            "chunks": chunks,
            "chunkSize": packing.CHUNK,
            "filters": filters.members(),
            **packing.unlisted(shortlist.standings() if self._whole_log else {}, listed),
        }
        return _page(
            context,
            "What would have met the goal",
            data,
            _advice(listed),
            without_script=[Result(context, each.situation, each) for each in featured],
            filters=filters.groups(),
            kept=self._kept(overview, count),
            opening=answer,
            process_map=process_map,
        )

    def _kept(self, overview: Overview, count: int) -> str:
        """Which cases the table holds, unless it is all."""
        noun, seen, said = self._context.noun, self._shortlist.seen, []
        if overview.summary.sampled:
            said.append(f"Only a random sample of {counted(seen, noun)} was explained.")
        if count < seen:
            said.append(
                f"To stay small, this file keeps {count:,} of the {counted(seen, noun)} that were explained: "
                "half are the worst, and half a random sample. The figures above count them all."
            )
        return " ".join(said)


def what_if_report(context: Context, results: Sequence[Counterfactual]) -> str:
    context = _for_sharing(context)
    writer, shown = CaseWriter(context), results[: packing.CHUNK]
    more = f"These are the first {len(shown):,} of {len(results):,}." if len(shown) < len(results) else ""
    title = f"What if {_named([each.case for each in results])} had gone differently"
    data = writer.shared() | {"cases": [writer.what_if(each.subject, each.outcome) for each in shown]}
    return _page(
        context,
        title,
        data,
        [each.outcome for each in shown],
        without_script=[WhatIfs(context, shown)],
        kept=more,
    )


def model_report(context: Context) -> str:
    return _page(_for_sharing(context), "The causal model", {"cases": []}, None)


def _page(
    context: Context,
    title: str,
    data: Json,
    advice: Sequence[Outcome] | None,
    **parts: object,
) -> str:
    return html.render(
        "report/page.html",
        **{"opening": None, "process_map": None, "without_script": (), "kept": "", "trust": None, **parts},
        title=title,
        context=context,
        data=packing.as_script(data),
        model=None if context.correlational else model_section(context, advice),
        assumptions=assumptions(context),
        basis=basis(context),
    )


def _advice(answers: Iterable[Answer]) -> list[Outcome]:
    return [each.outcome for answer in answers for each in answer.explanations]


def _named(cases: Sequence[str]) -> str:
    if len(distinct := set(cases)) != 1:
        return counted(len(distinct), "case")
    return case_name(cases[0], capital=False)


def _for_sharing(context: Context) -> Context:
    """A report is passed on, so it names no folder of this machine."""
    paths = tuple(Path(path.name) for path in context.paths)
    return replace(context, paths=paths, settings=context.settings.for_sharing())
