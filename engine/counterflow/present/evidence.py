"""The evidence for a counterfactual, in words and as JSON."""

import math
from collections.abc import Sequence

from counterflow.present.phrases import chance, counted, listed
from counterflow.present.view import Json
from counterflow.questions.evidence.findings import Evidence, Group, Verdict
from counterflow.questions.results import Change
from counterflow.values import Kind

_NO_OVERLAP = "Cases like this one never had that, so the log cannot show what it would do to them."
_REMARKS = {Verdict.UNCLEAR: ", which does not settle it", Verdict.CONTRADICTS: ", which contradicts this"}
_HEAD_STARTS = {
    1: "Most of them had further to go than this case.",
    -1: "This case had further to go than most.",
}


def evidence_words(evidence: Evidence, changes: Sequence[Change]) -> list[str]:
    """As in "Of 57 similar cases without that step, 42% met the goal, against 12% of 43 with it." """
    if not evidence.overlap:
        return [_NO_OVERLAP]
    if evidence.verdict is Verdict.NONE:
        return []
    had, lacked, (new, old) = evidence.had, evidence.lacked, _sides(changes)
    examples = f" (such as {listed(evidence.examples)})" if evidence.examples else ""
    said = [
        f"Of {counted(had.cases, 'similar case')} {new}, {had.met:.0%} met the goal{examples}, "
        f"against {lacked.met:.0%} of {lacked.cases:,} {old}{_REMARKS.get(evidence.verdict, '')}."
    ]
    if evidence.claimed is not None:
        said.append(f"That limits the chance, which the model alone puts at {chance(evidence.claimed)}.")
    return [*said, _HEAD_STARTS[evidence.head_start]] if evidence.head_start else said


def evidence_json(evidence: Evidence) -> Json:
    return {
        "verdict": evidence.verdict.value,
        "with": group_json(evidence.had),
        "without": group_json(evidence.lacked),
        "examples": list(evidence.examples),
    }


def group_json(group: Group) -> Json:
    return {"cases": group.cases, "met": None if math.isnan(group.met) else round(group.met, 4)}


def _sides(changes: Sequence[Change]) -> tuple[str, str]:
    """Words for the cases that had the changes, and for those that were as this one."""
    if len(changes) > 1:
        return "with all of that", "with none of it"
    (change,) = changes
    kind = change.feature.scale.kind
    if kind is Kind.COUNT and change.feature.activity and 0 in (change.before, change.after):
        return ("with that step", "without it") if change.after else ("without that step", "with it")
    unknown = math.isnan(change.before)
    if change.feature.wait and change.after < change.before:
        return "that were about that quick", "that were as slow as this one"
    about = (
        "about "
        if change.feature.scale.numeric and kind is not Kind.COUNT and {change.before, change.after} != {0, 1}
        else ""
    )
    return f"that had {about}that", "that did not" if unknown else f"that had {about}what this one had"
