import pytest

from counterflow.settings import Settings
from counterflow.simulate import it_company
from counterflow.stages import Stages


@pytest.fixture(scope="module")
def stages():
    company = it_company.simulate(200)
    return Stages(company.events, Settings(target=company.target, goal=company.goal))


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({"goal": "<= 400d", "confidence": 0.8, "k": 2, "fixed": ["Priority"]}, {"log", "source", "model"}),
        ({"seed": 1}, {"log", "source"}),
        ({"forbidden": [("Priority", "Complexity")]}, {"log", "source"}),
        ({"target": "duration()"}, {"log"}),
    ],
)
def test_a_change_keeps_the_stages_that_it_leaves_alone(stages, change, kept):
    before = {name: getattr(stages, name) for name in ("log", "source", "model")}
    other = stages.replace(stages.settings.replace(**change))
    assert {name for name, stage in before.items() if getattr(other, name) is stage} == kept


def test_a_new_goal_is_heeded(stages):
    assert len(stages.rows(None)) > len(stages.replace(stages.settings.replace(goal="<= 700d")).rows(None))
