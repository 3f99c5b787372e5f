import pytest

from counterflow import progress
from counterflow.cli import terminal


@pytest.fixture
def lines_of(monkeypatch, capsys):
    """What a pipe is told of reports, each given with its time."""

    def lines(*reports):
        monkeypatch.setattr(terminal, "monotonic", iter([0, *(report[0] for report in reports)]).__next__)
        with terminal.showing_progress():
            for _, *report in reports:
                progress.report(*report)
        return capsys.readouterr().err.splitlines()

    return lines


def test_short_work_says_nothing(lines_of):
    assert lines_of((1, "Reading", 0, 10), (4, "Reading", 9, 10)) == []


def test_long_work_tells_a_pipe_now_and_then_how_long_is_left(lines_of):
    reports = [(2 + 2 * done, "Explaining", done, 100) for done in range(8)]
    assert lines_of((0, "Reading"), *reports, (100, "Explaining", 98, 100), (200, "Writing")) == [
        "Explaining... 2%, about 3 min left",
        "Explaining... 5%, about 3 min left",
        "Explaining... 98%, about 2 s left",
        "Writing...",
    ]


def test_a_stage_that_starts_again_is_timed_anew(lines_of):
    reports = [(0, "Aligning", 0, 10), (1, "Aligning", 9, 10), (4, "Aligning", 0, 10), (6, "Aligning", 5, 10)]
    assert lines_of(*reports) == ["Aligning... 50%, about 2 s left"]
