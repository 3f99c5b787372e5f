"""What an answer says around its explanations: the verdict, the causes, the time, fairness and siblings."""

import math
import shlex
from collections.abc import Sequence

from counterflow.present.phrases import amount, chance, counted, listed, opening, signed
from counterflow.present.sentences import Narrator, condition
from counterflow.present.timeline import closed_days_words
from counterflow.questions.results import Answer, Attribution, Obstacle, Sensitivity, Situation, Status

STATUS_WORDS = {
    Status.REACHED: "Fixable",
    Status.BEST_EFFORT: "Best effort",
    Status.NOT_FOUND: "Nothing found",
    Status.ALREADY_MET: "Goal met",
}
_OBSTACLES = {
    Obstacle.NO_PATH: "Nothing in this log {helps}: no lever has a stable path to {target}.",
    Obstacle.NO_ROOM: "Nothing {helps} in this case: no lever that affects {target} can move.",
    Obstacle.FALLS_SHORT: "No change meets the goal: the levers' ranges do not go far enough.",
    Obstacle.CUT_OFF: "The search was cut off at the most changes allowed (--max-changes), while still gaining.",
    Obstacle.CONTRADICTED: "Nothing that the model proposes is borne out by the log.",
    Obstacle.NO_TARGET: "Without {target} there is nothing to explain.",
}
_MOST_NAMED = 3


def verdict(narrator: Narrator, answer: Answer, confidence: float) -> str:
    """The status in words. It leads into the explanations, or is the reason that there are none."""
    running = answer.situation.running
    if answer.status is Status.REACHED:
        return f"How it {'can still meet' if running else 'could have met'} the goal:"
    if answer.status is Status.BEST_EFFORT:
        return f"No change reaches the goal with {confidence * 100:g}% confidence. The most promising:"
    if answer.status is Status.ALREADY_MET:
        return "It is on course to meet the goal." if running else "It met the goal."
    reason = _OBSTACLES[answer.obstacle or Obstacle.NO_PATH].format(
        helps="would help" if running else "would have helped", target=narrator.target.label
    )
    if answer.closed_days and answer.obstacle in (Obstacle.NO_PATH, Obstacle.NO_ROOM):
        reason = "No lever of this case moves them."
    reason = f"{closed_days_words(answer.closed_days)} {reason}" if answer.closed_days else reason
    return " ".join([reason + _closest(narrator, answer), *_refusals(narrator, answer), *_facts(answer)])


def _refusals(narrator: Narrator, answer: Answer) -> list[str]:
    said = [f"{each.feature} was not changed: {each.reason}." for each in answer.refusals[:_MOST_NAMED]]
    if (more := len(answer.refusals) - _MOST_NAMED) > 0:
        said.append(f"The JSON gives the reasons for {counted(more, 'more lever')}.")
    if plan := answer.cut_short:
        changed = condition(plan.changes, answer.situation.running)
        said.append(f"{changed}, the case would have ended otherwise, which does not count.")
    return said


def _facts(answer: Answer) -> list[str]:
    if not answer.facts:
        return []
    facts = listed(f"{each.feature} ({each.reason})" for each in answer.facts)
    lead = (
        "Only facts explain the miss" if answer.obstacle is Obstacle.NO_PATH else "These facts bear on it too"
    )
    how = shlex.join(["--role", f"{answer.facts[0].feature}=decision"])
    return [f"{lead}: {facts}. If one is yours to set, name it as a lever, as in {how}."]


def _closest(narrator: Narrator, answer: Answer) -> str:
    if answer.obstacle is Obstacle.CONTRADICTED and answer.closest:
        return f" Its best plan: {narrator.sentence(answer.situation, answer.closest)}"
    if narrator.goal is None or answer.obstacle not in (Obstacle.FALLS_SHORT, Obstacle.CUT_OFF):
        return ""
    best, scale = answer.closest or answer.unchanged, narrator.target.scale
    predicted = best.predicted if best else answer.situation.observed
    gap = max(narrator.goal.low - predicted, predicted - narrator.goal.high) if scale.numeric else 0
    short = f" falls {amount(scale, gap)} short" if gap > 0 else ""
    if answer.closest is None:
        return f" None brings it nearer{short and f', so it{short}'}."
    return f" The closest attempt{short}: {narrator.sentence(answer.situation, answer.closest)}"


def why(narrator: Narrator, attribution: Attribution) -> str:
    """How much of the gap from the typical case each cause accounts for."""
    scale = narrator.target.scale
    typical = (
        f"a typical case has {scale.format(attribution.typical)}"
        if scale.numeric
        else f"a typical case's chance of meeting the goal is {chance(attribution.typical)}"
    )
    if not attribution.shares:
        return f"Why: {typical}, and no cause in the model explains the difference."
    named = [(feature.label, share) for feature, share in attribution.shares]
    parts = (f"{label} ({signed(scale, share)})" for label, share in leading(named, _MOST_NAMED))
    unexplained = signed(scale, attribution.unexplained)
    return f"Why: {typical}. The difference comes from {listed(parts)}, with {unexplained} unexplained."


def leading(shares: list[tuple[str, float]], most: int) -> list[tuple[str, float]]:
    """The largest shares, and the sum of the rest."""
    if len(shares) <= most + 1:
        return shares
    return [*shares[:most], ("other causes", math.fsum(share for _, share in shares[most:]))]


def fairness(narrator: Narrator, situation: Situation, sensitivity: Sensitivity) -> str:
    """Whether a sensitive attribute alone changed the outcome, and by which path."""
    label, scale = opening(sensitivity.feature.label), sensitivity.feature.scale
    groups = [f"{scale.format(value)} ({cases})" for value, cases in sensitivity.too_few[:_MOST_NAMED]]
    small = listed(groups) if groups else ""
    if not sensitivity.known:
        return f"{label} (sensitive): the log cannot tell whether it changed the outcome. Too few cases had {small}."
    but = (
        f" It cannot tell for {small}, which too few cases had." if small and not sensitivity.decisive else ""
    )
    if sensitivity.outcome is None:
        return f"{label} (sensitive) did not change the outcome: the model finds no path from it.{but}"
    routes = [
        f"through {', then '.join(feature.label for feature in path)}" if path else "directly"
        for path in sensitivity.paths[:_MOST_NAMED]
    ]
    finding = "alone changed the outcome" if sensitivity.decisive else "alone did not decide the outcome"
    acts = f" It acts {listed(routes)}." if routes else ""
    return f"{label} (sensitive) {finding}.{acts} {narrator.sentence(situation, sensitivity.outcome)}{but}"


def siblings(numbers: Sequence[int]) -> str:
    which = f"situation{'s' if len(numbers) > 1 else ''} {listed(map(str, numbers))}"
    return f"In the same case, {which} met the goal."
