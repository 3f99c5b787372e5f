"""Runs the examples of the README and the manual, and the example notebook.

Each page runs in an empty folder that has the public data under their bare names. Every `python` block
runs, and so does every `counterflow` command in an `sh` or `console` block. What a `console` block shows
under a command must be printed, with `...` for anything. `<!-- file: NAME -->` above a block writes it to
that file, and `<!-- not run -->` skips it.
"""

import re
import shlex
from pathlib import Path

import pytest

from counterflow.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(?:<!-- (not run|file: \S+) -->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ )?counterflow (?!prom)(.*)\n?", re.MULTILINE)
SHOWN = re.compile(r"^\$ counterflow (?!prom)(.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def examples(page):
    return [
        (mark.removeprefix("file: "), language, body)
        for mark, language, body in BLOCK.findall(page.read_text(encoding="utf-8"))
        if mark != "not run" and (mark or language == "python" or commands(language, body))
    ]


def commands(language, body):
    """Each command's arguments, and the output shown for it."""
    body = body.replace("\\\n", " ")
    if language == "console":
        return SHOWN.findall(body)
    return [(line, "") for line in COMMAND.findall(body)] if language in ("sh", "bash") else []


@pytest.fixture
def folder(data, tmp_path, monkeypatch):
    for part in ("logs", "nets", "tetrad", "it_company"):
        for file in (data / part).iterdir():
            (tmp_path / file.name).symlink_to(file)
    monkeypatch.chdir(tmp_path)
    return tmp_path


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if examples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, folder, capsys):
    names = {}
    for file, language, body in examples(page):
        if file:
            (folder / file).unlink(missing_ok=True)  # never write through a link to the data
            (folder / file).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), names)  # noqa: S102
        for line, shown in [] if file else commands(language, body):
            with pytest.raises(SystemExit) as stopped:
                main(shlex.split(line, comments=True))
            out, err = capsys.readouterr()
            assert stopped.value.code == 0, f"{line}\n{err}"
            printed = " ".join((err + out).split())
            for part in re.split(r"\.\.\.|\n", shown):
                assert " ".join(part.split()) in printed, line


def test_the_example_notebook_runs_and_draws(folder):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(folder), timeout=300)
    shown = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for kind in output.get("data", ())
    }
    assert {"text/html", "image/png"} <= shown
