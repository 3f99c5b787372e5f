"""How time features are read off a timeline."""

from dataclasses import dataclass
from typing import Literal

from counterflow.features.coding import encode
from counterflow.features.measures.definition import Term
from counterflow.features.process import Process
from counterflow.features.situations import Situations
from counterflow.log.event_log import MICROSECONDS
from counterflow.values import Floats, parse_duration


@dataclass(frozen=True)
class Stretch:
    """The waits for some activities, or their work."""

    activities: frozenset[str]
    is_wait: bool
    total: bool  # of all their instances; else of the last

    @classmethod
    def of(cls, term: Term, process: Process) -> "Stretch | None":
        kind = term.measure.word.removeprefix("total_")
        if not term.steps or kind not in ("waiting", "duration"):
            return None
        activities = frozenset().union(*map(process.activities_of, term.steps))
        return cls(activities, kind == "waiting" or not process.log.has_starts, term.measure.total)


@dataclass(frozen=True, eq=False)
class Span:
    """The time from one point to another. The origin may be a fixed time in each situation."""

    origin: frozenset[str] | Floats  # the start of the first of these activities
    end: frozenset[str] | None  # the end of the last of them; None for the end of the case
    reads: Literal["time", "working_time", "delayed", "within"] = "time"
    limit: float = 0.0

    @classmethod
    def of(cls, term: Term, situations: Situations) -> "Span | None":
        process, word, arguments = situations.process, term.measure.word, term.arguments

        def point(name: str) -> frozenset[str] | Floats:
            if name in term.steps:
                return process.activities_of(name)
            return encode(process.log.case_attributes[name])[0][situations.case]

        began = process.log.first[situations.case] / MICROSECONDS
        if word in ("delay", "delayed"):
            is_date = arguments[0] in process.log.case_attributes
            due = point(arguments[0]) if is_date else began + parse_duration(arguments[0])
            return cls(due, None, "time" if word == "delay" else "delayed")
        if word == "within":
            return cls(
                point(arguments[0]),
                process.activities_of(arguments[1]),
                "within",
                parse_duration(arguments[2]),
            )
        if not term.measure.elapsed or word not in ("duration", "between", "working_time"):
            return None
        if arguments and arguments[1] not in term.steps:  # no step has a say in when a date attribute falls
            return None
        reads: Literal["time", "working_time"] = "working_time" if word == "working_time" else "time"
        return (
            cls(point(arguments[0]), process.activities_of(arguments[1]), reads)
            if arguments
            else cls(began, None, reads)
        )
