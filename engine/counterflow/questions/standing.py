"""Which of a situation's explanations are listed, and in what order, once the evidence is in."""

from counterflow.questions.evidence.findings import Verdict
from counterflow.questions.question import Question
from counterflow.questions.rerouting import as_levers
from counterflow.questions.results import Explanation, Outcome

_LONG_SHOT = 0.1  # advice that nobody asked for and is less likely than this is no advice
_EVEN = 0.5  # nor is it below this, where the log gives reason for doubt


def standing(question: Question, found: list[Explanation]) -> list[Explanation]:
    """Without those that the log does not bear out. Last come the doubtful or, if none is sure, the unlikely."""

    def stands(outcome: Outcome) -> bool:
        changes, evidence, overlap = as_levers(outcome.changes), outcome.evidence, question.overlap
        if evidence.verdict is Verdict.CONTRADICTS:
            return False
        if overlap is None or not any(each.feature.name in question.unnamed for each in changes):
            return True
        if (outcome.probability or 0.0) < min(_least_chance(question, outcome), question.confidence):
            return False
        return evidence.overlap and not overlap.is_unheard_of(changes, evidence)

    def doubts(each: Explanation) -> tuple[bool, bool]:
        return _is_hunch(question, each.outcome), _shows_no_gain(question, each.outcome)

    left = sorted((each for each in found if stands(each.outcome)), key=doubts)
    reaching = [each for each in left if chance(each) >= question.confidence]
    return reaching or sorted(left, key=lambda each: -chance(each))


def _least_chance(question: Question, outcome: Outcome) -> float:
    """Of an unasked plan. An amount, such as a price, may save this case and still do no good on balance."""
    sets_an_amount = any(each.feature.attribute and each.feature.scale.numeric for each in outcome.changes)
    doubted = _is_hunch(question, outcome) or (_shows_no_gain(question, outcome) and not sets_an_amount)
    return _EVEN if doubted else _LONG_SHOT


def _is_hunch(question: Question, outcome: Outcome) -> bool:
    """Work for another person, unasked and not borne out: the best of many may only have been the luckiest."""
    people = {*question.precedents.record.people} & {*question.unnamed}
    changed = {each.feature.name for each in outcome.changes}
    return outcome.evidence.verdict is not Verdict.AGREES and not people.isdisjoint(changed)


def _shows_no_gain(question: Question, outcome: Outcome) -> bool:
    """An unasked decision with which similar cases did no better. A shorter wait saves its time in any case."""
    changed, evidence = (each.feature for each in as_levers(outcome.changes)), outcome.evidence
    is_unasked = any(feature.name in question.unnamed and not feature.part for feature in changed)
    return is_unasked and evidence.verdict is Verdict.UNCLEAR and evidence.had.met <= evidence.lacked.met


def chance(explanation: Explanation) -> float:
    return explanation.outcome.probability or 0.0
