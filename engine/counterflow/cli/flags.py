"""The flags behind the settings, declared once for all commands."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from counterflow.cli.flag import Flag, Many
from counterflow.cli.reading import READING, Log
from counterflow.errors import InputError

MEASURING = (
    Flag("groups", "--group NAME=ACTIVITY", "Put an activity in a named group. Repeats.", Many),
    Flag("ordered", "--ordered NAME=A,B,C", "A feature's values, lowest first. Repeats.", Many),
    Flag("window", "--window SPAN", "How far workload features look back (7d)."),
    Flag("calendar", "--calendar HOURS", "Working hours, as in 'Mon-Fri 09:00-17:00'."),
    Flag("holidays", "--holidays FILE", "The dates that are closed.", Path),
    Flag("net", "--net FILE", "A Petri net, for conformance and choices.", Path),
    Flag("join", "--join FILE", "A table of further case attributes.", Path),
    Flag("end_activities", "--end-activity NAME", "An activity that finishes a case. Repeats.", Many),
)
QUESTION = (
    Flag("target", "--target NAME", "The feature to explain, as in 'duration()'."),
    Flag("goal", "--goal GOAL", "What is good: '<= 5d', '== true', 'in a,b', '10..20'."),
    Flag("features", "--feature NAME", "A feature to learn from, in place of the defaults. Repeats.", Many),
    Flag("actionable", "--actionable NAME", "A feature that explanations may change. Repeats.", Many),
    Flag("roles", "--role NAME=ROLE", "decision, person, timing, fact, hindsight or id. Repeats.", Many),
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
    Flag("sample", "--sample N", "Explain so many of the missed cases, and scale the summary.", int),
    Flag("situation", "--situation N", "Which situation, in a case that has several.", int),
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Command = Callable[..., None]


def file_option(*names: str, help: str, check: Callable[..., object] | None = None) -> Any:
    return typer.Option(*names, metavar="FILE", help=help, show_default=False, callback=check)


def asking(*flags: Flag) -> Callable[[Command], Command]:
    """Give a command the argument LOG and these flags. It gets the study that they describe."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(log: list[Path], **given: Any) -> None:
            from counterflow.cli.arguments import check_outputs, study_of
            from counterflow.cli.terminal import showing_progress

            typed = {flag.setting: given.pop(flag.setting) for flag in flags}
            if given.get("whole_log") and typed["cases"]:
                raise InputError("--case and --all cannot go together. Drop one of them.")
            source: Any = log[0] if len(log) == 1 else log
            study = study_of(source, typed)
            inputs = [*log, typed["study"], *dict(study.settings).values()]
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
