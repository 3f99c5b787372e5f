"""The report: one page on the whole log, some cases and the model. Its size is bounded, whatever the log's."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from counterflow.errors import InputError
from counterflow.present import html
from counterflow.present.assumptions import assumptions
from counterflow.present.blocks import Block, Code, Heading, Items, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.export import number
from counterflow.present.graph import GraphView
from counterflow.present.model import ModelView
from counterflow.present.overview import Overview
from counterflow.present.phrases import chance, opening
from counterflow.present.remarks import STATUS_WORDS
from counterflow.present.results import Result
from counterflow.present.sentences import caption
from counterflow.questions.results import Status

_MOST_DRAWN = 3
_MOST_IN_FULL = 50  # of the cases asked for by name
_MOST_ROWS = 20_000


_Row = tuple[tuple[str, ...], tuple[float | None, ...]]


class Report:
    """Takes results batch by batch."""

    def __init__(self, context: Context, whole_log: bool) -> None:
        self._context, self._whole_log = context, whole_log
        self._in_full: list[Result] = []
        self._rows: list[_Row] = []

    def add(self, results: Iterable[Result]) -> None:
        results = list(results)
        self._rows += map(_row, results[: _MOST_ROWS - len(self._rows)])
        if self._whole_log:
            self._in_full = heapq.nlargest(_MOST_DRAWN, self._in_full + results, key=self._interest)
        else:
            self._in_full += results[: _MOST_IN_FULL - len(self._in_full)]

    def to_html(self, overview: Overview | None) -> str:
        from counterflow.present import pictures

        context = self._context
        several = overview if self._whole_log or len(self._rows) > _MOST_DRAWN else None
        cases = [
            (result, pictures.of_case(result) if index < _MOST_DRAWN else {})
            for index, result in enumerate(self._in_full)
        ]
        graph = None if context.correlational else GraphView(context, context.details.graph())
        return html.render(
            "report.html",
            title=self._title(),
            context=context,
            target=opening(context.target.label),
            whole_log=self._whole_log,
            overview=several,
            overview_pictures=pictures.of_log(several) if several else [],
            rows=self._rows,
            cases=cases,
            graph=graph and pictures.of_graph(graph),
            model=graph and ModelView(context, graph),
            caption=caption,
            basis=self._basis(),
            status_words=STATUS_WORDS,
        )

    def _title(self) -> str:
        if self._whole_log or len({result.case for result in self._in_full}) > 1:
            return "What would have met the goal"
        return f"What would have helped case {self._in_full[0].case}" if self._rows else "The causal model"

    def _interest(self, result: Result) -> tuple[bool, bool, float]:
        """The cases to show in full are those furthest from the goal that could have met it."""
        goal, observed = self._context.goal, result.subject.observed
        gap = 0.0 if goal.values or math.isnan(observed) else max(goal.low - observed, observed - goal.high)
        best = result.answer.explanations[:1]
        chances = [each.outcome.probability or 0 for each in best if goal.values]
        return result.answer.status is Status.REACHED, bool(best), gap + sum(chances)

    def _basis(self) -> list[Block]:
        context = self._context
        blocks: list[Block] = [Heading("Assumptions"), Items(assumptions(context))]
        if context.notes:
            blocks += [Heading("Notes"), Items(context.notes)]
        if context.left_out:
            blocks += [Heading("Left out, and why"), _left_out(context.left_out)]
        try:
            study = Code(context.settings.to_toml())
        except InputError as error:
            return [*blocks, Heading("Settings"), Paragraph(str(error))]
        how = "Save this as study.toml, and give it with --study study.toml and the same log."
        return [*blocks, Heading("Settings that reproduce this report"), Paragraph(how, aside=True), study]


def _left_out(reasons: Mapping[str, str]) -> Table:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    rarest_first = sorted(names.items(), key=lambda item: len(item[1]))
    return Table(
        ["Reason", "Features"], [[opening(reason), "; ".join(some)] for reason, some in rarest_first]
    )


def _row(result: Result) -> _Row:
    """A line of the table of cases: each cell's text, and the number that it sorts by."""
    subject, best = result.subject, next(iter(result.explanations), None)
    case = f"{result.case} ({result.situation})" if result.context.repeats else result.case
    cells = (case, result.observed_text, STATUS_WORDS[result.answer.status])
    if best is None:
        return (*cells, "", "", ""), (None, number(subject.observed))
    keys = (None, number(subject.observed), None, None, number(best.outcome.predicted), best.probability)
    return (
        *cells,
        caption(best.outcome.changes, "\n"),
        best.predicted_text,
        chance(best.probability or 0),
    ), keys
