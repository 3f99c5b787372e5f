"""The marks at the ends of a skeleton's edges: causal-learn's rules, started from what is known.

FCI's rules are numbered as in Zhang (2008). Rules 5 to 7 concern selection bias, which the paper assumes away.
Rule 10 is left out: causal-learn's does not check that its paths are uncovered, and so can claim a false cause.
"""

from itertools import permutations

import numpy as np
from causallearn.graph.Endpoint import Endpoint
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphClass import CausalGraph
from causallearn.search.ConstraintBased import FCI
from causallearn.utils.PCUtils.Meek import definite_meek
from causallearn.utils.PCUtils.UCSepset import uc_sepset

from counterflow import progress
from counterflow.model.discovery.adjacency import Pair, Skeleton
from counterflow.model.discovery.constraints import STAGE, Constraints, closure
from counterflow.model.discovery.graph import Mark
from counterflow.model.discovery.independence import ALPHA, Given
from counterflow.values import Bools, Ints

Triple = tuple[int, int, int]

# In causal-learn's matrix of a graph, `ends[a, b]` is the mark at a on the edge to b.
_TAIL, _ARROW, _CIRCLE = Endpoint.TAIL.value, Endpoint.ARROW.value, Endpoint.CIRCLE.value
_SPELLING: dict[tuple[int, int], Mark] = {
    (_TAIL, _ARROW): "-->",
    (_TAIL, _TAIL): "---",
    (_CIRCLE, _ARROW): "o->",
    (_CIRCLE, _CIRCLE): "o-o",
    (_ARROW, _ARROW): "<->",
}
_ANY_LENGTH = -1  # of a path
_KEEP_EARLIER_COLLIDER = 2  # `uc_sepset`'s priority, where two contradict each other


def find_marks(algorithm: str, skeleton: Skeleton) -> dict[Pair, Mark]:
    """Each edge that knowledge allows, the way round that Tetrad writes it."""
    ends = _pc_ends(skeleton) if algorithm == "pc" else _fci_ends(skeleton)
    allowed = skeleton.constraints.allowed
    return {
        (a, b): _SPELLING[ends[a, b], ends[b, a]]
        for a, b in np.argwhere(allowed | allowed.T).tolist()
        if (ends[a, b], ends[b, a]) in _SPELLING and (a < b or ends[a, b] != ends[b, a])
    }


def _pc_ends(skeleton: Skeleton) -> Ints:
    pattern = CausalGraph(len(skeleton.nodes))
    pattern.G.graph = np.where(skeleton.adjacent, _TAIL, 0)
    _mark_knowledge(pattern.G, skeleton.constraints)
    pattern.definite_UC, pattern.definite_non_UC = _colliders(skeleton), _non_colliders(skeleton)
    for pair, given in _all_but_colliders(skeleton, pattern.definite_UC).items():
        pattern.sepset[pair] = [tuple(given)]
    pattern = uc_sepset(pattern, _KEEP_EARLIER_COLLIDER)
    progress.report(STAGE)
    ends: Ints = definite_meek(pattern).G.graph
    ends[_on_cycles(ends, skeleton.constraints).T] = _TAIL
    return ends


def _fci_ends(skeleton: Skeleton) -> Ints:
    _prune_by_possible_d_sep(skeleton, _with_colliders(skeleton))
    graph, nodes, separators = _with_colliders(skeleton), skeleton.nodes, skeleton.separators
    non_colliders = _non_colliders(skeleton)
    triangles = [(a, middle, b) for a, middle, b in _triples(skeleton) if skeleton.adjacent[a, b]]

    def test(a: int, b: int, given: tuple[int, ...]) -> float:
        return float(skeleton.dependence(a, b, Given(given)) < 1)

    before = np.zeros_like(graph.graph)
    while not np.array_equal(before, graph.graph):
        progress.report(STAGE)
        before = graph.graph.copy()
        for rule, triples in ((FCI.ruleR1, non_colliders), (FCI.ruleR2, triangles)):
            for a, middle, b in triples:
                rule(nodes[a], nodes[middle], nodes[b], graph, None, False)
        FCI.ruleR3(graph, separators, None, False)
        FCI.ruleR4B(graph, _ANY_LENGTH, None, test, ALPHA, separators, False, None)
        FCI.rule8(graph, nodes, False)
        FCI.rule9(graph, nodes, False)
    ends: Ints = graph.graph
    ends[_on_cycles(ends, skeleton.constraints)] = _CIRCLE
    return ends


def _with_colliders(skeleton: Skeleton) -> GeneralGraph:
    graph = GeneralGraph(skeleton.nodes)
    graph.graph = np.where(skeleton.adjacent, _CIRCLE, 0)
    FCI.rule0(graph, skeleton.nodes, _all_but_colliders(skeleton, _colliders(skeleton)), None, False)
    _mark_knowledge(graph, skeleton.constraints)  # afterwards, since rule 0 wipes all marks first
    return graph


def _mark_knowledge(graph: GeneralGraph, constraints: Constraints) -> None:
    """A feature that cannot cause its neighbour gets an arrowhead, which leaves room for a hidden cause."""
    ends, allowed = graph.graph, constraints.allowed
    cannot_cause = ~allowed & (allowed | constraints.before).T
    ends[cannot_cause & (ends != 0)] = _ARROW
    ends[constraints.required], ends[constraints.required.T] = _TAIL, _ARROW
    graph.reconstitute_dpath(graph.get_graph_edges())


def _triples(skeleton: Skeleton) -> list[Triple]:
    """Each path of two edges, from both of its ends."""
    middles = range(len(skeleton.nodes))
    return [(a, middle, b) for middle in middles for a, b in permutations(skeleton.neighbours(middle), 2)]


def _non_colliders(skeleton: Skeleton) -> list[Triple]:
    return [
        (a, middle, b) for a, middle, b in _triples(skeleton) if middle in skeleton.separators.get((a, b), ())
    ]


def _colliders(skeleton: Skeleton) -> list[Triple]:
    return [
        triple for triple in _triples(skeleton) if triple[0] < triple[2] and _is_collider(skeleton, *triple)
    ]


def _is_collider(skeleton: Skeleton, a: int, middle: int, b: int) -> bool:
    """A weak chain looks separated without its middle too, so one separating set is not enough to go by.

    As in conservative PC (Ramsey et al., 2006), a triple on which the sets disagree orients nothing.
    """
    progress.report(STAGE)
    found = skeleton.separators.get((a, b))
    if found is None or middle in found or skeleton.constraints.required[middle, [a, b]].any():
        return False
    if not skeleton.may_separate(a, b, middle):
        return True
    pools = (set(skeleton.neighbours(end)) - {middle} for end in (a, b))
    others = [given for pool in pools for given in skeleton.likeliest_sets(a, b, pool)]
    return all(skeleton.dependence(a, b, given | {middle}) >= 1 for given in (found, *others))


def _all_but_colliders(skeleton: Skeleton, colliders: list[Triple]) -> dict[Pair, set[int]]:
    """Separating sets from which causal-learn reads just those colliders."""
    sets = {pair: set(skeleton.neighbours(pair[0])) for pair in skeleton.separators}
    for a, middle, b in colliders:
        sets[a, b].remove(middle)
        sets[b, a].remove(middle)
    return sets


def _prune_by_possible_d_sep(skeleton: Skeleton, graph: GeneralGraph) -> None:
    """FCI's wider search for separating sets. causal-learn's own tries every subset, without a bound."""
    pools = []
    for node in skeleton.nodes:
        progress.report(STAGE)
        pools.append([other.get_name() for other in FCI.getPossibleDsep(node, node, graph, _ANY_LENGTH)])
    for a, b in np.argwhere(np.triu(skeleton.adjacent)).tolist():
        progress.report(STAGE)
        sets = [given for end in (a, b) for given in skeleton.likeliest_sets(a, b, pools[end])]
        best = min(sets, key=lambda given: skeleton.dependence(a, b, given))
        if skeleton.dependence(a, b, best) < 1:
            skeleton.separate({(a, b): best})


def _on_cycles(ends: Ints, constraints: Constraints) -> Bools:
    """The directed edges, other than known ones, with which tests that contradict each other closed a cycle."""
    directed = (ends == _TAIL) & (ends.T == _ARROW)
    return np.asarray(directed & closure(directed).T & ~constraints.before)
