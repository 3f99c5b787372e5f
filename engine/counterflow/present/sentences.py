"""A counterfactual as a sentence that a manager can act on."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from counterflow.features.table import Feature
from counterflow.goal import Goal
from counterflow.present.evidence import evidence_words
from counterflow.present.phrases import (
    chance,
    contrasted,
    counted,
    instead,
    listed,
    meets,
    opening,
    percent,
    same,
    span,
    worded,
)
from counterflow.present.timeline import run_caught
from counterflow.questions.rerouting import as_levers
from counterflow.questions.results import Change, Outcome, Situation
from counterflow.questions.together import NONE
from counterflow.values import Kind

CORRELATIONAL = "This is correlational: it shows what goes together, not what acting on it would do."
UNSUPPORTED = "The log holds no case quite like that."
_TOOK = re.compile(r"(?:the duration of|the time spent on) (.+)|(the case)'s duration")
_MOST_EFFECTS = 2
_MOST_IN_A_CLAIM = 2  # changes; more would bury the result
_A_CHANCE = 0.01
_LIKELY = 0.9  # below this chance, a yes/no or categorical outcome is only "probably" so


class Told(NamedTuple):
    """A counterfactual in the order in which it is told. A part with nothing to say is empty."""

    claim: str  # the change and its result
    odds: str
    other_changes: str
    effects: str
    evidence: str
    cautions: str


@dataclass(frozen=True)
class Narrator:
    target: Feature
    goal: Goal | None = None
    correlational: bool = False

    def sentence(self, situation: Situation, outcome: Outcome) -> str:
        return " ".join(filter(None, self.told(situation, outcome)))

    def told(self, situation: Situation, outcome: Outcome, most_effects: int = _MOST_EFFECTS) -> Told:
        running, run = situation.running, run_caught(outcome.timeline)
        leading, others = _leading_and_others(as_levers(outcome.changes))
        along = f", along with {counted(len(others), 'more change')}" if others else ""
        premise = _premise(outcome, condition(leading, running, compared=True) + along)
        odds = (
            []
            if outcome.probability is None
            else [f"Chance of meeting the goal: {chance(outcome.probability)}."]
        )
        if self.only_might(situation, outcome):
            odds.append(f"More likely it would have stayed {self.observed(situation)}.")
        elif likely := self.likely_range(outcome):
            odds.append(f"Likely range: {likely}.")
        return Told(
            f"{premise}, {self.result(situation, outcome)}{run and f', with {run}'}.",
            " ".join(odds),
            _other_changes(others, running),
            _effects(outcome, running, most_effects),
            " ".join(evidence_words(outcome.evidence, as_levers(outcome.changes))),
            " ".join(self.cautions(outcome)),
        )

    def only_might(self, situation: Situation, outcome: Outcome) -> bool:
        """Whether a change gives a missed case a chance, although its likeliest outcome stays what it was."""
        unmoved = same(outcome.predicted, situation.observed) and not situation.running
        missed = self.goal is not None and not meets(self.goal, situation.observed)
        return unmoved and missed and (outcome.probability or 0) >= _A_CHANCE

    def result(self, situation: Situation, outcome: Outcome, modal: str = "") -> str:
        """As in "the case would have taken 427 days instead of 577". `modal` replaces "would" or "will"."""
        scale, predicted = self.target.scale, outcome.predicted
        modal = modal or ("will" if situation.running else "would") + self._hedge(outcome)
        subject, _, verb, participle = self._verbs
        if math.isnan(predicted):
            return f"{self.target.label} {modal} {'not arise' if situation.running else 'not have arisen'}"
        claim = _claim(self.target)
        if situation.running:
            about = "about " if self.likely_range(outcome) else ""
            return f"{subject} {modal} {verb} {about}{self.predicted(outcome)}{claim}"
        if self.goal and self.only_might(situation, outcome):
            return f"{subject} might have {participle} {self.goal.words}{claim}"
        if same(predicted, situation.observed):
            return f"{subject} {modal} still have {participle} {self.predicted(outcome)}{claim}"
        value = (
            self.predicted(outcome) + claim
            if claim
            else instead(scale, predicted, situation.observed, self.goal)
        )
        return f"{subject} {modal} have {participle} {value}"

    def fact(self, situation: Situation) -> str:
        """What happened, against the goal."""
        if self.goal is None:
            return self.happened(situation)
        for_that = "for that to be " * (self.target.scale.kind is Kind.FLAG and not situation.running)
        goal = (
            f"that it is {self.goal.words}{claim}"
            if situation.running and (claim := _claim(self.target))
            else ""
        )
        return f"{self.happened(situation)} The goal is {goal or for_that + self.goal.words}."

    def wanted(self) -> str:
        """The goal as a heading has it."""
        if self.goal is None:
            return opening(self.target.label)
        claim = _claim(self.target)
        return f"{'It' if claim else opening(self.target.label)} should be {self.goal.words}{claim}"

    def happened(self, situation: Situation) -> str:
        subject, past, _, _ = self._verbs
        if situation.running:
            return "It is still running."
        if math.isnan(situation.observed):
            return f"The log does not give {self.target.label}."
        return f"{opening(subject)} {past} {self.observed(situation)}{_claim(self.target)}."

    def observed(self, situation: Situation) -> str:
        return "running" if situation.running else worded(self.target.scale, situation.observed, self.goal)

    def predicted(self, outcome: Outcome) -> str:
        return worded(self.target.scale, outcome.predicted, self.goal)

    def likely_range(self, outcome: Outcome) -> str:
        """Empty where the ends read alike, or the target is not a number."""
        scale = self.target.scale
        low, high = outcome.interval
        if not scale.numeric or math.isnan(low + high) or scale.format(low) == scale.format(high):
            return ""
        return span(scale, low, high)

    def cautions(self, outcome: Outcome) -> list[str]:
        cautions = [*outcome.cautions, *[CORRELATIONAL] * self.correlational]
        if outcome.confounded:
            names = listed(feature.label for feature in outcome.confounded)
            cautions.append(
                f"A hidden confounder, which the log lacks, may drive both {names} and the outcome."
            )
        return cautions if outcome.supported or not outcome.evidence.overlap else [*cautions, UNSUPPORTED]

    def _hedge(self, outcome: Outcome) -> str:
        if self.target.scale.numeric or outcome.probability is None or self.goal is None:
            return ""
        sure = outcome.probability if meets(self.goal, outcome.predicted) else 1 - outcome.probability
        return " probably" if sure < _LIKELY else ""

    @cached_property
    def _verbs(self) -> tuple[str, str, str, str]:
        """The subject, and its verb in the past, the infinitive and the participle."""
        label = self.target.label
        if took := _TOOK.fullmatch(label):
            return took[1] or took[2], "took", "take", "taken"
        return "it" if _claim(self.target) else label, "was", "be", "been"


def condition(changes: Sequence[Change], running: bool, compared: bool = False) -> str:
    """As in "Had Complexity been 5 instead of 7", or "If Complexity is 5" for a running case."""
    if not changes:
        return "Left as it is" if running else "Had nothing changed"
    clauses = (
        " ".join(_clause(change, running)) + compared * _as_in(change) for change in as_levers(changes)
    )
    return f"{'If' if running else 'Had'} {listed(clauses)}"


def _leading_and_others(changes: Sequence[Change]) -> tuple[Sequence[Change], Sequence[Change]]:
    """Of many changes one leads: the first that is no wait, or else the wait that shrinks most."""
    if len(changes) <= _MOST_IN_A_CLAIM:
        return changes, ()
    first, *others = sorted(
        changes, key=lambda each: (each.feature.wait, each.feature.wait * (each.after - each.before))
    )
    return [first], others


def _other_changes(changes: Sequence[Change], running: bool) -> str:
    clauses = [(" " if running else " had ").join(_clause(each, running)) + _as_in(each) for each in changes]
    return f"The other changes: {'; '.join(clauses)}." if clauses else ""


def _clause(change: Change, running: bool) -> tuple[str, str]:
    """The subject and the rest. A route reads as people say it."""
    feature, before, after = change.feature, change.before, change.after
    verb = "is" if running else "been"
    if feature.loop and after == 0:
        return "it", f"{'is not' if running else 'not been'} sent back at {feature.activity}"
    if feature.label == "the route":
        new, old = feature.scale.format(after), feature.scale.format(before)
        if new == NONE:
            return "it" if math.isnan(before) else old, f"{verb} skipped"
        rival = "" if math.isnan(before) or old == NONE else f" instead of {_without_shared_words(old, new)}"
        return "it", f"{'goes' if running else 'gone'} through {new}{rival}"
    subject, state = _setting(change)
    if change.usual:
        done = "taken up" if feature.label.startswith("the wait") else "done"
        subject, state = (
            (subject, state)
            if change.usual.repeated or not feature.activity
            else (feature.activity, f"{done} within {state}")
        )
    return subject, f"{verb} {state}"


def _without_shared_words(text: str, beside: str) -> str:
    """As in "Ship by partner instead of by forwarder", where both begin with "Ship by"."""
    words, others = text.split(), beside.split()
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words[:-1], others, strict=False))))
    return " ".join(words[max(shared - 1, 0) :])


def _as_in(change: Change) -> str:
    if change.usual is None:
        return ""
    cases = "the cases of that month" if change.usual.of_the_month else "all cases"
    return f" (as in {percent(change.usual.share)} of {cases})"


def _premise(outcome: Outcome, words: str) -> str:
    """A decision that the user has not named may be a finding, so the sentence asks."""
    assumed = {feature.name for feature in outcome.assumed}
    levers = (each.choice or each.feature for each in outcome.changes if each.feature.name in assumed)
    subjects = list(dict.fromkeys("the route" if _counts_activity(each) else each.label for each in levers))
    if not subjects:
        return words
    return f"If {listed(subjects)} {'is' if len(subjects) == 1 else 'are'} yours to set: {words[0].lower()}{words[1:]}"


def title(feature: Feature) -> str:
    """A label without its filler, for charts and tables."""
    if _counts_activity(feature):
        return f"Count of {feature.activity}"
    bare = feature.label.removeprefix("the ")
    return opening(bare) if bare == feature.label else bare[0].upper() + bare[1:]


def caption(changes: Sequence[Change], separator: str = "; ") -> str:
    """The changes in short, for charts and tables: "Team size 42 → 26"."""
    return separator.join(map(_caption, as_levers(changes)))


def _caption(change: Change) -> str:
    feature, before, after = change.feature, change.before, change.after
    if not _counts_activity(feature):
        old, new = contrasted(feature.scale, before, after)
        colon = ":" * (feature.scale.kind is not Kind.NUMBER)
        return f"{title(feature)}{colon} {'' if math.isnan(before) else f'{old} '}→ {new}"
    if after == 0:
        return f"No sending back at {feature.activity}" if feature.loop else f"Skip {feature.activity}"
    return f"Do {feature.activity} {_times(after)}" + (
        f", not {_times(before)}" if 0 < before != after else ""
    )


def _counts_activity(feature: Feature) -> bool:
    return feature.scale.kind is Kind.COUNT and feature.activity is not None


def _claim(feature: Feature) -> str:
    """A label such as "whether A came before B" reads as "it was true that A came before B"."""
    whether = feature.scale.kind is Kind.FLAG and feature.label.startswith("whether ")
    return f" that {feature.label.removeprefix('whether ')}" if whether else ""


def _setting(change: Change) -> tuple[str, str]:
    feature, before, after = change.feature, change.before, change.after
    if _counts_activity(feature) and after == 0:
        return str(feature.activity), "skipped"
    if _counts_activity(feature):
        old = f"{before:g}" if min(before, after) > 2 else _times(before)
        was = f" instead of {old}" if before > 0 and before != after else ""
        return str(feature.activity), f"done {_times(after)}{was}"
    if claim := _claim(feature):
        return "it", feature.scale.format(after) + claim
    if same(before, after):
        return feature.label, feature.scale.format(after)
    return feature.label, instead(feature.scale, after, before)


def _times(count: float) -> str:
    return {1.0: "once", 2.0: "twice"}.get(count, f"{count:g} times")


def _effects(outcome: Outcome, running: bool, most: int) -> str:
    """The features that move along. What goes with a skipped activity goes without saying."""
    skipped = {each.feature.name for each in (*outcome.changes, *outcome.effects) if each.after == 0}
    told = [
        each for each in outcome.effects if not math.isnan(each.after) and each.feature.gate not in skipped
    ]
    clauses = [_effect(effect, running) for effect in told[:most]]
    rest = f"; and {len(told) - most} more" if len(told) > most else ""
    return f"Knock-on effect{'s' * (len(told) > 1)}: {'; '.join(clauses)}{rest}." if clauses else ""


def _effect(effect: Change, running: bool) -> str:
    feature, before, after = effect.feature, effect.before, effect.after
    if running or math.isnan(before) or not feature.scale.numeric or _counts_activity(feature):
        subject, state = _setting(effect)
        return f"{subject} {'will be' if running else 'would have been'} {state}"
    moved = "fallen" if after < before else "risen"
    return f"{feature.label} would have {moved} from {span(feature.scale, before, after)}"
