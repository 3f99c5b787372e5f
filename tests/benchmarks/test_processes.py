from dataclasses import replace

import numpy as np
import pytest

from benchmarks.processes.named import HIDDEN_CAUSE, NAMED_LEVERS
from benchmarks.processes.traps import TRAPS
from counterflow.features.catalogue import Catalogue
from counterflow.log.read import read_log
from counterflow.settings import Settings
from counterflow.simulate.simulation import Simulation

PROCESSES = NAMED_LEVERS | HIDDEN_CAUSE | TRAPS


@pytest.mark.parametrize("name", PROCESSES)
def test_the_product_reads_from_the_log_what_the_equations_gave(name):
    simulation = Simulation(replace(PROCESSES[name], cases=150))
    catalogue = Catalogue(read_log(simulation.events), Settings(target=simulation.target))
    table = catalogue.table(simulation.features)
    assert table.cases.tolist() == [str(number) for number in range(1, 151)]
    for feature in simulation.observed.values:
        read, levels = table[feature].values, table[feature].feature.scale.levels
        if levels and feature != simulation.target:
            read = [code if np.isnan(code) else simulation.code(feature, levels[int(code)]) for code in read]
        np.testing.assert_allclose(read, simulation.observed.recorded(feature), err_msg=feature)


@pytest.mark.parametrize("name", PROCESSES)
def test_a_replay_keeps_each_cases_noise(name):
    simulation = Simulation(PROCESSES[name], seed=1)
    rows = np.array([17, 4, 4, 2999])
    again = simulation.run(rows, {lever: np.full(4, np.nan) for lever in simulation.actionable})
    for feature, values in simulation.observed.values.items():
        assert again.values[feature].tolist() == values[rows].tolist()
    assert 0.2 < len(simulation.missed()) / 3000 < 0.6


@pytest.mark.parametrize(
    ("name", "idle"),
    [
        ("confounded", {"Updates per day@Assign"}),
        ("bystanders", {"Photos@Inspect", "Reserve@Book reserve"}),
        ("chain", {"Meetings@Staff"}),
        ("categorical", {"Box@Pack"}),
        ("hidden_confounder", {"Calls@Contact"}),
        ("batches", set()),
    ],
)
def test_the_levers_without_effect_are_known(name, idle):
    simulation = Simulation(PROCESSES[name])
    assert simulation.non_causes & set(simulation.actionable) == idle


def test_confounding_reverses_the_levers_sign():
    simulation = Simulation(PROCESSES["confounded"])
    engineers, hours = (simulation.observed.values[name] for name in ("Engineers@Assign", simulation.target))
    assert np.corrcoef(engineers, hours)[0, 1] > 0.5
    assert simulation.replay("1", {"Engineers@Assign": engineers[0] + 1}) == pytest.approx(hours[0] - 3)


def test_reminders_follow_a_long_case_and_do_not_cause_it():
    simulation = Simulation(PROCESSES["reminders"])
    sent, seconds = (simulation.observed.values[name] for name in ("count(Send reminder)", "duration()"))
    assert np.corrcoef(sent, seconds)[0, 1] > 0.8
    assert "count(Send reminder)" in simulation.non_causes
