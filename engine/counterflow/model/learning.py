"""From a table to a model: choose the orders, then each feature's mechanism in every member."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from counterflow import progress
from counterflow.errors import InputError
from counterflow.model.causal_model import CausalModel
from counterflow.model.discovery.ordering import ORDERS, search_orders
from counterflow.model.discovery.rules import Rules
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.equations import Equation
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.ladder import draft, mixed
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.values import Ints

MEMBERS = 48


@single_threaded()
def learn(
    rules: Rules, equations: Mapping[str, Equation], seed: int, ties: Sequence[Sequence[str]] = ()
) -> CausalModel:
    """Features with an equation keep it. If all have one, the ensemble has one member."""
    table, rules = rules.table, _without_confounded(rules)
    members = 1 if table.columns.keys() <= equations.keys() else MEMBERS
    sample = Sample(table, seed, members)
    if not len(sample):
        raise InputError(
            f"No finished case has a value for '{table.target}', so there is nothing to learn from. "
            "Check the target, --where and --end-activity."
        )
    found = search_orders(rules, seed, ties)

    def fitted(name: str, candidates: Sequence[str], chosen: Ints) -> Mechanism:
        return draft(sample, name, candidates, rules.required(name)).build(chosen)

    mechanisms: dict[str, Mechanism] = {}
    for done, name in enumerate(found.orders[0]):
        progress.report("Learning the model", done, len(table.columns))
        if name in equations:
            mechanisms[name] = Given.of(equations[name], sample.table)
            continue
        offers = [candidates[name] for candidates in found.candidates]
        builders = [partial(fitted, name, candidates) for candidates in offers]
        chosen = np.array([offers.index(offers[member % ORDERS]) for member in range(members)])
        mechanisms[name] = mixed(builders, chosen, np.arange(members))
    scales = {name: table[name].feature.scale for name in mechanisms}
    return CausalModel(table.target, scales, mechanisms, members, len(sample), seed)


def _without_confounded(rules: Rules) -> Rules:
    """An edge marked `<->` says that a hidden cause drives both ends, and that neither drives the other."""
    if rules.skeleton is None:
        return rules
    edges = tuple(edge for edge in rules.skeleton.edges if edge.mark != "<->")
    return replace(rules, skeleton=replace(rules.skeleton, edges=edges))
