"""One summary of many answers: how many cases could be saved, and by which changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median, median_low
from typing import NamedTuple

import numpy as np

from counterflow.features.table import CASE_START, Cell, Feature
from counterflow.features.time_spent import TimeSpent
from counterflow.questions.credit import Plan, credits
from counterflow.questions.drivers.conditions import Condition
from counterflow.questions.drivers.rates import Z_90
from counterflow.questions.drivers.results import Findings
from counterflow.questions.drivers.segments import find_segments, members
from counterflow.questions.drivers.survey import Survey
from counterflow.questions.evidence.bounds import wilson_interval
from counterflow.questions.results import Answer, Change, Outcome, Status
from counterflow.values import Floats, Kind

_MOST_HEADLINED = 3
_WORTH_A_HEADLINE = 0.03  # of what the changes before it save
_MOST_WITH_A_KIND = 5
_HALF = 0.5 + 1e-6  # equal sums round alike, in whichever order they were added up


@dataclass(frozen=True)
class Estimate:
    """A number of cases. Its 90% interval is that of sampling, so it has none if all were explained."""

    value: int
    interval: tuple[int, int] | None = None


@dataclass(frozen=True)
class BestKind:
    """The missed cases that a lever fixes most often."""

    conditions: tuple[Condition, ...]
    share: float
    share_otherwise: float


@dataclass(frozen=True)
class Advice:
    """A lever in the direction that most explanations take it. Those that go the other way do not count."""

    feature: Feature
    direction: int  # 1 up, -1 down, 0 to another category
    move: float | None  # the median one, of an amount
    value: float  # the commonest new one
    agreement: float  # the share of its cases that take that value
    adds: Estimate  # the cases that it saves beyond the levers before it
    saved: int  # the cases that it fixes with the asked confidence, alone or with others
    alone: int
    improved: int  # the cases where it is in a best effort
    gain: float | None  # the median move of a numeric target, where it is the only change
    assumed: bool
    best_kind: BestKind | None
    rows: tuple[int, ...]  # of the explained situations that it is advised for


@dataclass(frozen=True)
class Summary:
    """All but `running` and `explained` is about finished situations, scaled to all misses if they were sampled."""

    findings: Findings | None  # of the whole log
    explained: int
    sampled: int | None
    statuses: dict[Status, Estimate]
    running: dict[Status, int]
    expected_saved: Estimate  # if each case followed its likeliest explanation
    advice: tuple[Advice, ...]  # in the order of what they add
    headlined: tuple[Advice, ...]  # the first few
    together: Estimate  # what those save
    longest: tuple[
        tuple[TimeSpent, int], ...
    ]  # each with the cases whose largest delay it is, commonest first


class _Use(NamedTuple):
    """A few numbers from one change of one explanation."""

    direction: int
    after: float
    move: float


class _Explained(NamedTuple):
    case: int
    uses: dict[str, _Use]
    chance: float
    fixes: bool
    gain: float


class Summariser:
    """Takes answers batch by batch, and keeps only a few numbers of each."""

    def __init__(self, survey: Survey, whole_log: bool) -> None:
        self._survey, self._inquiry, self._whole_log = survey, survey.inquiry, whole_log
        self._rows: list[int] = []
        self._statuses: list[Status] = []
        self._running: Counter[Status] = Counter()
        self._explained: list[_Explained] = []
        self._features: dict[str, Feature] = {}
        self._assumed: set[str] = set()
        self._longest: Counter[str] = Counter()
        self._stretches: dict[str, TimeSpent] = {}

    def add(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            if answer.situation.running:
                self._running[answer.status] += 1
                continue
            for spent in answer.time_spent[:1]:
                self._longest[spent.feature.name] += 1
                self._stretches.setdefault(spent.feature.name, spent)
            for explanation in answer.explanations:
                self._add_outcome(explanation.outcome, answer)
            self._rows.append(answer.situation.row)
            self._statuses.append(answer.status)

    def summary(self) -> Summary:
        inquiry, cases = self._inquiry, len(self._rows)
        scaling = _Scaling(cases, cases)
        if self._whole_log and inquiry.settings.sample and cases:
            misses = inquiry.table.finished[inquiry.rows(None, inquiry.settings.situation)].sum()
            scaling = _Scaling(cases, int(misses))
        likeliest = np.zeros(cases)
        for each in self._explained:
            likeliest[each.case] = max(likeliest[each.case], each.chance)
        advice, headlined, together = self._advice(scaling)
        statuses = scaling.parts(
            [np.array([each is status for each in self._statuses], float) for status in Status]
        )
        best_efforts = statuses[list(Status).index(Status.BEST_EFFORT)].value
        # Rounding must not let a part exceed its whole.
        advice = tuple(replace(each, improved=min(each.improved, best_efforts)) for each in advice)
        findings = self._survey.findings if self._whole_log else None
        delays = [] if findings and not findings.time_lost else self._longest.most_common()
        return Summary(
            findings,
            cases + self._running.total(),
            cases if cases < scaling.population else None,
            dict(zip(Status, statuses, strict=True)),
            {status: self._running[status] for status in Status},
            scaling.total(likeliest),
            advice,
            tuple(each for each in advice[:headlined] if together.value),
            together,
            tuple((self._stretches[name], scaling.count(number)) for name, number in delays),
        )

    def _add_outcome(self, outcome: Outcome, answer: Answer) -> None:
        changes = _one_per_lever(outcome.changes)
        self._features |= {change.feature.name: change.feature for change in changes}
        self._assumed.update(feature.name for feature in outcome.assumed)
        uses = {c.feature.name: _Use(_direction(c), c.after, c.after - c.before) for c in changes}
        gain = abs(outcome.predicted - answer.situation.observed)
        fixes = answer.status is Status.REACHED
        self._explained.append(_Explained(len(self._rows), uses, outcome.probability or 0.0, fixes, gain))

    def _advice(self, scaling: "_Scaling") -> tuple[tuple[Advice, ...], int, Estimate]:
        """The levers, how many of them make the headline, and what those save together."""
        advised = self._in_advised_directions()
        plans = [Plan(each.case, frozenset(each.uses), each.chance) for each in advised]
        added: dict[str, Floats] = {}
        headlined, saved = 0, np.zeros(len(self._rows))
        together = saved
        for credit in credits(plans, len(self._rows)):
            # Levers that help only together share what they add.
            added |= dict.fromkeys(credit.levers, (credit.saved - saved) / len(credit.levers))
            saved = credit.saved
            worth_it = credit.saved.sum() - together.sum() >= max(_WORTH_A_HEADLINE * together.sum(), 1)
            if not headlined or (
                worth_it and len(added) == headlined + len(credit.levers) <= _MOST_HEADLINED
            ):
                headlined, together = len(added), saved
        using: defaultdict[str, list[_Explained]] = defaultdict(list)
        for each in advised:
            for name in each.uses:
                using[name].append(each)
        added |= {name: 0 * saved for name in sorted(using) if name not in added}
        adds = dict(zip(added, scaling.parts(list(added.values())), strict=True))
        advice = (
            self._lever(name, using[name], adds[name], scaling, rank < _MOST_WITH_A_KIND)
            for rank, name in enumerate(added)
        )
        return tuple(advice), headlined, scaling.total(together)

    def _in_advised_directions(self) -> list[_Explained]:
        weights: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        for each in self._explained:
            for name, use in each.uses.items():
                weights[name][use.direction] += each.chance
        advised = {name: max(sorted(ways), key=ways.__getitem__) for name, ways in weights.items()}
        return [
            each
            for each in self._explained
            if each.uses and all(use.direction == advised[name] for name, use in each.uses.items())
        ]

    def _lever(
        self, name: str, explained: list[_Explained], adds: Estimate, scaling: "_Scaling", with_kind: bool
    ) -> Advice:
        """What is typical is taken from each case's first explanation, among the fixed cases if there are any."""
        feature = self._features[name]
        firsts = {each.case: each for each in reversed(explained)}
        fixed = [case for case, each in firsts.items() if each.fixes]
        uses = [firsts[case].uses[name] for case in fixed or firsts]
        single = [each for each in explained if len(each.uses) == 1]
        gains = [each.gain for each in single if not math.isnan(each.gain)]
        moves = [use.move for use in uses if not math.isnan(use.move)]
        commonest, agreeing = Counter(use.after for use in uses).most_common(1)[0]
        by_amount = feature.scale.numeric and feature.scale.kind is not Kind.COUNT and bool(moves)
        return Advice(
            feature,
            uses[0].direction if by_amount or feature.scale.kind is Kind.COUNT else 0,
            median_low(moves) if by_amount else None,
            commonest,
            agreeing / len(uses),
            adds,
            saved=scaling.count(len(fixed)),
            alone=scaling.count(len({each.case for each in single if each.fixes})),
            improved=scaling.count(len(firsts) - len(fixed)),
            gain=median(gains) if gains and self._inquiry.target.scale.numeric else None,
            assumed=name in self._assumed,
            best_kind=self._best_kind(name, uses[0].direction, fixed) if with_kind and fixed else None,
            rows=tuple(self._rows[case] for case in sorted(firsts)),
        )

    def _best_kind(self, lever: str, direction: int, fixed_cases: Sequence[int]) -> BestKind | None:
        """Among the misses that have something to change: that a skipped step cannot be skipped is no finding."""
        column = self._inquiry.fit.table[lever].take(np.array(self._rows))
        at_zero = (column.values == 0) & (direction < 0) & (column.feature.scale.kind is not Kind.NUMBER)
        missed = np.array([status is not Status.ALREADY_MET for status in self._statuses])
        late = np.flatnonzero(missed & (column.cells != Cell.SKIPPED) & ~at_zero)
        table, fixed = self._inquiry.fit.table.take(np.array(self._rows)[late]), np.isin(late, fixed_cases)
        own = (table.target, CASE_START, lever, self._features[lever].gate)
        columns = [
            column for name, column in table.columns.items() if name not in own and not column.feature.part
        ]
        for finding in find_segments(columns, fixed, table.clusters, most=1):
            if finding.adds:
                inside = members(finding.segment, table.columns)
                return BestKind(finding.segment, float(fixed[inside].mean()), float(fixed[~inside].mean()))
        return None


@dataclass(frozen=True)
class _Scaling:
    """From a simple random sample of the missed cases to all of them."""

    sample: int
    population: int

    def count(self, number: int) -> int:
        return math.floor(number * self.population / max(self.sample, 1) + _HALF)

    def total(self, chances: Floats) -> Estimate:
        return self.parts([chances])[0]

    def parts(self, parts: Sequence[Floats]) -> list[Estimate]:
        """Their running total is rounded, so that the first few always add up to their own total."""
        scale = self.population / max(self.sample, 1)
        totals = np.floor(np.cumsum([0.0, *(part.sum() for part in parts)]) * scale + _HALF)
        return [self._estimate(int(value), part) for value, part in zip(np.diff(totals), parts, strict=True)]

    def _estimate(self, value: int, chances: Floats) -> Estimate:
        """Wilson's interval with the finite-population correction. It is cautious for chances short of 0 or 1."""
        if self.sample == self.population:
            return Estimate(value)
        size = self.sample * (self.population - 1) / (self.population - self.sample)
        low, high = np.array(wilson_interval(float(chances.mean()), size, Z_90)) * self.population
        return Estimate(value, (min(math.floor(low), value), max(math.ceil(high), value)))


def _one_per_lever(changes: Sequence[Change]) -> list[Change]:
    """Of a choice, the alternative that is taken stands for all that move."""
    levers: dict[str, Change] = {}
    for change in changes:
        name = (change.choice or change.feature).name
        if name not in levers or change.after > change.before:
            levers[name] = change
    return list(levers.values())


def _direction(change: Change) -> int:
    if change.feature.scale.kind is Kind.CATEGORY or math.isnan(change.before):
        return 0
    return 1 if change.after > change.before else -1
