"""The habit check: a hidden cause shows where those who decide differ in habit, and outcomes do not follow.

The decider is an instrument, as in the judge designs of Kling (2006). Each decider is one data point, so that
deciders who are quicker or slower in themselves widen the error and do not raise an alarm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterflow.questions.evidence.likeness import PERIOD, Likeness, standardised
from counterflow.questions.evidence.record import Record
from counterflow.values import Floats, Ints

_STRONG = 10.0  # first-stage F, below which an instrument misleads (Staiger and Stock, 1997)
_FEWEST_DECIDERS = 3
_FEWEST_CASES = 20  # of one decider, to show a habit
_MOST_TRIED = 2
_WILD = 0.02
_MOSTLY = 0.5  # an effect that may be none, and is less than this share, counts as none
_LEVEL = 0.025
_APPARENT = 3.0  # standard errors, that the effect in question must have to begin with


@dataclass(frozen=True)
class HiddenCause:
    """Of the apparent effect of `lever`, only a `share` follows the habits of `decider`."""

    lever: str
    decider: str
    share: float
    error: float  # both are 0 where it has next to no effect

    @property
    def finding(self) -> str:
        """A clause."""
        follows = (
            f"only about {self.share:.0%} of its apparent effect follows"
            if self.share
            else "outcomes do not follow"
        )
        return (
            f"those in {self.decider} differ in their habits as to {self.lever}, and {follows}, "
            "so something outside the log decides both it and the outcome"
        )

    def refusals(self) -> list[tuple[str, str]]:
        """The features that are no levers because of it, and why."""
        return [] if self.error else [(self.lever, self.finding), (self.decider, self.finding)]


def hidden_cause(record: Record, likeness: Likeness, lever: str) -> HiddenCause | None:
    """Checks a lever against the strongest instrument among the people who were involved by then."""
    earlier = record.before([lever])
    own = likeness.traits[:, likeness.columns([lever])]
    habits = {
        name: _habit(own, record.table[name].values) for name in earlier if _may_decide(record, name, lever)
    }
    likeliest = sorted((name for name in habits if habits[name] >= _STRONG), key=lambda name: -habits[name])
    tests = {
        decider: test
        for decider in likeliest[:_MOST_TRIED]
        if (test := _instrumented(record, likeness, lever, decider, earlier))
    }
    if not tests:
        return None
    from scipy.special import stdtrit

    decider = max(tests, key=lambda name: tests[name].strength)
    test = tests[decider]
    margin = float(stdtrit(test.deciders - 2, 1 - _LEVEL)) * test.error
    if test.share + margin >= 1:
        return None
    if test.share <= margin and test.share + margin <= _MOSTLY:
        return HiddenCause(lever, decider, 0.0, 0.0)
    return HiddenCause(lever, decider, max(test.share, 0.0), test.error)


@dataclass(frozen=True)
class _Test:
    strength: float  # the first-stage F
    deciders: int
    share: float
    error: float


def _instrumented(
    record: Record, likeness: Likeness, lever: str, decider: str, earlier: Sequence[str]
) -> _Test | None:
    table = record.table
    rows = table[decider].observed & table[lever].observed
    people, sizes = np.unique(table[decider].values[rows], return_counts=True)
    people, sizes = people[sizes >= _FEWEST_CASES], sizes[sizes >= _FEWEST_CASES]
    if len(people) < _FEWEST_DECIDERS:
        return None
    rows &= np.isin(table[decider].values, people)
    person = np.searchsorted(people, table[decider].values[rows])
    own = likeness.columns([lever])
    controls = likeness.columns([*(name for name in earlier if name != decider), PERIOD])
    data = np.column_stack(
        [likeness.traits[np.ix_(rows, np.concatenate([own, controls]))], _outcome(record, likeness)[rows]]
    )
    means = _means(data, person)
    inside = data - means[person]

    # Among the cases of one decider: what the earlier features explain of the lever, and the lever of the outcome.
    given, asked = slice(len(own), -1), [*range(len(own)), -1]
    gram = inside.T @ inside
    adjustment = np.linalg.lstsq(gram[given, given], gram[given][:, asked], rcond=1e-8)[0]
    inside, means = (each[:, asked] - each[:, given] @ adjustment for each in (inside, means))
    slopes = np.linalg.lstsq(inside[:, :-1], inside[:, -1], rcond=1e-8)[0]
    effect, luck = inside[:, :-1] @ slopes, inside[:, -1] - inside[:, :-1] @ slopes
    if effect @ effect * record.independence <= _APPARENT**2 * luck.var() + 1e-9:
        return None

    # Between deciders: the effect that each one's habit promises, against the outcome of their cases.
    means -= sizes @ means / sizes.sum()
    promised, outcome = means[:, :-1] @ slopes, means[:, -1]
    between = float(sizes @ np.square(promised))
    strength = between / (len(people) - 1) / float(effect.var()) * record.independence
    if strength < _STRONG:
        return None
    share = float(sizes @ (promised * outcome)) / between
    scatter = float(sizes @ np.square(outcome - share * promised)) / (len(people) - 2)
    return _Test(strength, len(people), share, float(np.sqrt(max(scatter, luck.var()) / between)))


def _may_decide(record: Record, person: str, lever: str) -> bool:
    """Someone's team is no habit of theirs."""
    same_step = record.table[person].feature.activity == record.table[lever].feature.activity
    return person in record.people and not (lever in record.people and same_step)


def _outcome(record: Record, likeness: Likeness) -> Floats:
    """A number in its own unit, as the share is applied to that, but with its wildest values drawn in."""
    target = record.table[record.table.target]
    if not target.feature.scale.numeric:
        return likeness.outcome
    return standardised(np.clip(target.values, *np.quantile(target.values, [_WILD, 1 - _WILD])))


def _habit(lever: Floats, deciders: Floats) -> float:
    """The plain F of a lever's traits between deciders, which tells cheaply whether they differ at all."""
    _, person, sizes = np.unique(deciders, return_inverse=True, return_counts=True)
    between = sizes @ np.square(_means(lever, person)) / max(len(sizes) - 1, 1)
    inside = np.square(lever - _means(lever, person)[person]).mean(0)
    return float((between / (inside + 1e-12)).max())


def _means(data: Floats, groups: Ints) -> Floats:
    return np.column_stack([np.bincount(groups, column) / np.bincount(groups) for column in data.T])
