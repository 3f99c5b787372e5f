"""Adjacencies found in Sachs' protein data, beside causal-learn's PC and FCI with their default settings.

Takes the folder that holds sachs.2005.continuous.txt and sachs.2005.ground.truth.graph.txt. A study needs a
target, which comes last: here akt, which causes nothing in the true graph. causal-learn is not told so.
"""

import argparse
import io
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc

import counterflow
from benchmarks.printing import print_table
from counterflow.model.discovery.tetrad import read_graph


def ours(frame, discovery):
    study = counterflow.Study(frame, table=True, target="akt", features=list(frame), discovery=discovery)
    return {frozenset((edge["from"], edge["to"])) for edge in study.graph.to_dict()["edges"]}


def causal_learns(frame):
    with redirect_stdout(io.StringIO()):
        values = frame.to_numpy()
        graphs = {"PC": pc(values, show_progress=False).G, "FCI": fci(values, show_progress=False)[0]}
    for name, graph in graphs.items():
        yield f"causal-learn {name}", {frozenset(frame.columns[pair]) for pair in np.argwhere(graph.graph)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    frame = pd.read_csv(folder / "sachs.2005.continuous.txt", sep="\t")
    edges = read_graph(folder / "sachs.2005.ground.truth.graph.txt", str).edges
    true = {frozenset((edge.source, edge.target)) for edge in edges}
    found = {f"Counterflow {name}": ours(frame, name) for name in ("default", "gfci", "fci", "pc")}
    rows = [
        {
            "method": method,
            "edges": len(pairs),
            "recall": len(pairs & true) / len(true),
            "precision": len(pairs & true) / max(len(pairs), 1),
        }
        for method, pairs in (found | dict(causal_learns(frame))).items()
    ]
    print_table(f"Sachs: {len(frame):,} rows, {len(true)} true adjacencies", rows)


if __name__ == "__main__":
    main()
