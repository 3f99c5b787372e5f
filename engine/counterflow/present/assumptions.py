"""What an answer rests on, in words for a reader who has not met a causal model."""

from counterflow.present.context import Context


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
