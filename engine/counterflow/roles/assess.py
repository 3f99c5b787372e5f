"""One assessment for each feature. Detectors only propose, and the user's word wins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from counterflow.errors import InputError
from counterflow.features.process import Process
from counterflow.features.recording import BOOKKEEPING
from counterflow.features.table import Column, Feature, Nature, SituationTable
from counterflow.log.event_log import MICROSECONDS
from counterflow.roles.assessment import Assessment, Role
from counterflow.roles.attributes import Attributes
from counterflow.roles.choices import Choice
from counterflow.roles.identifiers import identifies
from counterflow.roles.leaks import audit
from counterflow.roles.waits import time_role
from counterflow.spelling import Spellings
from counterflow.values import Floats, Ints, Kind

_REPEATED = 0.02  # of a step's cases; with fewer, how often it is done is only whether it is
_SKIPPED = 0.1  # of the cases; where fewer lack a step, that is a slip and no way to work
_ONE_ACT = 5  # seconds between events that one click records
_EARLIER_ROUND = 0.05  # a step's share of first situations, against its share of later ones


def assess(
    table: SituationTable, process: Process | None, choices: Sequence[Choice]
) -> dict[str, Assessment]:
    """What the data proposes for each feature but the target. A ready-made table has no `process`."""
    leaks, attributes = audit(table), process and Attributes(process)
    found = {}
    for name, column in table.columns.items():
        if name == table.target:
            continue
        if column.feature.nature is not Nature.OWNER and (reason := identifies(column, table)):
            found[name] = Assessment(Role.ID, reason)
        elif name in leaks:
            found[name] = Assessment(Role.HINDSIGHT, leaks[name])
        elif process and attributes:
            found[name] = _in_a_log(column, table, process, attributes)
        elif column.feature.nature is Nature.OWNER:
            found[name] = Assessment(Role.PERSON, "it says who does the work")
        else:
            found[name] = Assessment(Role.DECISION, "a table does not show how its columns came about")
        found[name] = _unless_idle(found[name], column, table)
    ids = {table[name].feature.attribute: each for name, each in found.items() if each.role is Role.ID}
    found |= {name: ids[key] for name in found if (key := table[name].feature.attribute) and key in ids}
    for choice in choices:
        found |= _alternatives(choice, table, found, process)
    return found


def stated_roles(
    roles: Mapping[str, str], features: Sequence[Feature], resolve: Callable[[str], str]
) -> dict[str, Role]:
    """By canonical name. An attribute's bare name stands for it at every activity, unless one is named."""
    attributes = Spellings({feature.attribute for feature in features if feature.attribute})
    broad, exact = dict[str, Role](), dict[str, Role]()
    for text, role in roles.items():
        try:
            exact[resolve(text)] = Role(role)
        except InputError:
            if not (attribute := attributes.find(text)):
                raise
            broad |= {feature.name: Role(role) for feature in features if feature.attribute == attribute}
    return broad | exact


def overruled(proposed: Assessment, role: Role, how: str) -> Assessment:
    """The detector's reason is kept where it disagrees."""
    reason = how if role is proposed.role else f"{how}, although {proposed.reason}"
    return Assessment(role, reason, stated=True)


def _in_a_log(column: Column, table: SituationTable, process: Process, attributes: Attributes) -> Assessment:
    feature, step = column.feature, column.feature.activity
    if step and process.activities_of(step) <= process.timers.triggered:
        return Assessment(Role.HINDSIGHT, f"passing time triggers {step}, so it follows from a long case")
    if feature.nature is Nature.OWNER:
        return _of_person(feature, table)
    if feature.nature is Nature.TIME:
        if feature.wait and step and _is_a_comeback(step, process):
            return Assessment(
                Role.FACT, f"{step} comes long after most cases are over, so nobody waits for it"
            )
        found = time_role(column, table[table.target], step and attributes.measured_by(step))
        if table[table.target].feature.nature is not Nature.TIME and _is_mostly_repeated(feature, table):
            return found.refused("it adds up over several rounds, which tells how the case went on")
        return found
    if feature.nature is Nature.OCCURRENCE and step:
        return _of_count(column, step, process, attributes)
    if feature.attribute is None:
        summary = feature.nature is Nature.DERIVED
        return Assessment(Role.FACT, "it sums up the case's course" if summary else "it is a circumstance")
    if feature.attribute in process.log.case_attributes and feature.attribute not in process.log.attributes:
        if feature.attribute == process.parent:
            return Assessment(Role.ID, "it is an id that small sets of cases share")
        return attributes.of_case(feature.attribute) or Assessment(Role.FACT, "it is constant in the case")
    assert step
    return _of_event_attribute(feature, step, table[table.target].feature, process, attributes)


def _of_person(feature: Feature, table: SituationTable) -> Assessment:
    found = Assessment(
        Role.PERSON, "it says who does the work" if feature.activity else "it says who owns the case"
    )
    if _is_mostly_repeated(feature, table):
        return found.refused("it is who did the last of several rounds, which tells how the case went on")
    return found


def _is_mostly_repeated(feature: Feature, table: SituationTable) -> bool:
    """Of the step that a feature is measured at, in the cases that have it."""
    counts = table[feature.gate].values if feature.gate in table.columns and feature.gate else np.zeros(0)
    return bool(2 * np.sum(counts > 1) > np.sum(counts > 0))


def _of_event_attribute(
    feature: Feature, step: str, target: Feature, process: Process, attributes: Attributes
) -> Assessment:
    assert feature.attribute
    if feature.attribute in BOOKKEEPING:
        return Assessment(Role.FACT, "it is the log's own bookkeeping")
    if found := attributes.of_event(feature.attribute, step):
        return found
    if feature.scale.kind is Kind.DATE:
        return Assessment(Role.FACT, "it is a date")
    is_an_ending = feature.closing or (_is_last(step, process) and _is_optional(process.counts(step)))
    if is_an_ending and step != target.activity:
        return Assessment(Role.FACT, f"it is recorded as the case ends in {step}")
    return Assessment(Role.DECISION, f"it is set at {step}, as far as the log shows")


def _of_count(column: Column, step: str, process: Process, attributes: Attributes) -> Assessment:
    counts = column.values[column.observed]
    repeated = np.sum(counts > 1) >= _REPEATED * max(int(np.sum(counts > 0)), 1)
    optional = _is_optional(counts) and not column.feature.ending
    if column.feature.closing or _is_last(step, process):
        return Assessment(Role.FACT, "it is how a case ends")
    if not column.feature.ending and _comes_with_the_ending(step, process):
        return Assessment(Role.HINDSIGHT, "it is mostly recorded in one act with how the case ends")
    if measurement := attributes.measured_by(step):
        return Assessment(Role.FACT, f"it is how often {measurement} was measured")
    goes_on = _follows_itself(step, process)
    if optional:
        return Assessment(Role.DECISION, "some cases do without it", goes_on=goes_on)
    if repeated:
        return Assessment(Role.DECISION, "some cases repeat it", required=True, goes_on=goes_on)
    deciding = column.feature.ending
    return Assessment(
        Role.FACT, "without it, a case ends otherwise" if deciding else "nearly every case does it once"
    )


def _follows_itself(step: str, process: Process) -> bool:
    """Whether most of its repeats come with no other step since the last."""
    rows = process.rows(step)
    is_repeat = np.diff(process.log.case[rows]) == 0
    return bool(2 * np.sum(is_repeat & (np.diff(rows) == 1)) > is_repeat.sum())


def _is_optional(counts: Floats | Ints) -> bool:
    return bool(np.sum(counts == 0) >= _SKIPPED * len(counts))


def _comes_with_the_ending(step: str, process: Process) -> bool:
    """A log of dates without times cannot show that."""
    log, rivals = process.log, sorted(process.endings.rivals & process.by_activity.keys())
    if not rivals or not np.any(np.diff(log.end[process.rows(*rivals)]) % (3600 * MICROSECONDS)):
        return False
    rows, endings = process.rows(step), process.rows(*rivals)
    ended = np.full(len(process.first), np.nan)
    ended[log.case[endings]] = log.end[endings]
    together = np.abs(ended[log.case[rows]] - log.end[rows]) <= _ONE_ACT * MICROSECONDS
    return 2 * process.cases_with(rows[together]) > process.cases_with(rows)


def _is_last(step: str, process: Process) -> bool:
    """Whether it is the last event of most finished cases that have it."""
    rows = process.rows(step)
    rows = rows[~process.running[process.log.case[rows]]]
    cases = process.log.case[rows]
    return bool(2 * np.sum(rows + 1 == process.stop[cases]) > process.cases_with(rows))


def _is_a_comeback(step: str, process: Process) -> bool:
    """It mostly follows a usual end, after a silence that is longer than the case had lasted."""
    log, rows = process.log, process.rows(step)
    earlier = rows[rows > process.first[log.case[rows]]] - 1
    late = log.end[earlier + 1] - log.end[earlier] > log.end[earlier] - log.first[log.case[earlier]]
    if 2 * late.sum() <= len(rows):
        return False
    ends = [code for code in np.unique(log.activity[earlier]) if _is_last(log.activities[code], process)]
    return bool(2 * np.sum(late & np.isin(log.activity[earlier], ends)) > len(rows))


def _unless_idle(found: Assessment, column: Column, table: SituationTable) -> Assessment:
    """A lever needs another value to move to, and a situation that would still have come about."""
    values = column.values[column.observed]
    if not len(values) or values.min() == values.max():
        reason = "it never varies" if len(values) else "it has no values"
        return Assessment(Role.FACT, reason) if found.role is Role.DECISION else found.refused(reason)
    count = table.columns.get(column.feature.gate or column.feature.name)
    first = table.situations == 1
    if count is None or count.feature.nature is not Nature.OCCURRENCE or first.all() or not first.any():
        return found
    done = count.values > 0
    if done[first].mean() < _EARLIER_ROUND * done[~first].mean():
        return found.refused("it belongs to an earlier situation of the case")
    return found


def _alternatives(
    choice: Choice, table: SituationTable, found: Mapping[str, Assessment], process: Process | None
) -> dict[str, Assessment]:
    """A choice is a decision as far as two of its alternatives are. One that is an ending is none."""
    features = [table[name].feature for name in choice.alternatives]
    if process is None or features[0].nature is not Nature.OCCURRENCE:
        decisions = [feature.name for feature in features if found[feature.name].role is Role.DECISION]
    else:
        endings = process.endings.separating | process.endings.rivals
        decisions = [f.name for f in features if f.activity not in endings and found[f.name].role.is_cause]
    if len(decisions) + choice.optional < 2:
        alone = "without it, a case ends otherwise"
        return {name: Assessment(Role.FACT, alone) for name in decisions if found[name].role is Role.DECISION}
    ways = ", ".join(feature.attribute or str(feature.activity) for feature in features)
    reason = f"it is one way of the choice between {ways}"
    return {name: replace(found[name], role=Role.DECISION, reason=reason) for name in decisions}
