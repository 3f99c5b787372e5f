"""What an answer rests on, in words for a reader who has not met a causal model."""

from collections import defaultdict
from collections.abc import Mapping

from counterflow.errors import InputError
from counterflow.present.blocks import Block, Code, Items, Paragraph, Table
from counterflow.present.commands import STUDY_FILE
from counterflow.present.context import Context
from counterflow.present.phrases import opening


def basis(context: Context) -> dict[str, list[Block]]:
    """The parts that are folded away under the assumptions, by their headings."""
    parts: dict[str, list[Block]] = {
        "Notes on reading the log": [Items(context.notes)] if context.notes else [],
        "What was left out, and why": [_left_out(context.left_out)] if context.left_out else [],
        "Settings that reproduce this report": _settings(context),
    }
    return {heading: blocks for heading, blocks in parts.items() if blocks}


def _settings(context: Context) -> list[Block]:
    try:
        study = Code(context.settings.to_toml(resolved=False))
    except InputError as error:
        return [Paragraph(str(error))]
    how = (
        f"Save this as {STUDY_FILE} beside the log and any file that it names, and give --study {STUDY_FILE}."
    )
    return [Paragraph(how, aside=True), study]


def _left_out(reasons: Mapping[str, str]) -> Table:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    rarest_first = sorted(names.items(), key=lambda item: len(item[1]))
    return Table(
        ["Reason", "Features"], [[opening(reason), "; ".join(some)] for reason, some in rarest_first]
    )


def assumptions(context: Context) -> list[str]:
    settings = context.settings
    if context.correlational:
        return [
            "The predictions come from a correlational model. It knows which values go together in the log, "
            "not what a change would cause, and a change moves no other feature.",
            "Use it for comparison. For advice, run the study without a predictor.",
        ]
    origin = (
        "The given equations are right. Whatever they leave open was learned from the log."
        if settings.equations
        else "The model was learned from this log. A chance covers doubt about the case, the strength of each "
        "effect and which causes there are."
    )
    order = (
        "The table has no time order, so some directions rest on statistics alone."
        if settings.table
        else "Nothing that happens later causes something earlier."
    )
    return [
        origin,
        "Whatever drives both a lever and the outcome is in the log. If something outside it does, a change "
        "can do less, or more, than is said here.",
        order,
        "All that the model does not explain about a case, its luck included, would have stayed as it was.",
        "Each case is changed alone. A change in many at once, such as giving all work to the fastest person, "
        "can have effects that are not shown.",
        "The process still works as it did when the log was recorded.",
    ]
