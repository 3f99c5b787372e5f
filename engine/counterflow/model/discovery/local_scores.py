"""How well a feature is explained from some others. Each score is worked out once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from counterflow import progress
from counterflow.model.discovery.rules import Rules
from counterflow.model.mechanisms.ladder import draft
from counterflow.model.mechanisms.sample import Sample
from counterflow.values import Floats

_EDGE = 8.0  # flexible forms fit a wrong direction nearly as well, so here each edge costs extra


class Local(NamedTuple):
    parents: frozenset[str]
    blocks: Floats  # the penalised log-likelihood of each block of cases, or of them all


Scorer = Callable[[str, Sequence[str]], Local]


def by_the_forms(sample: Sample, rules: Rules) -> Scorer:
    """Scores with the forms that are then fitted."""

    def score(name: str, candidates: Sequence[str]) -> Local:
        required = [parent for parent in rules.required(name) if parent in candidates]
        found = draft(sample, name, candidates, required, rough=True)
        price = found.price + _EDGE * len(found.parents)
        return Local(found.parents, found.blocks - price / len(found.blocks))

    return score


class LocalScores:
    def __init__(self, rules: Rules, scorer: Scorer) -> None:
        self._rules, self._scorer, self._order = rules, scorer, rules.first_order()
        self._scored: dict[str, list[tuple[frozenset[str], Local]]] = {name: [] for name in self._order}
        self._asked: dict[tuple[str, frozenset[str]], Local] = {}

    def __call__(self, name: str, offered: frozenset[str]) -> Local:
        if (name, offered) not in self._asked:
            self._asked[name, offered] = self._found(name, offered)
        return self._asked[name, offered]

    def _found(self, name: str, offered: frozenset[str]) -> Local:
        """Taking away candidates that were not chosen changes nothing."""
        for wider, local in self._scored[name]:
            if local.parents <= offered <= wider:
                return local
        progress.pulse()
        local = self._scorer(name, self._rules.candidates(name, [n for n in self._order if n in offered]))
        self._scored[name].append((offered, local))
        return local
