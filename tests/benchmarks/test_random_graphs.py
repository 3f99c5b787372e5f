import numpy as np
import pytest

from benchmarks.processes.random_graphs import random_process
from counterflow.simulate.simulation import Simulation


@pytest.mark.parametrize("seed", range(3))
def test_a_random_process_has_the_stated_graph(seed):
    simulation = Simulation(random_process(seed), seed)
    values = simulation.observed.values
    assert (len(values), len(simulation.edges)) == (20, 40)
    assert 3 <= sum(effect == simulation.target for _, effect in simulation.edges) <= 6
    assert all(list(values).index(cause) < list(values).index(effect) for cause, effect in simulation.edges)
    np.testing.assert_allclose([column.std() for column in values.values()], 10, rtol=0.001)


def test_some_edges_lie_within_an_activity_and_some_show_no_correlation():
    simulation = Simulation(random_process(0))
    values = simulation.observed.values
    assert any(cause.split("@")[1] == effect.split("@")[1] for cause, effect in simulation.edges)
    assert (
        min(abs(np.corrcoef(values[cause], values[effect])[0, 1]) for cause, effect in simulation.edges)
        < 0.05
    )
