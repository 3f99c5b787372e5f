"""A case's real and counterfactual timelines on one axis, in thousandths of its width."""

import math
from collections.abc import Sequence

from counterflow.features.timeline import Step
from counterflow.present.segments import day
from counterflow.present.view import Json
from counterflow.values import format_duration, format_number, parse_duration

_WIDTH = 1000
_MOST_ACTIVITIES = 40
_MOST_TICKS = 5
_OTHERS = "(other steps)"


class Chart:
    """`deadline` is in seconds from the case's start."""

    def __init__(
        self, real: Sequence[Step], others: Sequence[Sequence[Step]], deadline: float | None
    ) -> None:
        self._real, self._deadline, self._instances = real, deadline, {step.row for step in real}
        steps = [*real, *(step for timeline in others for step in self._comparable(timeline))]
        names = list(dict.fromkeys(step.activity for step in steps))
        self._names = names if len(names) <= _MOST_ACTIVITIES else [*names[: _MOST_ACTIVITIES - 1], _OTHERS]
        self._rows = {name: min(row, _MOST_ACTIVITIES - 1) for row, name in enumerate(names)}
        self._origin = min(step.start for step in steps)
        self._span = max(max(step.end for step in steps) - self._origin, deadline or 0) or 1.0

    def frame(self) -> Json:
        unit = format_duration(self._span / 2).split()[1].rstrip("s")
        size = parse_duration(f"1{unit}")
        least = self._span / size / _MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
        ticks = (n * step for n in range(int(self._span / size / step) + 1))
        return {
            "activities": self._names,
            "ticks": [(self._at(tick * size), format_number(tick)) for tick in ticks],
            "axis": f"{unit.capitalize()}s since the case began, on {day(self._origin + self._real[0].utc_offset)}",
            "goal": None if self._deadline is None else self._at(self._deadline),
            "real": self.bars(self._real),
        }

    def bars(self, steps: Sequence[Step]) -> list[tuple[int, int, int, int]]:
        """Each step's row, and where its wait begins, its work begins and it ends. Those that coincide are one."""
        bars = []
        for step in self._comparable(steps):
            times = (
                max(step.ready, self._origin) if step.ready < step.start else step.start,
                step.start,
                step.end,
            )
            ready, start, end = (self._at(time - self._origin) for time in times)
            bars.append((self._rows[step.activity], ready, start, end))
        return list(dict.fromkeys(bars))

    def _comparable(self, steps: Sequence[Step]) -> list[Step]:
        """A counterfactual is of the whole case, where the real steps stop once the target is known."""
        later = (step.end for step in steps if step.row >= 0 and step.row not in self._instances)
        until = min(later, default=math.inf)
        return [step for step in steps if step.row in self._instances or step.end < until]

    def _at(self, seconds: float) -> int:
        return round(seconds / self._span * _WIDTH)
