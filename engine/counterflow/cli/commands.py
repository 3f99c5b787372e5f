"""The commands. Each asks `Study` one thing and hands the view to `output`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

import counterflow
from counterflow.cli import prom
from counterflow.cli.flags import CASES, MEASURING, STUDY, AsJson, asking, file_option
from counterflow.cli.reading import READING
from counterflow.errors import InputError

Study = Any  # Typer evaluates annotations, and importing the real one would slow `--help`
Output = Annotated[Path | None, file_option("--output", "-o", help="Write .csv, .xlsx, .parquet or .json.")]


def _page(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(f"A report is a web page, so {path} would not open. End its name in .html.")
    return path


Report = Annotated[Path | None, file_option("--report", help="Write a report: one HTML file.", check=_page)]


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  counterflow {line}" for line in lines)


_SLOW = "log.csv --target 'duration()' --goal '<= 14d'"
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=_examples("demo", "inspect log.csv", f"explain {_SLOW} --all --report report.html"),
)
app.add_typer(prom.app, name="prom")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"counterflow {counterflow.__version__}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """How could this case have gone better? Counterfactual explanations from an event log."""


@app.command(epilog=_examples("demo", "demo --report demo.html"))
def demo(
    as_json: AsJson = False,
    report: Report = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the simulated log and the model.")] = 0,
) -> None:
    """Explain a late project of a simulated IT company. Needs no file."""
    from counterflow.cli import arguments, output, terminal
    from counterflow.log.read import read_log
    from counterflow.simulate.it_company import simulate

    arguments.check_outputs([report])
    company = simulate(seed=seed)
    question: dict[str, Any] = {
        "target": company.target,
        "goal": company.goal,
        "cases": company.paper_case,
        "seed": seed,
    }
    log = replace(read_log(company.events), name="the simulated IT company")
    study = counterflow.Study(log, features=company.features, actionable=company.actionable, **question)
    terminal.note(
        ["This learns from a simulated log of an IT company. For your own: counterflow inspect LOG"]
    )
    with terminal.showing_progress():
        output.stream(study, False, as_json, None, report)


@app.command(epilog=_examples("inspect log.xes.gz", "inspect export.csv --case-column Ticket"))
@asking(*READING, *MEASURING)
def inspect(study: Study, as_json: AsJson = False, output: Output = None) -> None:
    """Show what was read, and the feature names on offer."""
    from counterflow.cli.output import deliver

    inspection = replace(study.inspect(), brief=sys.stdout.isatty() and not output)
    deliver(inspection, inspection.notes, as_json, output)


@app.command(epilog=_examples("convert log.xes.gz -o log.parquet"))
@asking(*READING)
def convert(
    study: Study, output: Annotated[Path, file_option("--output", "-o", help="A .parquet file.")]
) -> None:
    """Write the log as Parquet, which loads fastest."""
    from counterflow.cli import terminal
    from counterflow.present.export import suffix

    suffix(output, [".parquet"])
    study.convert(output)
    terminal.note(study.log.notes)
    terminal.complain(f"Wrote {output}.")


@app.command(epilog=_examples("table log.csv --target 'duration()' -o table.csv"))
@asking(*STUDY)
def table(study: Study, as_json: AsJson = False, output: Output = None) -> None:
    """Write the situation feature table. In a pipe, it is CSV."""
    from counterflow.cli import terminal
    from counterflow.cli.output import deliver
    from counterflow.present.export import as_csv

    if as_json or output or sys.stdout.isatty():
        deliver(study.table, study.notes, as_json, output)
    else:
        terminal.note(study.notes)
        terminal.write(as_csv(study.table.to_frame()))


@app.command(epilog=_examples(f"drivers {_SLOW}", f"drivers {_SLOW} -o drivers.xlsx"))
@asking(*STUDY)
def drivers(study: Study, as_json: AsJson = False, output: Output = None) -> None:
    """Say what sets the cases that miss the goal apart."""
    from counterflow.cli.output import deliver

    found = study.drivers()
    deliver(found, found.notes, as_json, output)


@app.command(epilog=_examples(f"check {_SLOW}", f"check {_SLOW} --report check.html"))
@asking(*STUDY, *(flag for flag in CASES if flag.setting == "sample"))
def check(study: Study, as_json: AsJson = False, output: Output = None, report: Report = None) -> None:
    """Learn on the earlier cases, and hold the advice against the later ones."""
    from counterflow import files
    from counterflow.cli.output import deliver

    found = study.check()
    deliver(found, found.notes, as_json, output)
    if report:
        files.write_text(report, found.to_html())


@app.command(epilog=_examples(f"recommend {_SLOW}", f"recommend {_SLOW} --method sfsrf"))
@asking(*STUDY)
def recommend(
    study: Study,
    method: Annotated[
        str,
        typer.Option(metavar="NAME", help="sfvpr (information gain), sfsrf (forest) or sfsbc (correlation)."),
    ] = "sfvpr",
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Rank the features by what they tell about the target."""
    from counterflow.cli.output import deliver

    deliver(study.recommend(method), study.notes, as_json, output)


@app.command(
    epilog=_examples("levers log.csv --target 'duration()'", f"levers {_SLOW} --role Channel=decision")
)
@asking(*STUDY)
def levers(study: Study, as_json: AsJson = False, output: Output = None) -> None:
    """Show what each feature is taken to be, and why: a decision, a person, a wait, a fact, hindsight or an id."""
    from counterflow.cli.output import deliver

    deliver(study.levers(), study.notes, as_json, output)


@app.command(epilog=_examples("learn log.csv --target 'duration()' -o model.json"))
@asking(*STUDY)
def learn(
    study: Study,
    as_json: AsJson = False,
    output: Annotated[Path | None, file_option("--output", "-o", help="Write the model file.")] = None,
    report: Report = None,
    save_graph: Annotated[
        Path | None, file_option("--save-graph", help="Write the graph: .txt (Tetrad), .dot, .svg or .png.")
    ] = None,
) -> None:
    """Learn the causal model: graph, equations and checks."""
    from counterflow.cli.output import deliver, save, save_report

    save(study.graph, save_graph)
    save_report(study.model, report)
    deliver(study.model, study.notes, as_json, output)


@app.command(
    epilog=_examples(
        f"explain {_SLOW} --case 42",
        f"explain {_SLOW} --all --report report.html",
        "explain log.csv --study study.toml --all --jobs 4 -o answers.xlsx",
    )
)
@asking(*CASES, *STUDY)
def explain(
    study: Study,
    whole_log: Annotated[bool, typer.Option("--all", help="Every case that missed the goal.")] = False,
    as_json: AsJson = False,
    output: Output = None,
    report: Report = None,
    customer: Annotated[
        Path | None,
        file_option("--customer", help="Write one case's version for its customer: .html or .txt."),
    ] = None,
) -> None:
    """Say how cases that missed the goal could have met it."""
    from counterflow.cli.output import save, stream

    if not (whole_log or study.settings.cases):
        raise InputError("Which cases? Give --case ID, or --all for every case that missed the goal.")
    if customer and whole_log:
        raise InputError("A customer's version is about one case. Give --case ID in place of --all.")
    if customer:
        save(study.explain().for_customer(), customer)
    stream(study, whole_log, as_json, output, report)


@app.command(
    "what-if", epilog=_examples("what-if log.csv --target 'duration()' --case 42 --set 'count(Review)=0'")
)
@asking(*CASES, *STUDY)
def what_if(
    study: Study,
    changes: Annotated[
        list[str], typer.Option("--set", metavar="NAME=VALUE", help="A change to make. Repeats.")
    ],
    as_json: AsJson = False,
    output: Output = None,
    report: Report = None,
) -> None:
    """Replay a case with some features changed."""
    from counterflow.cli.arguments import changes_of
    from counterflow.cli.output import deliver, save_report

    if not study.settings.cases:
        raise InputError("Which case? Give --case ID.")
    results = study.what_if(study.settings.cases, changes_of(study, changes))
    save_report(results, report)
    deliver(results, results.notes, as_json, output)
