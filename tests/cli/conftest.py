import json
from types import SimpleNamespace

import pytest

from counterflow.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command in an empty folder, and expect an exit code."""
    monkeypatch.chdir(tmp_path)

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert stopped.value.code == code, err
        document = json.loads(out, parse_constant=refuse) if "--json" in arguments and not code else None
        return SimpleNamespace(out=out, err=err, json=document)

    return run


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """The arguments for a question about the simulated IT company's log."""
    from counterflow.simulate.it_company import simulate

    simulation, log = simulate(), tmp_path_factory.mktemp("company") / "it company.csv"
    simulation.write_csv(log)
    levers = [word for name in simulation.features for word in ("--feature", name, "--actionable", name)]
    return [log, "--target", simulation.target, "--goal", simulation.goal, *levers]


@pytest.fixture
def paper(data):
    """The arguments for the first paper's table and equations."""
    folder = data / "it_company"
    table, equations = folder / "table.csv", folder / "equations.txt"
    return [table, "--table", "--target", "maintain_man_day", "--equations", equations]
