"""What only a real process shows: imports, signals, pipes, a terminal and a full disk."""

import os
import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and terminals")
COMMAND = [sys.executable, "-m", "counterflow"]


def explain_all(paper, *more):
    return [*COMMAND, "explain", *map(str, paper), "--goal", "<= 300", "--all", *map(str, more)]


def imported(*arguments):
    timed = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True
    )
    assert timed.returncode == 0
    return {line.rpartition("|")[2].strip() for line in timed.stderr.decode().splitlines()}


def test_help_imports_nothing_heavy():
    modules = imported("--help")
    assert "typer" in modules
    assert not modules & {"pandas", "numpy", "pydantic", "rich"}


def test_an_answer_without_figures_imports_no_drawing():
    assert not imported("demo") & {"matplotlib", "jinja2", "pm4py"}


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupt_keeps_the_earlier_file(paper, tmp_path, stop):
    stop = signal.Signals[stop]
    (output := tmp_path / "out.csv").write_text("earlier")
    with subprocess.Popen(
        explain_all(paper, "--json", "-o", output),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        process.stdout.read(1)  # it is now midway, held up by the full pipe
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(stop)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 128 + stop
    assert b"Traceback" not in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_two_interrupts_end_the_workers_too(paper):
    with subprocess.Popen(
        explain_all(paper, "--json", "--jobs", 2),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.read(1)
        for _ in range(2):
            os.killpg(process.pid, signal.SIGINT)
            time.sleep(0.02)
        _, errors = process.communicate(timeout=60)  # a worker left behind would hold the pipes open
    assert (process.returncode, b"Traceback" in errors) == (130, False)


def test_without_standard_output_the_file_is_still_written(tmp_path):
    (table := tmp_path / "table.csv").write_text("x,y\n1,2\n")
    command = [*COMMAND, "inspect", table, "--table", "-o", tmp_path / "out.json"]
    done = subprocess.run(command, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert done.returncode == 0 and (tmp_path / "out.json").exists()


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_full_disk_keeps_the_earlier_file(paper, tmp_path, name):
    import resource

    (output := tmp_path / name).write_text("earlier")
    done = subprocess.run(
        explain_all(paper, "-o", output),
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert (done.returncode, b"Cannot write" in done.stderr, b"Traceback" in done.stderr) == (2, True, False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_closed_pipe_is_no_error(paper):
    with subprocess.Popen(explain_all(paper), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert all(line.startswith(b"Note:") or b"..." in line for line in process.stderr)


def test_a_terminal_shows_markup_and_escapes_as_text(tmp_path):
    (table := tmp_path / "table.csv").write_text("[bold]x[/bold] :smile:,y\n\x1b[2J,1\n\x1b[2J,2\n")
    ours, theirs = os.openpty()
    subprocess.run([*COMMAND, "inspect", table, "--table"], stdout=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while b"--report" not in shown:
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert b"[bold]x[/bold] :smile:" in shown
    assert b"\x1b[2J" not in shown
