"""The log as it could have been: each missed case under its best explanation, and the others as they were."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from counterflow import progress
from counterflow.features.table import Nature
from counterflow.features.timeline import Step
from counterflow.log.event_log import MICROSECONDS, RESOURCE, EventLog
from counterflow.present.results import Counterfactual
from counterflow.questions.results import Change
from counterflow.values import Kind
from counterflow_bridge.annotations import first_results, log_of
from counterflow_bridge.answers import Answers
from counterflow_bridge.wording import without_flags
from counterflow_bridge.xes import Attributes, Event, Trace

_NAME, _TRANSITION = "concept:name", "lifecycle:transition"


def counterfactual_traces(answers: Answers) -> Iterator[Trace]:
    """Those of the cases that the study's filter keeps."""
    log, results = log_of(answers.study), first_results(answers)
    studied = set(answers.study.inquiry.base.selection.table(()).cases)
    traces = _Traces(log)
    for case, name in enumerate(log.case_ids):
        progress.report("Writing the counterfactual log", case, len(log.case_ids))
        result = results.get(name)
        if result and result.explanations and not result.subject.running:
            yield traces.imagined(case, result.explanations[0])
        elif name in studied or not answers.study.settings.where:
            yield traces.real(case)


class _Traces:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._of_rows = {name: _cells(column) for name, column in log.attributes.items()}
        self._of_cases = {name: _cells(column) for name, column in log.case_attributes.items()}

    def real(self, case: int) -> Trace:
        steps = _real_steps(self._log, case)
        values = [self._recorded(step) for step in steps]
        return Trace(self._own(case, changed=False), self._events(case, steps, values))

    def imagined(self, case: int, best: Counterfactual) -> Trace:
        """Only a time target has a timeline. For others, steps come and go, and the rest keep their times."""
        outcome = best.outcome
        target = Change(best.context.target, best.subject.observed, outcome.predicted)
        changes = [*outcome.changes, *outcome.effects, target]
        real = _real_steps(self._log, case)
        steps = _imagined_steps(best, real) or self._recounted(real, changes)
        own, values = self._own(case, changed=True), [self._recorded(step) for step in steps]
        last_of = {step.activity: recorded for step, recorded in zip(steps, values, strict=True)}
        for change in changes:
            feature = change.feature
            holder = last_of.get(feature.activity) if feature.activity else own
            if feature.attribute and holder is not None and not np.isnan(change.after):
                holder[feature.attribute] = _value(change)
        own |= {"counterflow:explanation": without_flags(best.text), "counterflow:chance": best.probability}
        return Trace(own, self._events(case, steps, values))

    def _recounted(self, steps: list[Step], changes: Sequence[Change]) -> list[Step]:
        for change in changes:
            activity = change.feature.activity
            if change.feature.nature is not Nature.OCCURRENCE or activity not in self._log.activities:
                continue
            places = [place for place, step in enumerate(steps) if step.activity == activity]
            more = int(np.nan_to_num(change.after) - np.nan_to_num(change.before))
            if change.feature.scale.kind is Kind.FLAG and more < 0:
                more = -len(places)
            if more < 0:
                steps = [step for place, step in enumerate(steps) if place not in places[more:]]
            elif more and steps:
                before = places[-1] if places else self._usual_place(steps, activity)
                added = Step(activity, steps[before].end, steps[before].end, None)
                steps[before + 1 : before + 1] = [added] * more
        return steps

    def _usual_place(self, steps: Sequence[Step], activity: str) -> int:
        """Of the step that the activity most often follows in the log."""
        log = self._log
        follows = (log.activity[1:] == log.activities.index(activity)) & (log.case[1:] == log.case[:-1])
        counts = np.bincount(log.activity[:-1][follows], minlength=len(log.activities))
        times = dict(zip(log.activities, counts.tolist(), strict=True))
        return max(range(len(steps)), key=lambda place: (times.get(steps[place].activity, 0), place))

    def _own(self, case: int, changed: bool) -> Attributes:
        recorded = {str(name): cells[case] for name, cells in self._of_cases.items()}
        earlier = [name for name in recorded if name.startswith("counterflow:")]
        return (
            recorded
            | dict.fromkeys(earlier)
            | {_NAME: self._log.case_ids[case], "counterflow:changed": changed}
        )

    def _recorded(self, step: Step) -> Attributes:
        recorded = (
            {str(name): cells[step.row] for name, cells in self._of_rows.items()} if step.row >= 0 else {}
        )
        return recorded | ({RESOURCE: step.resource} if step.resource else {})

    def _events(self, case: int, steps: Sequence[Step], values: Sequence[Attributes]) -> list[Event]:
        log, events = self._log, []
        for step, recorded in zip(steps, values, strict=True):
            offset = int(log.utc_offset[step.row if step.row >= 0 else log.offsets[case]])
            named = recorded | {_NAME: step.activity}
            unfinished = step.row >= 0 and log.unfinished[step.row]
            if unfinished or step.start < step.end:
                events.append(Event(step.start, offset, named | {_TRANSITION: "start"}))
            if not unfinished:  # a log's own statuses stay
                status = (not log.has_starts and recorded.get(_TRANSITION)) or "complete"
                events.append(Event(step.end, offset, named | {_TRANSITION: status}))
        return sorted(events, key=lambda event: event.time)


def _real_steps(log: EventLog, case: int) -> list[Step]:
    rows = slice(log.offsets[case], log.offsets[case + 1])
    starts, ends = (log.start[rows] / MICROSECONDS).tolist(), (log.end[rows] / MICROSECONDS).tolist()
    return [
        Step(log.activities[log.activity[row]], start, end, None, row)
        for row, (start, end) in enumerate(zip(starts, ends, strict=True), int(rows.start))
    ]


def _imagined_steps(counterfactual: Counterfactual, real: Sequence[Step]) -> list[Step]:
    """Empty unless the target is a time. What came after the target follows it at the same distance."""
    if not (timeline := counterfactual.outcome.timeline):
        return []
    covered = counterfactual.context.details.timeline(counterfactual.subject.row)
    rows = {step.row for step in (*covered, *timeline)}
    later = [step for step in real if step.row not in rows]
    if not later:
        return list(timeline)
    move = max(step.end for step in timeline) - max((step.end for step in covered), default=later[0].start)
    return [*timeline, *(step._replace(start=step.start + move, end=step.end + move) for step in later)]


def _cells(column: pd.Series) -> list[object]:
    return list(column.astype(object).where(column.notna(), None))


def _value(change: Change) -> object:
    scale = change.feature.scale
    plain = scale.plain(change.after)
    return (
        pd.Timestamp(str(plain))
        if scale.kind is Kind.DATE
        else float(change.after)
        if scale.numeric
        else plain
    )
