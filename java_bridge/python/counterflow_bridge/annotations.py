"""What came of each case of the log, for ProM to write beside it."""

from collections.abc import Iterator

import numpy as np

from counterflow.errors import InputError
from counterflow.log.event_log import EventLog
from counterflow.present.results import Result
from counterflow.questions.results import Status
from counterflow.study import Study
from counterflow_bridge.answers import Answers
from counterflow_bridge.wording import without_flags

LEFT_OUT = "left_out"


def log_of(study: Study) -> EventLog:
    if study.log is None:
        raise InputError("A table has no cases with events. Ask about an event log.")
    return study.log


def annotations(answers: Answers, explained: bool) -> Iterator[dict[str, object]]:
    """In the log's order. A case with several situations is told by the first that missed the goal."""
    study = answers.study
    table = study.inquiry.base.selection.table(())
    open_rows = study.inquiry.rows(None, study.settings.situation)
    missed = set(table.cases[open_rows[table.finished[open_rows]]])
    running = set(table.cases[open_rows]) - missed
    measured = set(table.cases[np.asarray(table[table.target].observed)])
    results = first_results(answers) if explained else {}
    for case in log_of(study).case_ids:
        status = Status.ALREADY_MET.value if case in measured else LEFT_OUT
        status = "missed" if case in missed else "running" if case in running else status
        told = _told(results[case]) if case in results else {"status": status}
        yield {"case": case, "missed": case in missed, **told}


def first_results(answers: Answers) -> dict[str, Result]:
    """By case, the answer for its first missed situation, or else for its first running one."""
    results = sorted(answers.of_all(), key=lambda result: result.subject.running)
    return {result.case: result for result in reversed(results)}


def _told(result: Result) -> dict[str, object]:
    best = next(iter(result.explanations), None)
    return {
        "status": result.status,
        "explanation": without_flags(best.text if best else result.verdict),
        "chance": best.probability if best else None,
    }
