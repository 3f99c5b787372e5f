"""The flags behind the settings, declared once for all commands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from counterflow.errors import InputError


@dataclass(frozen=True)
class Flag:
    setting: str
    spelling: str  # the flag's names, then what it takes
    help: str
    kind: Any = str

    def parameter(self) -> Parameter:
        names = [word for word in self.spelling.split() if word.startswith("-") and word != "->"]
        takes = " ".join(self.spelling.split()[len(names) :]) or None
        option = typer.Option(None, *names, metavar=takes, help=self.help, show_default=False)
        return Parameter(self.setting, Parameter.KEYWORD_ONLY, default=option, annotation=self.kind)


Many = list[str]
READING = (
    Flag("study", "--study FILE", "Settings in a TOML file. Flags win over it.", Path),
    Flag("table", "--table", "LOG is already a situation table.", bool),
    Flag("case_column", "--case-column NAME", "The column of case ids."),
    Flag("activity_column", "--activity-column NAME", "The column of activities."),
    Flag("timestamp_column", "--timestamp-column NAME", "The column of completion times."),
    Flag("start_column", "--start-column NAME", "The column of start times."),
    Flag("date_format", "--date-format FORMAT", "How dates are written, as in %d/%m/%Y %H:%M."),
    Flag("encoding", "--encoding NAME", "The file's encoding, as in cp1252."),
)
MEASURING = (
    Flag("groups", "--group NAME=ACTIVITY", "Put an activity in a named group. Repeats.", Many),
    Flag("ordered", "--ordered NAME=A,B,C", "A feature's values, lowest first. Repeats.", Many),
    Flag("window", "--window SPAN", "How far workload features look back (7d)."),
    Flag("net", "--net FILE", "A Petri net, for conformance and choices.", Path),
    Flag("join", "--join FILE", "A table of further case attributes.", Path),
    Flag("end_activities", "--end-activity NAME", "An activity that finishes a case. Repeats.", Many),
)
QUESTION = (
    Flag("target", "--target NAME", "The feature to explain, as in 'duration()'."),
    Flag("goal", "--goal GOAL", "What is good: '<= 5d', '== true', 'in a,b', '10..20'."),
    Flag("features", "--feature NAME", "A feature to learn from, in place of the defaults. Repeats.", Many),
    Flag("actionable", "--actionable NAME", "A feature that explanations may change. Repeats.", Many),
    Flag("limits", "--range NAME=LOW..HIGH", "Keep a lever within a range. Repeats.", Many),
    Flag("fixed", "--fixed NAME", "Take a feature off the default levers. Repeats.", Many),
    Flag("sensitive", "--sensitive NAME", "Never a lever; say if it changed the outcome. Repeats.", Many),
    Flag("as_of", "--as-of ACTIVITY", "Keep to levers that could be set by this activity."),
    Flag("where", "--where CONDITION", "Keep to such cases, as in 'Amount > 5000'. Repeats.", Many),
    Flag("confidence", "--confidence SHARE", "The chance of meeting the goal to ask for (0.9).", float),
    Flag("k", "-k N", "The most explanations for a case (8).", int),
    Flag("max_changes", "--max-changes N", "The most changes in one explanation.", int),
    Flag("distance", "--distance range|mad", "How the size of a change is measured (range)."),
)
MODELLING = (
    Flag("equations", "--equations FILE", "Given equations; the rest is learned.", Path),
    Flag("knowledge", "--knowledge FILE", "Required and forbidden edges, in Tetrad's format.", Path),
    Flag("graph", "--graph FILE", "A causal graph, in Tetrad's format.", Path),
    Flag("required", "--require 'CAUSE -> EFFECT'", "An edge that the model must have. Repeats.", Many),
    Flag("forbidden", "--forbid 'CAUSE -> EFFECT'", "An edge that it must not have. Repeats.", Many),
    Flag("discovery", "--discovery NAME", "How the graph is found: default, gfci, fci or pc."),
    Flag("model", "--model FILE", "A model file from `learn -o`.", Path),
    Flag("predictor", "--predictor KIND", "A correlational model instead: tree, lwl or network."),
    Flag("cluster", "--cluster NAME", "An id that the cases of one batch share."),
    Flag("seed", "--seed N", "The same seed gives the same answer (0).", int),
    Flag("n_jobs", "--jobs -j N", "Processes to explain with; -1 is one per core (1).", int),
    Flag("scheduler", "--scheduler ADDRESS", "A Dask scheduler to explain on."),
)
STUDY = (*QUESTION, *MODELLING, *MEASURING, *READING)
CASES = (
    Flag("cases", "--case ID", "A case to answer for. Repeats.", Many),
    Flag("situation", "--situation N", "Which situation, in a case that has several.", int),
)

Log = Annotated[Path, typer.Argument(metavar="LOG", help="An XES, CSV, Excel or Parquet file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Command = Callable[..., None]


def file_option(*names: str, help: str, check: Callable[..., object] | None = None) -> Any:
    return typer.Option(*names, metavar="FILE", help=help, show_default=False, callback=check)


def asking(*flags: Flag) -> Callable[[Command], Command]:
    """Give a command the argument LOG and these flags. It gets the study that they describe."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(log: Path, **given: Any) -> None:
            from counterflow.cli.arguments import check_outputs, study_of
            from counterflow.cli.terminal import showing_progress

            typed = {flag.setting: given.pop(flag.setting) for flag in flags}
            if given.get("whole_log") and typed["cases"]:
                raise InputError("--case and --all cannot go together. Drop one of them.")
            study = study_of(log, typed)
            inputs = [log, typed["study"], *dict(study.settings).values()]
            check_outputs(given.values(), inputs)
            with showing_progress():
                command(study, **given)

        _, *own = signature(command).parameters.values()
        log = Parameter("log", Parameter.POSITIONAL_OR_KEYWORD, annotation=Log)
        parameters = [log, *own, *(flag.parameter() for flag in flags)]
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
