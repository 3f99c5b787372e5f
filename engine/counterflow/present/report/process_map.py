"""The process map as a column of steps. Moves that skip ahead pass on its left, and those that go back on its right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from counterflow.present.context import Context
from counterflow.present.phrases import against, counted, percent
from counterflow.present.report.filters import Filters
from counterflow.questions.process_map import MapStep, Move, ProcessMap
from counterflow.values import Kind, Scale

_WORTH_TELLING = 0.05  # of the misses that repeat a step, or of their waiting


@dataclass(frozen=True)
class Box:
    activity: str
    done: str
    wait: str
    wait_share: float  # of the longest wait
    loop: str
    costly_wait: bool
    costly_loop: bool
    filter: int


@dataclass(frozen=True)
class Arrow:
    source: int
    target: int
    lane: int  # from 1, counted outwards; 0 from one box to the next
    share: float
    costly: bool
    words: str


@dataclass(frozen=True)
class MapSection:
    boxes: list[Box]
    arrows: list[Arrow]
    key: str


def map_section(context: Context, filters: Filters) -> MapSection | None:
    if (found := context.details.process_map(filters.rows)) is None:
        return None
    steps, lanes = found.steps, _lanes(found.moves)
    arrows = [
        Arrow(
            move.source,
            move.target,
            lanes.get(move, 0),
            move.share,
            move.target < move.source and steps[move.target].costly_loop,
            f"{steps[move.source].activity} → {steps[move.target].activity}: {percent(move.share)} of the misses",
        )
        for move in found.moves
    ]
    return MapSection([_box(step, found, filters) for step in steps], arrows, _key(found, context.noun))


def _box(step: MapStep, found: ProcessMap, filters: Filters) -> Box:
    waits = [each.wait.missed for each in found.steps]
    has_wait = found.timed and (step.costly_wait or step.wait.missed > _WORTH_TELLING * sum(waits))
    has_loop = step.costly_loop or step.repeated.missed >= _WORTH_TELLING
    wait = f"Wait: {against(Scale(Kind.DURATION), step.wait.missed, step.wait.met)}"
    loop = f"Repeated in {percent(step.repeated.missed)}"
    if not math.isnan(step.wait.met):
        loop += f", against {percent(step.repeated.met)}"
    done = filters.add("Steps", f"Went through {step.activity}", step.done_in)
    repeated = filters.add("Loops", f"Repeated {step.activity}", step.repeated_in) if has_loop else done
    waited = (
        filters.add("Waits", f"Waited longest for {step.activity}", step.longest_wait_in)
        if has_wait
        else done
    )
    return Box(
        step.activity,
        percent(step.done.missed),
        wait * has_wait,
        step.wait.missed / (max(waits) or 1),
        loop * has_loop,
        step.costly_wait,
        step.costly_loop,
        waited if step.costly_wait else repeated if step.costly_loop else done,
    )


def _lanes(moves: Sequence[Move]) -> dict[Move, int]:
    """The shortest run innermost. Two on one side share a lane unless they pass the same stretch."""
    lanes: dict[Move, int] = {}
    for move in sorted(moves, key=lambda move: abs(move.target - move.source)):
        if move.target != move.source + 1:
            taken = {lane for other, lane in lanes.items() if _in_the_way(move, other)}
            lanes[move] = min(set(range(1, len(taken) + 2)) - taken)
    return lanes


def _in_the_way(move: Move, other: Move) -> bool:
    """An arrow leaves a box low and enters one high, so two that go back through one box meet there."""
    if (move.target > move.source) != (other.target > other.source):
        return False
    if move.target > move.source:
        return move.source < other.target and other.source < move.target
    return move.target <= other.source and other.target <= move.source


def _key(found: ProcessMap, noun: str) -> str:
    marked = "waits and loops" if found.timed else "loops"
    said = [
        f"The steps of the {noun}s that missed the goal, each with the share that took it. "
        f"Figures are {'means ' * found.timed}over those {noun}s, against the {noun}s that met the goal. "
        f"Red marks the {marked} that set them apart most. A thicker arrow is a commoner move."
    ]
    if found.timed and not found.has_starts:
        said.append("The log has one time for each step, so a wait includes the work.")
    if found.left_out:
        said.append(f"Not drawn: {counted(found.left_out, 'rarer step')}, and rare moves.")
    return " ".join(said)
