"""What an answer says around its explanations: the verdict, the causes, the time, fairness and siblings."""

import math
import shlex
from collections.abc import Callable, Mapping, Sequence

from counterflow.features.table import Feature
from counterflow.present.phrases import amount, chance, counted, listed, opening, same, signed
from counterflow.present.sentences import Narrator, condition
from counterflow.present.timeline import closed_days_words
from counterflow.questions.results import (
    Answer,
    Attribution,
    Obstacle,
    Outcome,
    Refusal,
    Sensitivity,
    Situation,
    Status,
)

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
_FELL_SHORT = (Obstacle.FALLS_SHORT, Obstacle.CUT_OFF)
_MOST_NAMED = 3
_TRIFLING = 0.02  # of the largest share: seconds beside days


def verdict(narrator: Narrator, answer: Answer, confidence: float) -> str:
    """The status in words. It leads into the explanations, or is the reason that there are none."""
    attempt = attempt_to_tell(narrator, answer)
    told = [narrator.sentence(answer.situation, attempt)] if attempt else []
    return " ".join([finding(narrator, answer, confidence), *told, *hindrances(answer, {})])


def finding(narrator: Narrator, answer: Answer, confidence: float) -> str:
    """The verdict, up to the explanations or the closest attempt."""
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
    return reason + _closest(narrator, answer)


def attempt_to_tell(narrator: Narrator, answer: Answer) -> Outcome | None:
    """The best plan where nothing was found, unless it leaves the outcome as it was."""
    attempt, situation = answer.closest, answer.situation
    if attempt is None or answer.obstacle not in (*_FELL_SHORT, Obstacle.CONTRADICTED):
        return None
    in_vain = same(attempt.predicted, situation.observed) and not narrator.only_might(situation, attempt)
    return None if in_vain else attempt


def _closest(narrator: Narrator, answer: Answer) -> str:
    attempt, scale = attempt_to_tell(narrator, answer), narrator.target.scale
    if narrator.goal is None or answer.obstacle not in _FELL_SHORT:
        return " Its best plan:" * bool(attempt)
    best = attempt or answer.unchanged
    predicted = best.predicted if best else answer.situation.observed
    gap = max(narrator.goal.low - predicted, predicted - narrator.goal.high) if scale.numeric else 0
    short = f" falls {amount(scale, gap)} short" if gap > 0 else ""
    return (
        f" The closest attempt{short}:"
        if attempt
        else f" None brings it nearer{short and f', so it{short}'}."
    )


def hindrances(answer: Answer, labels: Mapping[str, str]) -> list[str]:
    """Why levers were not used, and which facts count. A feature without a label goes by the name to type."""
    said = [_not_changed(names, reason) for reason, names in _by_reason(answer.refusals, labels).items()]
    if plan := answer.cut_short:
        changed = condition(plan.changes, answer.situation.running)
        said.append(f"{changed}, the case would have ended otherwise, which does not count.")
    if answer.facts:
        facts = "; ".join(
            f"{listed(names)} ({'for each, ' * (len(names) > 1)}{reason})"
            for reason, names in _by_reason(answer.facts, labels).items()
        )
        only = answer.obstacle is Obstacle.NO_PATH
        how = shlex.join(["--role", f"{answer.facts[0].feature}=decision"])
        said.append(
            f"{'Only facts explain the miss' if only else 'These facts bear on it too'}: {facts}. "
            f"If one is yours to set, name it as a lever, as in {how}."
        )
    return said


def _by_reason(refusals: Sequence[Refusal], labels: Mapping[str, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for each in refusals:
        names.setdefault(each.reason, []).append(labels.get(each.feature, each.feature))
    return names


def _not_changed(names: Sequence[str], reason: str) -> str:
    if len(names) == 1:
        return f"{names[0]} was not changed: {reason}."
    more = [counted(len(names) - _MOST_NAMED, "more lever")] * (len(names) > _MOST_NAMED)
    return f"{listed([*names[:_MOST_NAMED], *more])} were not changed: for each, {reason}."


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
    shares, unexplained = leading(attribution, lambda feature: feature.label, _MOST_NAMED)
    parts = (f"{label} ({signed(scale, share)})" for label, share in shares)
    rest = f", with {signed(scale, unexplained)} unexplained" if unexplained else ""
    return f"Why: {typical}. The difference comes from {listed(parts)}{rest}."


def leading(
    attribution: Attribution, label: Callable[[Feature], str], most: int
) -> tuple[list[tuple[str, float]], float]:
    """The largest shares with the sum of the rest, and what is unexplained. Trifles go unsaid."""
    shares = [(label(feature), share) for feature, share in attribution.shares]
    least = _TRIFLING * abs(shares[0][1])
    if len(shares) > most + 1:
        shares[most:] = [("other causes", math.fsum(share for _, share in shares[most:]))]
    unexplained = attribution.unexplained if abs(attribution.unexplained) >= least else 0.0
    return [each for each in shares if abs(each[1]) >= least], unexplained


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
