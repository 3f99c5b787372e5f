"""What a log's shape shows about its process. It is saved with the model, and then holds for any later log."""

from dataclasses import dataclass

from counterflow.profile.endings import Endings
from counterflow.profile.paces import Pace
from counterflow.profile.rhythm import Rhythm
from counterflow.profile.running import Stop
from counterflow.profile.timers import Timers


@dataclass(frozen=True, eq=False)
class ProcessProfile:
    """A part that is None is read from the log at hand."""

    activities: tuple[str, ...] = ()
    closers: tuple[str, ...] | None = None  # after which a case is as good as over, commonest first
    stops: tuple[Stop, ...] | None = None  # where the other cases end
    endings: Endings | None = None
    timers: Timers | None = None
    rhythm: Rhythm | None = None
    paces: tuple[Pace, ...] | None = None  # by activity, as the rhythm numbers them
