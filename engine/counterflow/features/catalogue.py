"""The features that a log offers, and the situation table for a target."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.candidates import candidates
from counterflow.features.join import joined
from counterflow.features.measures.definition import Term
from counterflow.features.offer import Offer
from counterflow.features.process import Process
from counterflow.features.situations import Phase, whole_cases
from counterflow.features.table import NO_TARGET, Column, Nature, SituationTable
from counterflow.features.target import Target
from counterflow.features.time_spent import TimeSpent, TimeUse
from counterflow.features.timeline import Step, timeline
from counterflow.features.vocabulary import Vocabulary
from counterflow.log.event_log import MICROSECONDS, EventLog
from counterflow.profile.batches import clusters
from counterflow.profile.process_profile import ProcessProfile
from counterflow.settings import Settings
from counterflow.values import Floats, Ints


class Catalogue:
    """A `FeatureSource` over a log. Each column is computed once."""

    def __init__(self, log: EventLog, settings: Settings, saved: ProcessProfile | None = None) -> None:
        if not len(log.end):
            raise InputError(f"{log.name} has no events to measure. Is it the right file?")
        log, self._join_notes = joined(log, settings)
        self._settings = settings
        self.process = Process(log, settings, saved)
        self._vocabulary = Vocabulary(self.process)
        self._columns: dict[str, Column] = {}

    def resolve(self, name: str) -> str:
        return self._vocabulary.term(name).name

    def offers(self) -> tuple[Offer, ...]:
        return self._vocabulary.offers()

    def default_names(self) -> tuple[str, ...]:
        terms = candidates(self.target, self._vocabulary)
        return tuple(term.name for term in terms if self._informs(term))

    def table(self, names: Iterable[str]) -> SituationTable:
        return self._rows.with_columns(self._column(self._vocabulary.term(name)) for name in names)

    def keep_only(self, names: Collection[str]) -> None:
        self._columns = {name: column for name, column in self._columns.items() if name in names}

    def settable_by(self, activity: str, table: SituationTable) -> set[str]:
        cases = whole_cases(self.process).take(self.target.situations.case)
        point = cases.last_moment(cases.hits(self.process.step(activity)), Phase.DONE)
        every = self.table(table.columns)
        return {name for name in table.columns if _usually_by(every[name].moments, point)}

    def time_spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        return self.time_use.spent(np.asarray(rows))

    @cached_property
    def time_use(self) -> TimeUse:
        return TimeUse(self.target)

    def timeline(self, row: int) -> tuple[Step, ...]:
        return timeline(self.target.situations, row)

    @cached_property
    def target(self) -> Target:
        if self._settings.target is None:
            raise InputError(NO_TARGET)
        return Target.named(self._settings.target, self._vocabulary).where(self._settings.where)

    @cached_property
    def _rows(self) -> SituationTable:
        """The table with the target alone."""
        target, situations = self.target, self.target.situations
        return SituationTable(
            target.term.name,
            {target.term.name: self._column(target.term)},
            cases=self.process.log.case_ids[situations.case],
            situations=target.numbers,
            finished=~situations.pending,
            clusters=clusters(self.process, self.process.parent)[situations.case],
            endings=target.endings,
            times=situations.times,
            starts=situations.at_start(self.process.log.first[situations.case] / MICROSECONDS).values,
            notes=self._notes(),
        )

    def _notes(self) -> tuple[str, ...]:
        notes, running = list(self._join_notes), self.process.running
        share = f"{running.sum():,} of the {len(running):,} cases"
        if running.any() and self._settings.end_activities:
            notes.append(f"Still running, as no end activity has happened: {share}.")
        elif running.any():
            notes.append(
                f"Taken to be still running when the log was exported: {share}. "
                "--end-activity names the activities that finish a case."
            )
        if stale := np.count_nonzero(self.process.silence < 0):
            notes.append(
                f"Silent for longer than any finished case took: {stale:,} of the running cases. "
                "Their forecasts count only the time up to their last event, as if they went on from there."
            )
        if self.process.parent and not self._settings.cluster:
            notes.append(
                f"Cases with the same {self.process.parent} are resampled together. --cluster names another id."
            )
        return tuple(notes)

    def _informs(self, term: Term) -> bool:
        """A time does not if it is always 0, or if it is the target under another name."""
        if term.measure.nature is not Nature.TIME:
            return True
        values = self._column(term).values
        is_target = not self.target.term.measure.elapsed and np.array_equal(values, self.target.column.values)
        if np.nansum(values) and not is_target:
            return True
        del self._columns[term.name]
        return False

    def _column(self, term: Term) -> Column:
        if term.name not in self._columns:
            progress.report("Measuring features", len(self._columns))
            self._columns[term.name] = self.target.measure(term)
        return self._columns[term.name]


def _usually_by(moments: Floats, point: Floats) -> bool:
    """What never shares a case with the point goes by its usual place in a case."""
    both = ~np.isnan(moments + point)
    if both.any():
        return bool(np.mean(moments[both] <= point[both]) > 0.5)
    if np.isnan(moments).all() or np.isnan(point).all():
        return False
    return bool(np.nanmedian(moments) <= np.nanmedian(point))
