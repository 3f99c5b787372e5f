"""How much of the true graph does discovery find?

company       the second paper's IT company, at its four noise levels: in how many logs Complexity and
              Team size are found to cause the duration, and the backlog is not
random        random processes of 20 features, 40 edges and 2,000 cases, by the default discovery
recommenders  the same processes by the paper's way: recommend features, then run GFCI on those

`effective` edges are the paper's measure: those among the target and its ancestors. An edge counts as found
whatever its mark.
"""

import argparse
from itertools import product

import pandas as pd

import counterflow
from benchmarks.printing import print_table
from benchmarks.processes.random_graphs import random_process
from counterflow.simulate import it_company
from counterflow.simulate.simulation import Simulation


def study_of(simulation):
    features = sorted(simulation.features)
    return counterflow.Study(
        simulation.events, target=simulation.target, goal=simulation.goal, features=features
    )


def edges_of(study):
    return {(edge["from"], edge["to"]) for edge in study.graph.to_dict()["edges"]}


def ancestry(edges, target):
    """The target and its ancestors."""
    found = {target}
    while more := {cause for cause, effect in edges if effect in found} - found:
        found |= more
    return found


def company(seeds):
    rows = []
    for nonlinear, level in product((False, True), (1, 2, 3, 4)):
        simulations = [it_company.simulate(1000, seed, nonlinear, level) for seed in seeds]
        graphs = [edges_of(study_of(simulation)) for simulation in simulations]
        parents = [
            {cause for cause, effect in edges if effect == it_company.IMPLEMENTATION} for edges in graphs
        ]
        right = [
            {"Complexity", it_company.TEAM} <= direct
            and it_company.BACKLOG not in ancestry(edges, it_company.IMPLEMENTATION)
            for direct, edges in zip(parents, graphs, strict=True)
        ]
        rows.append(
            {
                "model": "nonlinear" if nonlinear else "linear",
                "noise level": level,
                "logs": len(seeds),
                "causes found, backlog not": sum(right),
                "whole graph exact": sum(edges == set(simulations[0].edges) for edges in graphs),
            }
        )
    print_table("The IT company", rows)


def scores(found, simulation):
    causes = ancestry(simulation.edges, simulation.target)
    kinds = {
        "parent": lambda pair: simulation.target in pair,
        "adjacency": lambda pair: True,
        "effective": lambda pair: pair <= causes,
    }
    figures = {}
    for kind, counts in kinds.items():
        true, ours = (set(filter(counts, map(frozenset, edges))) for edges in (simulation.edges, found))
        figures[f"{kind} recall"] = len(true & ours) / len(true)
        figures[f"{kind} precision"] = len(true & ours) / len(ours) if ours else float("nan")
    return figures


def random(seeds):
    simulations = {seed: Simulation(random_process(seed), seed) for seed in seeds}
    rows = [{"seed": seed, **scores(edges_of(study_of(each)), each)} for seed, each in simulations.items()]
    print_table("Random processes: the default", [*rows, {**pd.DataFrame(rows).mean(), "seed": "**mean**"}])


def recommenders(seeds):
    rows = []
    for seed in seeds:
        simulation = Simulation(random_process(seed), seed)
        study = study_of(simulation)
        rows.append(
            {"method": "default", "features": len(simulation.features), **scores(edges_of(study), simulation)}
        )
        for method in ("sfvpr", "sfsrf", "sfsbc"):
            names = study.recommend(method).names
            found = edges_of(study.replace(features=names, discovery="gfci")) if names else set()
            rows.append(
                {"method": f"{method.upper()}, GFCI", "features": len(names), **scores(found, simulation)}
            )
    means = pd.DataFrame(rows).groupby("method", sort=False).mean().reset_index()
    print_table(f"Random processes: means of {len(seeds)}", means.to_dict("records"))


def main():
    sections = {section.__name__: section for section in (company, random, recommenders)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--logs", type=int, default=20, help="seeds per figure")
    parser.add_argument("--report", action="store_true", help="seeds from 1001, which nothing is tuned on")
    asked = parser.parse_args()
    first = 1001 if asked.report else 0
    for name in asked.sections:
        sections[name](range(first, first + asked.logs))


if __name__ == "__main__":
    main()
