"""DiCE and DoWhy, asked the benchmarks' questions. They are optional: `pip install dice-ml dowhy`.

Both get more than Counterflow does: a clean table of the process's features, and DoWhy the true graph.
"""

import contextlib
import io

import numpy as np
import pandas as pd

from benchmarks import oracle

EXPLANATIONS = 8
CANDIDATES = 1000  # per case, for DoWhy, which has no search of its own
MARGIN = 0.1  # of the way to the goal and of each change, as ours goes up to a tenth further than it must


def feature_table(simulation):
    """Categories are text and yes/no is 0 or 1. People who make no difference are left out."""
    observed = simulation.observed
    idle = {name for name in simulation.non_causes if "org:resource" in name} - set(simulation.actionable)
    columns = {name: values for name, values in observed.values.items() if name not in idle}
    for name in observed.levels.keys() & columns.keys() - {simulation.target}:
        columns[name] = pd.Series(np.array(observed.levels[name])[columns[name].astype(int)], dtype=object)
    return pd.DataFrame(columns)


def dice_explainer(simulation, table):
    met = simulation.shortfall(simulation.observed) == 0
    return dice_of_table(table.drop(columns=simulation.target), met.astype(int), list(simulation.actionable))


def filled(table):
    """DiCE takes only numbers and text, without gaps."""
    numbers = table.select_dtypes("number").astype(float)
    text = table.drop(columns=numbers.columns).astype(object).fillna("missing").map(str).astype(object)
    return numbers.fillna(numbers.median().fillna(0)).join(text)


def dice_of_table(inputs, met, levers):
    """A function from a row to its counterfactuals, by DiCE's random method over a random forest."""
    import dice_ml
    from raiutils.exceptions import UserConfigValidationException
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    numbers = list(inputs.select_dtypes("number"))
    encoder = make_column_transformer(("passthrough", numbers), remainder=OneHotEncoder())
    forest = make_pipeline(encoder, RandomForestClassifier(min_samples_leaf=3, random_state=0)).fit(
        inputs, met
    )
    data = dice_ml.Data(dataframe=inputs.assign(met=met), continuous_features=numbers, outcome_name="met")
    dice = dice_ml.Dice(data, dice_ml.Model(forest, backend="sklearn"), method="random")

    def counterfactuals(row):
        quiet = io.StringIO()
        with contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
            try:
                found = dice.generate_counterfactuals(
                    inputs.iloc[[row]],
                    total_CFs=EXPLANATIONS,
                    desired_class=1,
                    features_to_vary=levers,
                    random_seed=0,
                    posthoc_sparsity_algorithm="binary",  # its default takes minutes over a wide range
                )
            except UserConfigValidationException:  # how it says that it found none
                return inputs.iloc[:0]
        return found.cf_examples_list[0].final_cfs_df

    return counterfactuals


def dice_advice(simulation, rows):
    table = feature_table(simulation)
    counterfactuals = dice_explainer(simulation, table)
    levers = list(simulation.actionable)
    return [_result(simulation, table, row, counterfactuals(row)[levers].to_dict("records")) for row in rows]


def dowhy_model(graph, table):
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.InvertibleStructuralCausalModel(graph)
    gcm.auto.assign_causal_mechanisms(model, table)
    gcm.fit(model, table)
    return model


def dowhy_counterfactuals(model, observed, candidates):
    """Each row of `observed` under the same row of `candidates`, where NaN leaves a lever alone."""
    from dowhy import gcm

    def forcing(values):  # DoWhy calls an intervention once per row, in order
        pending = iter(values)
        return lambda natural: natural if pd.isna(forced := next(pending)) else forced

    interventions = {name: forcing(candidates[name]) for name in candidates}
    return gcm.counterfactual_samples(model, interventions, observed_data=observed.reset_index(drop=True))


def dowhy_advice(simulation, rows):
    import networkx as nx

    table, target = feature_table(simulation), simulation.target
    # DoWhy cannot recover a category's noise. No lever here moves a category, so they can be roots.
    graph = nx.DiGraph([edge for edge in simulation.edges if table[edge[1]].dtype != object])
    graph = graph.subgraph([*sorted(nx.ancestors(graph, target)), target]).copy()
    model = dowhy_model(graph, table)
    candidates = random_candidates(table, [name for name in simulation.actionable if name in graph])
    records = candidates.to_dict("records")
    results = []
    for row in rows:
        predicted = dowhy_counterfactuals(model, table.iloc[[row] * CANDIDATES], candidates)[
            target
        ].to_numpy()
        chosen = _best_candidates(simulation.process.goal, table[target].iloc[row], predicted)
        results.append(
            _result(simulation, table, row, [_further(simulation, table, row, records[i]) for i in chosen])
        )
    return results


def _best_candidates(goal, observed, predicted):
    """As ours does: those that pass the goal by a margin, and failing that the most promising."""
    room = np.minimum(predicted - goal.low, goal.high - predicted)
    safe = room >= MARGIN * goal.shortfall(observed)
    return np.flatnonzero(safe if safe.any() else room == room.max())


def _further(simulation, table, row, candidate):
    """Each amount goes the margin further than it must, up to the next value that its lever can take."""
    moved = dict(candidate)
    for name, to in candidate.items():
        if pd.notna(to) and table[name].dtype != object and to != (was := table[name].iloc[row]):
            wanted, seen = to + MARGIN * (to - was), np.unique(table[name])
            place = seen.searchsorted(wanted) if to > was else seen.searchsorted(wanted, "right") - 1
            moved[name] = seen[np.clip(place, 0, len(seen) - 1)]
    return moved


def random_candidates(table, levers):
    """Mostly of few levers, with values spread evenly over those observed."""
    generator = np.random.default_rng(0)
    sizes = generator.geometric(0.45, (CANDIDATES, 1))
    changed = generator.random((CANDIDATES, len(levers))).argsort(axis=1) < sizes
    values = {name: generator.choice(table[name].unique(), CANDIDATES) for name in levers}
    return pd.DataFrame(values).where(changed)


def _result(simulation, table, row, candidates):
    """As in `explain --json`: the fewest changes first, then the nearest."""
    was = table.iloc[row].to_dict()
    levers = {name: oracle.lever(simulation, name) for name in simulation.actionable}

    def distance(name, value):
        return levers[name].distance(simulation.code(name, was[name]), simulation.code(name, value))

    moves = [
        {name: to for name, to in each.items() if pd.notna(to) and to != was[name]} for each in candidates
    ]
    ranked = sorted(
        filter(None, moves), key=lambda move: (len(move), sum(map(distance, move, move.values())))
    )
    explanations = [{"changes": {name: {"to": to} for name, to in move.items()}} for move in ranked]
    return {
        "case": str(row + 1),
        "status": "reached" if ranked else "not_found",
        "explanations": explanations[:EXPLANATIONS],
    }
