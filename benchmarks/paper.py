"""Section 5.1 of "Case Level Counterfactual Reasoning in Process Mining", linear and nonlinear.

Predictors that are accurate on cases like those observed go wrong on counterfactuals of the paper's case.
The paper does not define its accuracy; here it is 1 less the mean absolute error over the mean true value.
Observed instances are cases of a second log. Counterfactual ones are random candidates that truly meet the
goal, not optimised, as in the paper.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import counterflow
from benchmarks.printing import print_table
from counterflow.simulate import it_company
from counterflow.simulate.run import DAY

TRUTH = "true equations"
PREDICTORS = {"learned causal model": None, "tree": "tree", "lwl": "lwl", "network": "network"}
COLOURS = dict(
    zip([TRUTH, *PREDICTORS], ["#d55e00", "#000000", "#0072b2", "#009e73", "#cc79a7"], strict=True)
)
PAPER = {  # accuracy on observed and on counterfactual instances
    "linear": {"tree": (0.818, 0.74), "lwl": (0.990, 0.77), "network": (0.984, 0.76)},
    "nonlinear": {"tree": (0.986, 0.74), "lwl": (0.989, 0.25), "network": (0.95, 0.79)},
}
SHOWN = 8


def predictors(company):
    """Each is a function from changes of the paper's case to its duration in seconds."""
    study = counterflow.Study(company.events, target=company.target, features=company.features)

    def predict(study, changes):
        changes = changes or {"Complexity": 7}  # as it was, since a what-if must set something
        return study.what_if(company.paper_case, changes).to_dict()["results"][0]["predicted"]

    learned = {name: partial(predict, study.replace(predictor=kind)) for name, kind in PREDICTORS.items()}
    return {TRUTH: partial(company.replay, company.paper_case), **learned}


def desirable_candidates(company, count, seed):
    """New values, drawn from the log, for random subsets of the features."""
    generator, values = np.random.default_rng(seed), company.observed.values
    row, found = int(company.paper_case) - 1, []
    while len(found) < count:
        drawn = {name: generator.choice(values[name]).item() for name in company.features}
        changes = {
            name: to for name, to in drawn.items() if to != values[name][row] and generator.random() < 0.5
        }
        if company.replay(company.paper_case, changes) <= company.process.goal.high:
            found.append(changes)
    return found


def accuracy(predict, instances, true):
    return 1 - np.abs(np.array([predict(changes) for changes in instances]) - true).sum() / np.sum(true)


def accuracies(model, predicting, unseen, candidates):
    values = unseen.observed.values
    observed = [{name: values[name][row].item() for name in unseen.features} for row in unseen.observed.rows]
    true = [predicting[TRUTH](changes) for changes in candidates]
    return [
        {
            "model": model,
            "predictor": name,
            "observed": accuracy(predicting[name], observed, values[unseen.target]),
            "counterfactual": accuracy(predicting[name], candidates, true),
            "in the paper": ", ".join(map(str, PAPER[model].get(name, ()))),
        }
        for name in PREDICTORS
    ]


def effective_changes(predict, changes):
    """How many of the changes move the prediction, given the others."""
    fewer = ({other: to for other, to in changes.items() if other != name} for name in changes)
    return sum(abs(predict(rest) - predict(changes)) > 1 for rest in fewer)


def draw(panels, model, predicting, candidates, goal):
    by_domain = {tuple(changes): changes for changes in candidates}
    shown = sorted(by_domain.values(), key=len)[:SHOWN]
    places, (durations, counts) = np.arange(1, len(shown) + 1), panels
    for index, (name, predict) in enumerate(predicting.items()):
        line = "x:" if name == "learned causal model" else "o-"
        durations.plot(places, [predict(each) / DAY for each in shown], line, color=COLOURS[name], label=name)
        effective = [effective_changes(predict, changes) for changes in shown]
        counts.bar(places + (index - 2) * 0.16, effective, 0.16, color=COLOURS[name])
    durations.axhline(goal / DAY, color="grey", linestyle="--", label="goal")
    durations.set(title=f"{model.capitalize()}: predicted duration", ylabel="Days")
    counts.set(title=f"{model.capitalize()}: changes with an effect", ylabel="Features", yticks=range(5))
    for panel in panels:
        panel.set(xlabel="Candidate", xticks=places)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--figure", type=Path, default=Path("figure3.png"), help="where to draw Figure 3")
    parser.add_argument("--instances", type=int, default=200, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    figure, rows = Figure(figsize=(11, 7.5), layout="constrained"), []
    for model, panels in zip(PAPER, figure.subplots(2, 2), strict=True):
        simulate = partial(it_company.simulate, nonlinear=model == "nonlinear")
        company = simulate(1000, asked.seed)
        predicting, candidates = (
            predictors(company),
            desirable_candidates(company, asked.instances, asked.seed),
        )
        rows += accuracies(model, predicting, simulate(asked.instances, asked.seed + 1), candidates)
        draw(panels, model, predicting, candidates, company.process.goal.high)
    print_table("Accuracy", rows)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.savefig(asked.figure, dpi=110)
    print(f"\nFigure 3 is in {asked.figure}.")


if __name__ == "__main__":
    main()
