"""The roles as a question takes them: which features it may change, and why not the others."""

from collections.abc import Iterable, Mapping

from counterflow.errors import InputError
from counterflow.features.table import Nature
from counterflow.questions.fit import Fit
from counterflow.roles.assess import overruled
from counterflow.roles.assessment import Assessment, Role
from counterflow.settings import Settings


def named_levers(fit: Fit, settings: Settings) -> dict[str, str]:
    """The features that the user makes levers, each with the words for how."""
    resolve, stated = fit.source.resolve, fit.selection.stated
    if not settings.actionable:
        limited = {resolve(name): "it has a limit" for name in settings.limits}
        levers = limited | {name: "the study says so" for name, role in stated.items() if role.is_lever}
        return {name: how for name, how in levers.items() if stated.get(name, Role.DECISION).is_lever}
    barred = dict.fromkeys(map(resolve, (*settings.fixed, *settings.sensitive)), "fixed or sensitive")
    barred |= {name: f"given the role {role}" for name, role in stated.items() if not role.is_lever}
    barred[fit.selection.target] = "the target"
    for name in map(resolve, settings.actionable):
        if name in barred:
            raise InputError(f"'{name}' is {barred[name]}, so it cannot be actionable. Drop one of the two.")
    return dict.fromkeys(map(resolve, settings.actionable), "it is named as actionable")


def asked_roles(fit: Fit, settings: Settings, named: Mapping[str, str]) -> dict[str, Assessment]:
    resolve, roles = fit.source.resolve, dict(fit.roles)
    named = {name: how for name, how in named.items() if name in roles}
    # Naming one alternative names the choice.
    for choice in fit.choices:
        if chosen := next((name for name in choice.alternatives if name in named), None):
            ways = [name for name in choice.alternatives if roles[name].lever or not roles[chosen].lever]
            named = dict.fromkeys(ways, f"it is an alternative to {chosen}, which is named") | named
    for name, how in named.items():
        found = roles[name]
        role = found.role if found.role.is_lever else _role_as_lever(fit, name)
        roles[name] = (
            Assessment(role, found.reason, stated=True) if found.stated else overruled(found, role, how)
        )
    refusals = [
        dict.fromkeys(_with_alternatives(fit, map(resolve, settings.fixed)), "it is fixed"),
        dict.fromkeys(_with_alternatives(fit, map(resolve, settings.sensitive)), "it is sensitive"),
        {
            name: "other features are named as actionable"
            for name in roles
            if settings.actionable and name not in named
        },
        _copies(fit, roles, named),
    ]
    if settings.as_of:
        in_time = fit.source.settable_by(settings.as_of, fit.table)
        late = f"it is usually set only after {settings.as_of} (--as-of)"
        refusals.append({name: late for name in fit.names if name not in in_time})
    for name, refusal in (each for some in refusals for each in some.items() if each[0] in roles):
        roles[name] = roles[name].refused(refusal)
    return roles


def _role_as_lever(fit: Fit, name: str) -> Role:
    return Role.TIMING if fit.table[name].feature.nature is Nature.TIME else Role.DECISION


def _with_alternatives(fit: Fit, given: Iterable[str]) -> list[str]:
    """A choice between two ways cannot move without either."""
    names = list(given)
    pairs = (each.alternatives for each in fit.choices if len(each.alternatives) + each.optional == 2)
    return [*names, *(name for pair in pairs if not {*pair}.isdisjoint(names) for name in pair)]


def _copies(fit: Fit, roles: Mapping[str, Assessment], named: Mapping[str, str]) -> dict[str, str]:
    """A named copy moves together with its original, where the two are one act."""
    in_choices = {name for choice in fit.choices for name in choice.alternatives}
    refusals = {}
    for copy, original in fit.copies.items():
        mine, other = fit.table[copy].feature, fit.table[original].feature
        one_act = mine.activity == other.activity or mine.nature is other.nature is Nature.OCCURRENCE
        barred = original in map(fit.source.resolve, fit.selection.settings.sensitive)
        if copy in in_choices:
            continue
        if copy not in named or (original in named and roles[original].lever):
            refusals[copy] = f"it only repeats {original}, and moves with it"
        elif barred or not one_act:
            refusals[copy] = f"it only repeats {original}, so the log cannot show what it does by itself"
    return refusals
