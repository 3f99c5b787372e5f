"""The check itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from counterflow.log.event_log import EventLog
from counterflow.questions.check.advice import advice
from counterflow.questions.check.predictions import predictions
from counterflow.questions.check.results import Advice, Check, Predictions, Standing
from counterflow.questions.check.split import split
from counterflow.questions.choosing import sampled
from counterflow.questions.evidence.record import Record
from counterflow.questions.explain import explain
from counterflow.questions.inquiry import Inquiry

_PREDICTED = 2000
_EXPLAINED = 200  # unless --sample says otherwise
_MOST = 2 / 3  # of the advice that could be judged, by how often it is given


def check(read: EventLog | pd.DataFrame, whole: Inquiry, most_explained: int = _EXPLAINED) -> Check:
    """`whole` asks its question of all that was `read`. Its model is not needed, and is not learned."""
    goal, seed, halves = whole.goal, whole.settings.seed, split(read, whole)
    inquiry, table = halves.inquiry, halves.inquiry.table
    judged = table.finished & table[table.target].observed
    met, later = goal.met(table[table.target].values), judged & halves.later
    unseen = inquiry.fit.learned_table.take(sampled(table, np.flatnonzero(later), _PREDICTED, seed))
    foreseen = predictions(inquiry.fit.model, unseen, goal, float(met[judged & ~halves.later].mean()))

    missed = sampled(table, np.flatnonzero(later & ~met), whole.settings.sample or most_explained, seed)
    answers = [answer for batch in explain(inquiry, missed) for answer in batch]
    earlier = inquiry.question.comparison
    assert earlier
    recent = replace(
        earlier, record=Record.of(table.take(later), earlier.record.moves, earlier.record.people)
    )
    pieces = advice(answers, table, earlier, recent, goal)
    return Check(
        _overall(foreseen, pieces),
        halves.cut,
        int((judged & ~halves.later).sum()),
        int(later.sum()),
        int((halves.later & ~table.finished).sum()),
        len(answers),
        sum(bool(answer.explanations) for answer in answers),
        foreseen,
        pieces,
        halves.notes,
    )


def _overall(foreseen: Predictions, pieces: Sequence[Advice]) -> Standing:
    """The advice decides, as that is what is acted on. Predictions that failed leave it only partly borne out."""
    given = {
        standing: sum(each.cases for each in pieces if each.standing is standing) for standing in Standing
    }
    judged = sum(given.values()) - given[Standing.UNCLEAR]
    if not judged:
        return Standing.FAILED if foreseen.standing is Standing.FAILED else Standing.UNCLEAR
    if given[Standing.FAILED] >= _MOST * judged:
        return Standing.FAILED
    sound = not given[Standing.FAILED] and foreseen.standing is not Standing.FAILED
    return Standing.HELD if sound and given[Standing.HELD] >= _MOST * judged else Standing.PARTLY
