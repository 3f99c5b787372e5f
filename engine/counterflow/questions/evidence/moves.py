"""What moves with a change, and so says nothing of how alike two cases were before it."""

from collections.abc import Iterable

from counterflow.questions.fit import Fit


def moved_by(fit: Fit, names: Iterable[str]) -> dict[str, set[str]]:
    """For each feature or choice, the features that cannot stay as they were when it changes."""
    alternatives = {choice.name: {*choice.alternatives} for choice in fit.choices}
    groups = [*alternatives.values(), *({*tie.names} for tie in fit.ties), *map(set, fit.copies.items())]
    found = {}
    for name in names:
        own = alternatives.get(name, {name})
        together = own.union(*(group for group in groups if group & own))
        downstream = set() if fit.correlational else fit.model.descendants(together)
        found[name] = together | downstream | alternatives.keys()  # a choice only repeats its alternatives
    return found
