"""The paper's discovery: GFCI and FCI, which allow for hidden causes, and PC, which does not.

It is put together from causal-learn's parts, because its `fci` and `pc` get knowledge wrong. `fci` reads a
forbidden edge as proof of the opposite one, so with the target last it could never report a hidden cause of
it. Both drop required edges, and take a pair that is forbidden both ways for an independent one.

causal-learn takes a second to load, so import this module only to use it.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from counterflow.features.table import SituationTable
from counterflow.model.discovery.adjacency import Dependence, Pair, Skeleton
from counterflow.model.discovery.boss import Cost, separated_by_score
from counterflow.model.discovery.constraints import Constraints, closure
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.model.discovery.independence import Basis, Evidence, Given
from counterflow.model.discovery.knowledge import Knowledge
from counterflow.model.discovery.orientation import find_marks
from counterflow.model.mechanisms.sample import FEWEST_ROWS, Sample
from counterflow.model.mechanisms.threads import single_threaded

MOST_ROWS = 5_000  # with more, the test would take its own slight misfits for edges
FEWEST_RESAMPLES, MOST_RESAMPLES = 3, 20
_REGRESSIONS = 20_000  # what the resamples may spend beyond the fewest


@single_threaded()
def discover(
    table: SituationTable, algorithm: str, knowledge: Knowledge, tiers: Sequence[Sequence[str]], seed: int
) -> CausalGraph:
    """The graph by "gfci", "fci" or "pc". `tiers` come from time; `knowledge` wins over them."""
    names = list(table.select(table.columns).columns)
    constraints = _constraints(names, knowledge, tiers)
    found = {(a, b): Edge(names[a], names[b]) for a, b in np.argwhere(constraints.required).tolist()}
    if np.sum(table.finished & table[table.target].observed) >= FEWEST_ROWS:
        found = (
            _search(Sample(table, seed, 1 + MOST_RESAMPLES, MOST_ROWS), names, algorithm, constraints) | found
        )
    before = constraints.before.copy()
    for pair, edge in found.items():
        before[pair] |= edge.mark == "-->"
    order = np.argsort(closure(before).sum(axis=0), kind="stable")
    return CausalGraph(tuple(names[index] for index in order), tuple(found.values()))


def _search(sample: Sample, names: list[str], algorithm: str, constraints: Constraints) -> dict[Pair, Edge]:
    basis = Basis.of(sample, names)
    whole = Evidence(basis, sample.weights[0, sample.blocks])
    constraints = _without_idle(constraints, basis, whole)

    def skeleton(evidence: Evidence) -> Skeleton:
        return find_skeleton(
            algorithm, constraints, partial(_dependence, evidence, constraints), evidence.cost
        )

    found = skeleton(whole)
    spent = whole.cost.cache_info().misses + whole.surprise.cache_info().misses
    marks = find_marks(algorithm, found)
    for a, b in marks:
        if b == len(names) - 1 and sample.table[names[a]].feature.part:
            marks[a, b] = "-->"  # a stretch of the target's own time is a cause by definition
    resamples = sample.weights[1:][: max(FEWEST_RESAMPLES, _REGRESSIONS // (spent + 1))]
    stability = np.mean(
        [skeleton(Evidence(basis, weights[sample.blocks])).adjacent for weights in resamples], axis=0
    )
    return {(a, b): Edge(names[a], names[b], mark, float(stability[a, b])) for (a, b), mark in marks.items()}


def find_skeleton(algorithm: str, constraints: Constraints, dependence: Dependence, cost: Cost) -> Skeleton:
    skeleton = Skeleton(constraints, dependence)
    if algorithm == "gfci":
        skeleton.separate(separated_by_score(constraints, cost))
    skeleton.search()
    return skeleton


def _constraints(names: list[str], knowledge: Knowledge, tiers: Sequence[Sequence[str]]) -> Constraints:
    *features, target = names
    time = Knowledge(
        forbidden=frozenset((target, name) for name in features),
        tiers=tuple(tuple(name for name in tier if name != target) for tier in tiers),
    )
    known = time.overridden_by(knowledge)
    return Constraints(
        np.array([[known.allows(cause, effect) for effect in names] for cause in names]),
        np.array([[(cause, effect) in known.required for effect in names] for cause in names]),
    )


def _without_idle(constraints: Constraints, basis: Basis, evidence: Evidence) -> Constraints:
    """Constants, ids and copies of an earlier feature take no part in the search."""
    target, kept = len(constraints.allowed) - 1, list[int]()
    for node in np.argsort(constraints.before.sum(axis=0), kind="stable").tolist():
        if len(basis.inputs[node]) and (
            node == target
            or constraints.required[node].any()
            or not any(
                evidence.determines(Given([a]), node) and evidence.determines(Given([node]), a) for a in kept
            )
        ):
            kept.append(node)
    live = np.isin(np.arange(target + 1), kept)
    both = np.outer(live, live)
    return Constraints(constraints.allowed & both, constraints.required & both)


def _dependence(evidence: Evidence, constraints: Constraints, a: int, b: int, given: Given) -> float:
    """Tested in each direction that an edge could take, since a curve may show in only one of them."""
    if given and (evidence.determines(given, a) or evidence.determines(given, b)):
        return np.inf  # what is fixed is independent of everything, which shows nothing
    directions = [pair for pair in ((a, b), (b, a)) if constraints.allowed[pair]] or [(a, b), (b, a)]
    return max(evidence.surprise(cause, effect, given) for cause, effect in directions)
