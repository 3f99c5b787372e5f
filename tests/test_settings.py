from pathlib import Path

import pytest

from counterflow.errors import InputError
from counterflow.settings import Limit, Settings, parse_study, read_study

STUDY = """
target = "duration()"
goal = "<= 5d"
actionable = ["Team size@Plan"]
cases = [81, "007"]
equations = "equations.txt"
required = [["Priority", "Team size@Plan"]]

[limits]
"Team size@Plan" = { low = 10, high = 30, direction = "down" }
Priority = "1..2"
"""


def test_a_study_file_holds_the_python_keywords():
    settings = parse_study(STUDY, Path("studies"))
    assert settings.cases == ("81", "007")
    assert settings.equations == Path("studies/equations.txt")
    assert settings.limits == {
        "Team size@Plan": Limit(low="10", high="30", direction="down"),
        "Priority": Limit(low="1", high="2"),
    }


def test_a_saved_study_reads_back_from_any_folder(tmp_path):
    settings = parse_study(STUDY, tmp_path)
    assert parse_study(settings.to_toml(), Path("elsewhere")) == settings


def test_a_file_as_notepad_saves_it(tmp_path):
    typed = STUDY.replace("target", "Target").replace('"down"', '"Down"').replace("\n", "\r\n")
    (tmp_path / "study.toml").write_bytes(typed.encode("utf-8-sig"))
    assert read_study(tmp_path / "study.toml") == parse_study(STUDY, tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('taget = "x"', "Did you mean 'target'"),
        ("confidence = 90", "'confidence' cannot be 90"),
        ("goal = <= 5d", "needs quotes"),
        ('limits = {a = "5"}', "LOW..HIGH"),
        ('goal = "> 1"\nGoal = "> 2"', "twice"),
    ],
)
def test_a_bad_study_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_study(text)


def test_python_objects_are_not_dropped_silently_from_a_study_file():
    with pytest.raises(InputError, match="functions"):
        Settings().replace(functions={"size": len}).to_toml()
