"""Replay advice in the process that wrote the log, and score it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import oracle
from benchmarks.processes.traps import TRAPS
from counterflow.simulate.run import Bools, Floats, Ints, Run
from counterflow.simulate.simulation import Simulation

Json = Mapping[str, Any]

_NO_ADVICE: Json = {"changes": {}}
_BANDS = {"up to 0.5": 0.5, "0.5 to 0.8": 0.8, "0.8 to 0.95": 0.95, "over 0.95": 1}


def question(simulation: Simulation) -> dict[str, Any]:
    """The settings that the product is given: for a trap, nothing but the target and the goal."""
    asked = {"target": simulation.target, "goal": simulation.goal}
    return asked if simulation.process in TRAPS.values() else asked | {"actionable": simulation.actionable}


def judge(simulation: Simulation, results: Sequence[Json]) -> pd.DataFrame:
    """A verdict on each explanation in `results`, which are as in `explain --json`.

    A case without an explanation gets an empty one, so that each case has one verdict of rank 1.
    Advice to change what the process does not set, such as skipping a fixed step, is silly,
    and so is advice outside a feature's observed range.
    """
    advice = [
        {"row": int(result["case"]) - 1, "status": result["status"], "rank": rank, **explanation}
        for result in results
        for rank, explanation in enumerate(result["explanations"] or [_NO_ADVICE], 1)
    ]
    verdicts = pd.DataFrame(advice).reindex(columns=["row", "status", "rank", "probability", "text"])
    verdicts["levers"] = levers = [tuple(sorted(each["changes"])) for each in advice]
    rows = verdicts["row"].to_numpy()
    changes = _codes(simulation, advice, "changes")
    after = simulation.run(rows, _with_ties(simulation, rows, changes, _codes(simulation, advice, "effects")))
    _hurry(simulation, after, advice)
    cases, places = np.unique(rows, return_inverse=True)
    verdicts["fixable"] = oracle.fixable(simulation, cases)[places]
    verdicts["non_cause"] = [not simulation.non_causes.isdisjoint(names) for names in levers]
    verdicts["silly"] = simulation.spoilt(after) | [_meddles(simulation, names) for names in levers]
    verdicts["silly"] |= _out_of_range(simulation, changes)
    verdicts["true"] = (simulation.shortfall(after) == 0) & ~verdicts["silly"]
    verdicts["distance"] = _distances(simulation, rows, changes)
    verdicts["least"] = _least(simulation, verdicts, changes)
    return verdicts


def figures(verdicts: pd.DataFrame) -> dict[str, float]:
    """The scores of one process's verdicts, or of several pooled. NaN where there is nothing to score."""
    top = verdicts[verdicts["rank"] == 1]
    listed = verdicts[verdicts["levers"].map(len) > 0]
    claimed = listed.dropna(subset="probability")
    compared = top.dropna(subset="least")
    bands = calibration(verdicts)
    errors = (bands["stated"] - bands["true"]).abs() * bands["explanations"] / max(len(claimed), 1)
    return {
        "cases": len(top),
        "fixable": top["fixable"].mean(),
        "fixed": top.loc[top["fixable"], "true"].mean(),
        "reached": (top["status"] == "reached").mean(),
        "reached true": listed.loc[listed["status"] == "reached", "true"].mean(),
        "stated": claimed["probability"].mean(),
        "true": listed["true"].mean(),
        "calibration error": errors.sum(min_count=1),
        "non-cause": listed["non_cause"].mean(),
        "silly": int(listed["silly"].sum()),
        "changes": listed.loc[listed["rank"] == 1, "levers"].map(len).astype(float).mean(),
        "distance": listed.loc[listed["rank"] == 1, "distance"].mean(),
        "over least": compared["distance"].mean() / compared["least"].mean(),
        "median over least": (compared["distance"] / compared["least"]).median(),
    }


def calibration(verdicts: pd.DataFrame) -> pd.DataFrame:
    """How often explanations come true, by the probability that they state."""
    bands = pd.cut(verdicts["probability"].astype(float), [-1, *_BANDS.values()], labels=list(_BANDS))
    return verdicts.groupby(bands).agg(
        explanations=("true", "size"), stated=("probability", "mean"), true=("true", "mean")
    )


def _codes(simulation: Simulation, advice: Sequence[Json], key: str) -> dict[str, Floats]:
    codes = {name: np.full(len(advice), np.nan) for name in simulation.features}
    for index, explanation in enumerate(advice):
        for name, change in explanation.get(key, {}).items():
            if name in codes and change["to"] is not None:
                codes[name][index] = simulation.code(name, change["to"])
    return codes


def _with_ties(
    simulation: Simulation, rows: Ints, changes: dict[str, Floats], effects: dict[str, Floats]
) -> dict[str, Floats]:
    """Tied features take the values that the reader sees: as changed, as said to follow, or as they were."""
    forced = dict(changes)
    for name in simulation.process.silly.tied if simulation.process.silly else ():
        for fallback in (effects[name], simulation.observed.values[name][rows]):
            forced[name] = np.where(np.isnan(forced[name]), fallback, forced[name])
    return forced


def _waits(simulation: Simulation) -> dict[str, str]:
    """The activity of each wait, by the wait's name."""
    word = "total_waiting" if simulation.process.lifecycle else "total_duration"
    timed = simulation.observed.steps if simulation.target == "duration()" else ()
    return {f"{word}({step.activity})": step.activity for step in timed}


def _hurry(simulation: Simulation, run: Run, advice: Sequence[Json]) -> None:
    """These processes have no clocks, so a case gains just what its waits lose. Reminders end no wait."""
    silly = simulation.process.silly
    for name, activity in _waits(simulation).items():
        since, waited = np.zeros((2, len(advice)))
        for step in (each for each in run.steps if not (silly and each.activity in silly.touching)):
            until = step.start if simulation.process.lifecycle else step.end
            waited += (until - since) * (step.happens & (step.activity == activity))
            since = np.where(step.happens, step.end, since)
        wanted = np.array([each["changes"].get(name, {}).get("to", np.nan) for each in advice], dtype=float)
        run.values[simulation.target] = run.values[simulation.target] - np.nan_to_num(waited - wanted) * (
            waited > 0
        )


def _meddles(simulation: Simulation, names: Sequence[str]) -> bool:
    barred = simulation.process.silly.touching if simulation.process.silly else ()
    settable = {*simulation.features, *_waits(simulation)}
    return any(name not in settable or any(at in name for at in barred) for name in names)


def _out_of_range(simulation: Simulation, changes: dict[str, Floats]) -> Bools:
    levers = [oracle.lever(simulation, name) for name in changes]
    beyond = [np.maximum(each.low - changes[each.name], changes[each.name] - each.high) for each in levers]
    return np.asarray(np.any(np.greater(beyond, 1e-6), axis=0))


def _distances(simulation: Simulation, rows: Ints, changes: dict[str, Floats]) -> Floats:
    moves = [
        oracle.lever(simulation, name).distance(simulation.observed.values[name][rows], values)
        for name, values in changes.items()
    ]
    return np.asarray(np.sum(moves, axis=0))


def _least(simulation: Simulation, verdicts: pd.DataFrame, changes: dict[str, Floats]) -> Floats:
    """For top explanations that came true, where an observed case fixes its noise."""
    least = np.full(len(verdicts), np.nan)
    worked = verdicts[(verdicts["rank"] == 1) & verdicts["true"] & simulation.process.exact]
    for _, group in worked.groupby("levers"):
        names = group["levers"].iloc[0]
        working = np.column_stack([changes[name][group.index] for name in names])
        least[group.index] = oracle.least_distance(simulation, group["row"].to_numpy(), names, working)
    return np.where(np.isfinite(least), least, np.nan)
