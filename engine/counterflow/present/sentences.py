"""A counterfactual as a sentence that a manager can act on."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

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
_LIKELY = 0.9  # below this chance, a yes/no or categorical outcome is only "probably" so


@dataclass(frozen=True)
class Narrator:
    target: Feature
    goal: Goal | None = None
    correlational: bool = False

    def sentence(self, situation: Situation, outcome: Outcome) -> str:
        """What the changes would have done, how sure that is, and what to beware of."""
        effects, run = _effects(outcome.effects, situation.running), run_caught(outcome.timeline)
        result = self.result(situation, outcome) + (run and f", with {run}")
        parts = [f"{_premise(outcome, situation.running)}, {result}{effects}."]
        if outcome.probability is not None:
            parts.append(f"Chance of meeting the goal: {chance(outcome.probability)}.")
        if likely := self.likely_range(outcome):
            parts.append(f"Likely range: {likely}.")
        parts += evidence_words(outcome.evidence, as_levers(outcome.changes))
        return " ".join(parts + self.cautions(outcome))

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
        return self.happened(situation) + (f" The goal is {self.goal.words}." if self.goal else "")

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
    clauses = (_clause(change, running) + compared * _as_in(change) for change in as_levers(changes))
    return f"{'If' if running else 'Had'} {listed(clauses)}"


def _clause(change: Change, running: bool) -> str:
    """A route reads as people say it."""
    feature, before, after = change.feature, change.before, change.after
    verb = "is" if running else "been"
    if feature.loop and after == 0:
        return f"it {'is not' if running else 'not been'} sent back at {feature.activity}"
    if feature.label == "the route":
        new, old = feature.scale.format(after), feature.scale.format(before)
        if new == NONE:
            return f"{'it' if math.isnan(before) else old} {verb} skipped"
        rival = "" if math.isnan(before) or old == NONE else f" instead of {_without_shared_words(old, new)}"
        return f"it {'goes' if running else 'gone'} through {new}{rival}"
    subject, state = _setting(change)
    if change.usual:
        done = "taken up" if feature.label.startswith("the wait") else "done"
        subject, state = (
            (subject, state)
            if change.usual.repeated or not feature.activity
            else (feature.activity, f"{done} within {state}")
        )
    return f"{subject} {verb} {state}"


def _without_shared_words(text: str, beside: str) -> str:
    """As in "Ship by partner instead of by forwarder", where both begin with "Ship by"."""
    words, others = text.split(), beside.split()
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words[:-1], others, strict=False))))
    return " ".join(words[max(shared - 1, 0) :])


def _as_in(change: Change) -> str:
    if change.usual is None:
        return ""
    cases = "the cases of that month" if change.usual.of_the_month else "all cases"
    return f" (as in {change.usual.share:.0%} of {cases})"


def _premise(outcome: Outcome, running: bool) -> str:
    """A decision that the user has not named may be a finding, so the sentence asks."""
    words, assumed = (
        condition(outcome.changes, running, compared=True),
        {feature.name for feature in outcome.assumed},
    )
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
    return separator.join(
        f"Skip {change.feature.activity}"
        if _counts_activity(change.feature) and change.after == 0
        else f"{title(change.feature)}{':' * (not change.feature.scale.numeric)} {arrow(change)}"
        for change in as_levers(changes)
    )


def arrow(change: Change) -> str:
    before, after = contrasted(change.feature.scale, change.before, change.after)
    return f"→ {after}" if math.isnan(change.before) else f"{before} → {after}"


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


def _effects(effects: Sequence[Change], running: bool) -> str:
    """The features that move along, in brackets. What goes with a skipped activity goes without saying."""
    told = (
        each for each in effects if not (math.isnan(each.after) or (each.feature.total and each.after == 0))
    )
    clauses = [_effect(effect, running) for effect in told]
    more = len(clauses) - _MOST_EFFECTS
    rest = f", with {counted(more, 'further effect')}" if more > 0 else ""
    return f" ({listed(clauses[:_MOST_EFFECTS])}{rest})" if clauses else ""


def _effect(effect: Change, running: bool) -> str:
    feature, before, after = effect.feature, effect.before, effect.after
    if running or math.isnan(before) or not feature.scale.numeric or _counts_activity(feature):
        subject, state = _setting(effect)
        return f"{subject} {'will be' if running else 'would have been'} {state}"
    moved = "fallen" if after < before else "risen"
    return f"{feature.label} would have {moved} from {span(feature.scale, before, after)}"
