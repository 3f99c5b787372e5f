"""From a table to a model: choose the orders, then each feature's mechanism in every member."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.table import SituationTable
from counterflow.model.causal_model import STABLE, CausalModel
from counterflow.model.discovery.ordering import ORDERS, search_orders
from counterflow.model.discovery.rules import Rules
from counterflow.model.mechanisms.contract import Mechanism, Uses
from counterflow.model.mechanisms.equations import Equation
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.ladder import draft, mixed
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.values import Ints

MEMBERS = 48


class Learner:
    """Fits each mechanism when it is first asked for. None depends on which were fitted before it.

    Features with an equation keep it. If all have one, the ensemble has one member.
    """

    @single_threaded()
    def __init__(
        self, rules: Rules, equations: Mapping[str, Equation], seed: int, ties: Sequence[Sequence[str]] = ()
    ) -> None:
        self._rules, self._equations, self._seed = _without_confounded(rules), equations, seed
        table = rules.table
        require_situations(table)
        self.members = 1 if table.columns.keys() <= equations.keys() else MEMBERS
        self._sample = Sample(table, seed, self.members)
        self._found = search_orders(self._rules, seed, ties)
        self.order = self._found.orders[0]
        self._fitted: dict[str, Mechanism] = {}

    @single_threaded()
    def model(self) -> CausalModel:
        mechanisms, table = {name: self.mechanism(name) for name in self.order}, self._rules.table
        scales = {name: table[name].feature.scale for name in mechanisms}
        return CausalModel(table.target, scales, mechanisms, self.members, len(self._sample), self._seed)

    def mechanism(self, name: str) -> Mechanism:
        if name not in self._fitted:
            progress.report("Learning the model", len(self._fitted), len(self.order))
            self._fitted[name] = self._fit(name)
        return self._fitted[name]

    @single_threaded()
    def causes(self, names: Collection[str], direct: Uses) -> set[str]:
        """Those that `CausalModel.stable` would accept, found backwards from the target's `direct` causes.

        It stops once all have a path, so it seldom fits every mechanism.
        """
        reaching = {name: np.zeros(self.members, dtype=bool) | direct.get(name, False) for name in self.order}
        waiting = set(direct)
        while unproven := {name for name in names if reaching[name].mean() < STABLE}:
            if not waiting:
                break
            name = max(
                waiting, key=lambda each: (len(unproven & self._may_use(each)), self.order.index(each))
            )
            waiting.remove(name)
            for parent, members in self.mechanism(name).uses().items():
                if (gained := members & reaching[name] & ~reaching[parent]).any():
                    reaching[parent] |= gained
                    waiting.add(parent)
        return {*names} - unproven

    def _may_use(self, name: str) -> set[str]:
        return {parent for candidates in self._found.candidates for parent in candidates.get(name, ())}

    def _fit(self, name: str) -> Mechanism:
        if name in self._equations:
            return Given.of(self._equations[name], self._sample.table)

        def fitted(candidates: Sequence[str], chosen: Ints) -> Mechanism:
            return draft(self._sample, name, candidates, self._rules.required(name)).build(chosen)

        offers = [candidates[name] for candidates in self._found.candidates]
        chosen = np.array([offers.index(offers[member % ORDERS]) for member in range(self.members)])
        return mixed([partial(fitted, candidates) for candidates in offers], chosen, np.arange(self.members))


def require_situations(table: SituationTable) -> None:
    if not (table.finished & table[table.target].observed).any():
        raise InputError(
            f"No finished case has a value for '{table.target}', so there is nothing to learn from. "
            "Check the target, --where and --end-activity."
        )


def _without_confounded(rules: Rules) -> Rules:
    """An edge marked `<->` says that a hidden cause drives both ends, and that neither drives the other."""
    if rules.skeleton is None:
        return rules
    edges = tuple(edge for edge in rules.skeleton.edges if edge.mark != "<->")
    return replace(rules, skeleton=replace(rules.skeleton, edges=edges))
