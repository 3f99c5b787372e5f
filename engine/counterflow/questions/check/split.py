"""A model of the earlier cases alone, applied to the whole log."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from counterflow.errors import InputError
from counterflow.features.catalogue import Catalogue
from counterflow.features.ready_table import ReadyTable
from counterflow.features.source import FeatureSource
from counterflow.features.table import SituationTable
from counterflow.log.event_log import MICROSECONDS, EventLog
from counterflow.model.saved import SavedModel
from counterflow.model.selection import EDGES, Selection
from counterflow.profile.process_profile import ProcessProfile
from counterflow.questions.fit import Fit
from counterflow.questions.inquiry import Inquiry
from counterflow.settings import Settings
from counterflow.values import Bools

_EARLIER = 0.7  # of the finished situations
_FEWEST = 30  # on each side


@dataclass(frozen=True, eq=False)
class Split:
    inquiry: Inquiry  # of the whole log, by what the earlier cases show
    later: Bools  # by situation
    cut: float
    notes: tuple[str, ...]


class _EarlierFit(Fit):
    """Its ranges, overlap and evidence come from the earlier cases too."""

    def __init__(self, selection: Selection, later: Bools) -> None:
        super().__init__(selection)
        self._later = later

    @cached_property
    def reference(self) -> SituationTable:
        return self.table.take(self.table.finished & ~self._later)


def split(read: EventLog | pd.DataFrame, whole: Inquiry) -> Split:
    """A log is split by when its cases began, and a table by the order of its rows."""
    settings = whole.settings.replace(cases=(), case_limits={})
    if settings.model or settings.predictor is not None:
        unwanted = "--model" if settings.model else "--predictor"
        raise InputError(f"A check learns its own causal model, from the earlier cases. Drop {unwanted}.")
    table = whole.base.selection.table(())
    order = table.starts if isinstance(read, EventLog) else pd.factorize(table.cases)[0].astype(np.float64)
    judged = table.finished & table[table.target].observed
    cut = float(np.quantile(order[judged], _EARLIER, method="higher")) if judged.any() else np.inf
    later = order >= cut
    if min(counts := ((judged & ~later).sum(), (judged & later).sum())) < _FEWEST:
        raise InputError(
            f"A check needs at least {_FEWEST} finished cases to learn from and as many that began later, "
            f"and here there are {counts[0]} and {counts[1]}. Use a longer log, or loosen --where."
        )
    try:
        learned = Inquiry(Fit(Selection(_earlier(read, whole, later, cut), None, settings)), settings)
        saved = learned.fit.saved
    except InputError as error:
        raise InputError(f"In the earlier cases, which a check learns from: {error}") from error
    applied = settings.replace(**{name: getattr(Settings(), name) for name in (*EDGES, "discovery")})
    selection = _selection(read, saved, applied)
    if isinstance(read, EventLog):  # by the earlier cases' profile, other cases may count as running
        later = selection.table(()).starts >= cut
    fit = _EarlierFit(selection, later)
    return Split(Inquiry(fit, applied), later, cut if isinstance(read, EventLog) else np.nan, learned.notes)


def _selection(read: EventLog | pd.DataFrame, saved: SavedModel, settings: Settings) -> Selection:
    if isinstance(read, EventLog):
        return Selection(Catalogue(read, settings, saved.profile), saved, settings)
    return Selection(ReadyTable(read, settings), saved, settings)


def _earlier(read: EventLog | pd.DataFrame, whole: Inquiry, later: Bools, cut: float) -> FeatureSource:
    """Which cases had finished is told by the whole log: without the later ones, it would seem cut off elsewhere."""
    settings = whole.settings
    if isinstance(read, EventLog) and (process := whole.base.source.process):
        profile = process.profile
        finishing = ProcessProfile(profile.closers or (), profile.closers, profile.stops)
        return Catalogue(_only(read, read.first / MICROSECONDS < cut), settings, finishing)
    assert isinstance(read, pd.DataFrame)
    every, chosen = ReadyTable(read, settings.replace(where=())).table(()), whole.base.selection.table(())
    return ReadyTable(read[pd.Series(every.cases).isin(chosen.cases[~later]).to_numpy()], settings)


def _only(log: EventLog, cases: Bools) -> EventLog:
    rows = cases[log.case]
    used, activity = np.unique(log.activity[rows], return_inverse=True)
    return replace(
        log,
        case_ids=log.case_ids[cases],
        offsets=np.append(0, np.diff(log.offsets)[cases].cumsum()),
        first=log.first[cases],
        last=log.last[cases],
        activities=tuple(log.activities[code] for code in used),
        activity=activity.astype(np.int32),
        start=log.start[rows],
        end=log.end[rows],
        unfinished=log.unfinished[rows],
        utc_offset=log.utc_offset[rows],
        attributes=log.attributes[rows].reset_index(drop=True),
        case_attributes=log.case_attributes[cases].reset_index(drop=True),
    )
