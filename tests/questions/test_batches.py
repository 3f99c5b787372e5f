from dataclasses import replace

import pytest

from benchmarks import judging
from benchmarks.processes.named import NAMED_LEVERS
from benchmarks.processes.traps import TRAPS
from counterflow import Study, progress
from counterflow.errors import InputError
from counterflow.simulate.simulation import Simulation


def study_of(process, cases):
    simulation = Simulation(replace((NAMED_LEVERS | TRAPS)[process], cases=cases))
    return Study(simulation.events, **judging.question(simulation))


def results(explanations):
    return explanations.to_dict()["results"]


@pytest.fixture(scope="module")
def large():
    study = study_of("yes_no", 5000)
    return study, results(study.explain_all())


@pytest.mark.parametrize("process", ["chain", "rework", "sweet_spot", "early_exits", "tied_levers"])
def test_an_answer_is_the_same_alone_and_in_a_batch(process):
    study = study_of(process, 600)
    for together in results(study.explain_all())[::23]:
        assert results(study.explain(together["case"])) == [together]


def test_two_jobs_give_the_same_answers(large):
    study, expected = large
    assert results(study.explain_all(n_jobs=2)) == expected


def test_dask_gives_the_same_answers_though_a_worker_is_killed(large):
    distributed = pytest.importorskip("distributed")
    study, expected = large
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options) as cluster:
        victims = [cluster.workers[0].process.process]

        def kill_one(stage, done, total):
            if stage == "Explaining" and 0 < done < total and victims:
                victims.pop()._process.kill()

        with progress.listening(kill_one):
            found = results(study.replace(scheduler=cluster.scheduler_address).explain_all())
    assert not victims
    assert found == expected


def test_no_jobs_is_refused(large):
    with pytest.raises(InputError, match="cannot be 0"):
        large[0].explain_all(n_jobs=0)


def test_progress_moves_on_within_a_batch_and_never_back():
    study, seen = study_of("rework", 600), []
    with progress.listening(lambda *report: seen.append(report)):
        total = len(results(study.explain_all()))
    done = [done for stage, done, _ in seen if stage == "Explaining"]
    assert done == sorted(done) and done[-1] == total and len(set(done)) > 4
