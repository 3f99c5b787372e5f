import shlex
from pathlib import Path, PureWindowsPath

import pytest

from counterflow.present.commands import explain_command, shell_command
from counterflow.settings import Settings


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")


def test_a_posix_shell_reads_back_the_words():
    settings = Settings().replace(where=["Cost $ > 5"], roles={"Age": "fact"})
    words = shlex.split(explain_command([Path("my log.csv")], settings, "duration()", "<= 5d", "it's"))
    assert words[2:7] == ["my log.csv", "--role", "Age=fact", "--where", "Cost $ > 5"]
    assert words[7:] == ["--target", "duration()", "--goal", "<= 5d", "--case", "it's"]


def test_windows_gets_double_quotes_around_all_that_its_shells_act_on(windows):
    settings = Settings().replace(date_format="%d/%m/%Y %H:%M", fixed=["a,b", "@x", "R&D", "Cost ($)"])
    assert explain_command([PureWindowsPath("C:/logs/a.csv")], settings, "duration()", "<= 5d", "it's") == (
        r'counterflow explain C:\logs\a.csv --date-format "%d/%m/%Y %H:%M" --fixed "a,b" --fixed "@x" '
        '--fixed "R&D" --fixed "Cost ($)" --target "duration()" --goal "<= 5d" --case "it\'s"'
    )
    assert shell_command(["C:\\my logs\\", ""]) == r'"C:\my logs\\" ""'


@pytest.mark.parametrize("word", ["$(calc)", "$env:HOME", "%PATH%", 'a" & calc & "', "a`b", "a\nb"])
def test_text_that_a_windows_shell_would_run_is_left_to_the_user(windows, word):
    assert shell_command(["--case", word]) == '--case "<type this value, quoted for your shell>"'
