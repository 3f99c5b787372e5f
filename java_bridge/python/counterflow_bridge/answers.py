"""A study with the answers that it has given, so that the summary, the cases and the logs share them."""

from collections.abc import Sequence

import numpy as np

from counterflow.present.explanations import Explanations
from counterflow.present.results import Result
from counterflow.questions.choosing import sampled
from counterflow.questions.explain import explain
from counterflow.study import Study
from counterflow.values import Ints


class Answers:
    """What was found before a cancellation is kept, so the next request goes on from there."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.known: dict[int, Result] = {}  # by the situation's row

    def of_cases(self, cases: Sequence[str], situation: int | None = None) -> Explanations:
        rows = self.study.inquiry.rows(cases, situation or self.study.settings.situation)
        return Explanations(self.study.context, self._results(rows))

    def of_all(self, sample: int | None = None) -> Explanations:
        """Every situation that missed the goal or is still running, or a sample of them."""
        study = self.study if sample == self.study.settings.sample else self.study.replace(sample=sample)
        rows = study.inquiry.rows(None, study.settings.situation)
        chosen = sampled(study.inquiry.table, rows, sample, study.settings.seed)
        return Explanations(study.context, self._results(chosen), whole_log=True)

    def _results(self, rows: Ints) -> list[Result]:
        if len(unknown := rows[~np.isin(rows, list(self.known))]):
            for batch in explain(self.study.inquiry, unknown):
                self.known |= {each.subject.row: each for each in Explanations.of(self.study.context, batch)}
        return [self.known[row] for row in rows.tolist()]
