"""What speed.py runs in child processes. A job's result is printed as the last line, in JSON.

Each job imports only what it needs, as its imports are part of what is measured.
"""

import json
import shlex
import signal
import statistics
import sys
import time
import tomllib
from dataclasses import replace
from pathlib import Path

PAPERS_STEPS = ["Feasibility study", "Product backlog", "Team charter", "Test"]


def seconds_of(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def simulated(name, cases):
    from benchmarks.processes.named import NAMED_LEVERS
    from benchmarks.processes.random_graphs import random_process
    from counterflow.simulate.simulation import Simulation

    process = random_process(0, features=60, edges=120) if name == "wide" else NAMED_LEVERS[name]
    return Simulation(replace(process, cases=int(cases)))


def write_log(path, cases):
    """Write a log of start and complete events, and return what there is to ask of it."""
    from benchmarks.judging import question

    simulation = simulated("branch", cases)
    write = simulation.events.to_parquet if path.endswith(".parquet") else simulation.events.to_csv
    write(path, index=False)
    case = str(simulation.missed(1)[0] + 1)
    return {"settings": question(simulation), "case": case, "events": len(simulation.events)}


def write_company(path):
    import pm4py

    from counterflow.simulate import it_company

    company = it_company.simulate()
    events = company.events.astype({"time:timestamp": "datetime64[ns, UTC]", "Team size": float})
    pm4py.write_xes(events, path)
    return {"target": company.target, "goal": company.goal, "actionable": company.actionable}


def families(log):
    from counterflow import Study

    names = {}
    for offer in Study(log).inspect().to_dict()["features"]:
        names.setdefault(offer["perspective"], []).append(offer["name"])
    return names


def task(name, log, study_file, case, lever, output):
    """The seconds of one task through Python, without the start-up. Speed.java has the same tasks."""
    from counterflow import Study

    def what_if(value):
        return str(study.what_if(case, {lever: value}))

    study = Study(log, **tomllib.loads(Path(study_file).read_text()))
    if name == "what-if latency":
        return statistics.median(seconds_of(what_if, number % 12) for number in range(51))
    tasks = {
        "inspect": lambda: str(study.inspect()),
        "table": lambda: study.table.save(output),
        "recommend": lambda: str(study.recommend("sfvpr")),
        "learn": lambda: str(study.model),
        "explain": lambda: str(study.explain(case)),
        "explain --all": lambda: study.explain_all().save(output),
        "what-if": lambda: what_if(9),
    }
    return seconds_of(tasks[name])


def further_case(process):
    from benchmarks.judging import question
    from counterflow import Study

    simulation = simulated(process, 3000)
    study, missed = Study(simulation.events, **question(simulation)), simulation.missed()
    study.explain(str(missed[0] + 1)).to_dict()
    return seconds_of(lambda: study.explain_all().to_dict()) / len(missed)


def dice_further_case(process):
    from benchmarks import peers

    simulation = simulated(process, 3000)
    counterfactuals = peers.dice_explainer(simulation, peers.feature_table(simulation))
    return statistics.mean([seconds_of(counterfactuals, row) for row in simulation.missed(21)][1:])


def slowest_quarter(log):
    """The goal that `inspect` proposes."""
    from counterflow import Study

    command = shlex.split(Study(log).inspect().to_dict()["command"])
    return command[command.index("--goal") + 1]


def real_case(log, goal, cases):
    """Seconds for a further late case on default levers, for a what-if, and for DiCE on the same table."""
    import pandas as pd

    from benchmarks import peers
    from counterflow import Study

    def replay(case, changes):
        return str(study.what_if(case, {name: change["to"] for name, change in changes.items()}))

    study = Study(log, target="duration()", goal=goal)
    missed = study.missed().to_frame().query("not running")["case"]
    first, *late = missed.sample(min(int(cases), len(missed)), random_state=0)
    study.explain(first).to_dict()
    ours = seconds_of(lambda: study.explain(*late).to_dict()) / len(late)
    what_if = statistics.median(
        seconds_of(replay, each.case, each.explanations[0].changes)
        for each in study.explain(*late[:100])
        if each.explanations
    )

    table = study.table.to_frame().dropna(subset="duration()").set_index("case")
    inputs = table.drop(columns=["situation", "duration()"])
    inputs = inputs.assign(**{n: pd.to_numeric(inputs[n]) for n in inputs.select_dtypes("datetimetz")})
    levers = [lever.name for lever in study.levers() if lever.name in inputs]
    met = (~table.index.isin(missed)).astype(int)
    dice = peers.dice_of_table(peers.filled(inputs.reset_index(drop=True)), met, levers)
    theirs = [seconds_of(dice, row) for row in table.index.get_indexer([first, *late[:5]])]
    return {"ours": ours, "what-if": what_if, "theirs": statistics.mean(theirs[1:])}


def learn_wide(cases, source):
    """From the situation table to the model, as for the peers. Only a log's table has a time order."""
    from benchmarks import peers
    from counterflow import Study

    simulation = simulated("wide", cases)
    if source == "log":
        study = Study(simulation.events, target=simulation.target, features=sorted(simulation.features))
    else:
        study = Study(
            peers.feature_table(simulation).sort_index(axis=1), table=True, target=simulation.target
        )
    study.table.to_frame()
    return seconds_of(lambda: study.graph)


def peers_learn_wide(cases, patience):
    from causallearn.search.PermutationBased.BOSS import boss

    from benchmarks import peers

    def learn():
        peers.dowhy_model(in_column_order(boss(table.to_numpy(), verbose=False), table), table)

    table = peers.feature_table(simulated("wide", cases))
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(int(patience))
    try:
        return seconds_of(learn)
    except KeyboardInterrupt:
        return float(patience)


def in_column_order(found, table):
    """causal-learn's graph as the DAG that DoWhy needs, its edges pointing forward in time."""
    import networkx as nx
    import numpy as np

    graph = nx.from_numpy_array(np.triu(found.graph != 0), create_using=nx.DiGraph)
    return nx.relabel_nodes(graph, dict(enumerate(table)))


def pm4py_read(path):
    import pm4py

    return len(pm4py.read_xes(path, variant="iterparse"))


def peers_company(path):
    """The IT company's log to the paper's case's explanations, by pm4py, causal-learn and DoWhy."""
    import pm4py
    from causallearn.search.ConstraintBased.PC import pc

    from benchmarks import peers

    events = pm4py.read_xes(path, variant="iterparse")
    times = events.pivot(index="case:concept:name", columns="concept:name", values="time:timestamp")
    studied, backlog, chartered, tested = (times[step] for step in PAPERS_STEPS)
    table = events.groupby("case:concept:name")[["case:Complexity", "case:Priority", "Team size"]].first()
    table.insert(2, "backlog", (backlog - studied).dt.days)
    table = table.assign(days=(tested - chartered).dt.days).astype(float)
    model = peers.dowhy_model(in_column_order(pc(table.to_numpy(), show_progress=False).G, table), table)
    candidates = peers.random_candidates(table, list(table)[:-1])
    days = peers.dowhy_counterfactuals(model, table.loc[["81"] * len(candidates)], candidates)["days"]
    moves = (candidates[days <= 500] - table.loc["81"]).abs() / (table.max() - table.min())
    return moves.sum(axis=1).nsmallest(peers.EXPLANATIONS).tolist()


def build_jar(jar):
    from counterflow_bridge import jars

    jars.build_jar(Path(jar), [*jars.sources(jars.BRIDGE), Path(__file__).with_name("Speed.java")])


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
