"""Ask Counterflow about a simulated log, replay what it says, and score it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import counterflow
from benchmarks.queues.advice import ImpossibleAdviceError, advised_case, is_wait
from benchmarks.queues.calendars import HOUR, MINUTE
from benchmarks.queues.simulation import Simulation

Json = Mapping[str, Any]

_SLACK = MINUTE  # an interval holds a truth that it misses by no more than rounding
_NO_GAIN_HOURS = 1
_VERDICT = ["changes", "text", "waits", "impossible", "probability", "true", "held", "promised", "saved"]
_GAIN = ["what if", "case", "refused", "predicted", "true"]


def judge(simulation: Simulation, results: Sequence[Json]) -> pd.DataFrame:
    """A verdict on the top explanation of each result of `explain --json`. Savings are in hours."""
    verdicts = []
    for result in results:
        number = int(result["case"])
        verdict = {"case": number, "status": result["status"], "fixable": simulation.fixable(number)}
        if result["explanations"]:
            verdict |= _verdict(simulation, number, result["explanations"][0])
        verdicts.append(dict.fromkeys(_VERDICT, np.nan) | {"true": False} | verdict)
    return pd.DataFrame(verdicts)


def _verdict(simulation: Simulation, number: int, explanation: Json) -> dict[str, Any]:
    """Impossible advice leaves the case as it was."""
    changes, observed = explanation["changes"], simulation.durations[number]
    try:
        truth, impossible = _true_duration(simulation, number, changes), False
    except ImpossibleAdviceError:
        truth, impossible = observed, True
    low, high = explanation["interval"]
    return {
        "changes": "; ".join(f"{name}: {each['from']} -> {each['to']}" for name, each in changes.items()),
        "text": explanation["text"],
        "waits": float(any(is_wait(simulation, name) for name in changes)),
        "impossible": float(impossible),
        "probability": explanation["probability"],
        "true": bool(truth <= simulation.limit),
        "held": float(low - _SLACK <= truth <= high + _SLACK),
        "promised": (observed - explanation["predicted"]) / HOUR,
        "saved": (observed - truth) / HOUR,
    }


def _true_duration(simulation: Simulation, number: int, changes: Json) -> int:
    return simulation.duration(simulation.replay(advised_case(simulation, number, changes)))


def figures(verdicts: pd.DataFrame) -> dict[str, float]:
    explained = verdicts.dropna(subset="probability")
    return {
        "cases": len(verdicts),
        "explained": len(explained) / len(verdicts),
        "fixable": verdicts["fixable"].mean(),
        "fixed": verdicts.loc[verdicts["fixable"], "true"].mean(),
        "stated": explained["probability"].mean(),
        "true": explained["true"].mean(),
        "held": explained["held"].mean(),
        "promised": explained["promised"].mean(),
        "saved": explained["saved"].mean(),
        "waits": explained["waits"].mean(),
        "impossible": int(explained["impossible"].sum()),
    }


def futile_gains(simulation: Simulation, study: counterflow.Study, cases: int) -> pd.DataFrame:
    """The predicted and the true gain, in hours, of each futile what-if on late cases that it applies to."""
    gains = []
    for reason, values in simulation.process.futile.items():
        label = f"{', '.join(f'{name} = {value}' for name, value in values.items())} ({reason})"
        changed = [number for number in simulation.missed() if _differs(simulation, number, values)]
        for number in changed[:cases]:
            observed = simulation.durations[number]
            truth = _true_duration(simulation, number, {name: {"to": to} for name, to in values.items()})
            try:
                predicted = study.what_if(str(number), values).to_dict()["results"][0]["predicted"]
            except counterflow.InputError:
                predicted = np.nan
            gain = (observed - predicted) / HOUR
            gains.append((label, number, np.isnan(gain), gain, (observed - truth) / HOUR))
    return pd.DataFrame(gains, columns=_GAIN)


def _differs(simulation: Simulation, number: int, values: Json) -> bool:
    switches = simulation.cases[number].switches
    return all(switches.get(name, value) != value for name, value in values.items())


def gain_figures(gains: pd.DataFrame) -> dict[str, float]:
    answered = gains.dropna(subset="predicted")
    gained_nothing = answered[answered["true"] < _NO_GAIN_HOURS]
    return {
        "cases": len(gains),
        "refused": int(gains["refused"].sum()),
        "predicted": answered["predicted"].mean(),
        "true": answered["true"].mean(),
        "error": (answered["predicted"] - answered["true"]).abs().mean(),
        "no gain": len(gained_nothing),
        "error there": gained_nothing["predicted"].sub(gained_nothing["true"]).abs().mean(),
    }
