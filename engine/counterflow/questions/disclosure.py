"""What a customer may be told: the levers that the user named, less those that name someone or something."""

import re
from dataclasses import dataclass

from counterflow.features.table import Feature, Nature
from counterflow.questions.inquiry import Inquiry
from counterflow.roles.assessment import Role
from counterflow.roles.identifiers import identifies
from counterflow.values import Kind

# A log does not say that `Employee` or `Customer` holds names, so the attribute's own name has to.
_PARTY = (
    "(resource|role|group|team|employee|staff|clerk|agent|worker|operator|officer|handler|assignee|assigned|owner"
    "|manager|supervisor|approver|reviewer|assessor|underwriter|advis[eo]r|analyst|engineer|technician|driver|doctor"
    "|physician|surgeon|nurse|rep|responsible|originator|performer|user|person|contact|customer|client|applicant"
    "|claimant|patient|member|account|vendor|supplier|partner|firm|company|\\w*bearbeiter|mitarbeiter|kunde|lieferant"
    "|medewerker|klant)"
)
_HANDLE = "id|nr|no|number|key|by|(first|last|sur|user)?name|e?mail|phone|address|iban"
_NAMES_SOMEONE = re.compile(rf"(.* )?({_PARTY}( (code|to|\d+))?|{_HANDLE})")
_NUMBERS_SOMEONE = re.compile(rf"{_PARTY}( code| number)?|(.* )?(id|nr|no|key)")
_ONE_OF_A_PARTY = re.compile(rf"{_PARTY} .*")  # a 0/1 column such as `Clerk_Ann`
_EMAIL = re.compile(r"\S@\S+\.\S")


@dataclass(frozen=True)
class Disclosure:
    levers: frozenset[str]
    refusal: str = ""  # why there can be no letter, with the way out


def disclosure(inquiry: Inquiry) -> Disclosure:
    """Naming a person or an id as actionable makes it a lever, and still keeps it from the customer."""
    if _is_private(inquiry.target, inquiry):
        return Disclosure(
            frozenset(),
            f"A customer's version names no person or id, and the target '{inquiry.target.name}' does. "
            "Choose another target.",
        )
    named = inquiry.levers if inquiry.settings.actionable else ()
    if levers := frozenset(lever.name for lever in named if not _is_private(lever, inquiry)):
        return Disclosure(levers)
    cause = "each of those names a person, a party or an id" if named else "there are none"
    return Disclosure(
        frozenset(),
        f"A customer's version holds only levers that you named as actionable, and {cause}. Give --actionable "
        "for each lever that the customer may hear of; `counterflow levers` lists the candidates.",
    )


def _is_private(feature: Feature, inquiry: Inquiry) -> bool:
    fit, name = inquiry.fit, feature.name
    assessments = (fit.selection.proposed.get(name), inquiry.roles.get(name))
    if feature.nature is Nature.OWNER or any(
        each and each.role in (Role.PERSON, Role.ID) for each in assessments
    ):
        return True
    if feature.attribute is None:
        return False
    if identifies(fit.table[name], fit.table) or any(map(_EMAIL.search, feature.scale.levels)):
        return True
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", feature.attribute.partition("@")[0]).strip().lower()
    if any(name in choice.alternatives for choice in fit.choices):
        return bool(_ONE_OF_A_PARTY.fullmatch(spaced))
    if feature.scale.kind is Kind.CATEGORY:
        return bool(_NAMES_SOMEONE.fullmatch(spaced))
    return feature.scale.kind is Kind.NUMBER and bool(_NUMBERS_SOMEONE.fullmatch(spaced))
