"""Aligning cases with a Petri net through pm4py, once per variant."""

import io
import re
import warnings
from collections import Counter
from contextlib import redirect_stderr
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from counterflow import progress
from counterflow.errors import InputError
from counterflow.log.sheet import listing
from counterflow.profile.events import ACTIVITY, Events
from counterflow.spelling import Spellings
from counterflow.values import Bools, Ints

MAX_SECONDS = 60  # to align one variant
_NOISE = 0.2  # the share of rare behaviour that a discovered net leaves out
_SKIP, _STOP = ">>", "\0stop"
# Of two alignments with as many deviations, the one with more model moves wins, so counts are unique.
_LOG_MOVE, _MODEL_MOVE, _NEVER = 1_000_001, 1_000_000, 10**15


@dataclass(frozen=True)
class Firing:
    transition: str
    after: int  # how many of the case's events came before it


@dataclass(frozen=True)
class Alignment:
    log_moves: int
    model_moves: int
    firings: tuple[Firing, ...]


class Aligner:
    """The net is the user's, or else one that the inductive miner finds in the finished cases."""

    def __init__(self, events: Events, path: Path | None, finished: Ints) -> None:
        with redirect_stderr(io.StringIO()):  # its banner
            import pm4py  # noqa: F401
        self._events = events
        self._net, self._initial, self._final = _read(path, events) if path else _discover(events, finished)
        self._found: dict[tuple[bytes, bool], Alignment] = {}

    @cached_property
    def choices(self) -> dict[str, dict[str, str]]:
        """For each place with several ways out, what to call each of its transitions."""
        return {
            place.name: {arc.target.name: _way(arc.target) for arc in place.out_arcs}
            for place in sorted(self._net.places, key=lambda place: place.name)
            if len(place.out_arcs) > 1
        }

    def place(self, text: str) -> str:
        """A place with a choice, by its id or by its name in the file."""
        names = {place.properties.get("place_name_tag", place.name): place.name for place in self._net.places}
        return Spellings(self.choices, names).require(text, "place with a choice", "the net")

    def align(self, first: Ints, stop: Ints, complete: Bools) -> list[Alignment]:
        """Align each run of rows. One that is not complete may stop anywhere in the net."""
        activity, found = self._events.log.activity, []
        for i, (low, high, whole) in enumerate(
            zip(first.tolist(), stop.tolist(), complete.tolist(), strict=True)
        ):
            key = (activity[low:high].tobytes(), whole)
            if key not in self._found:
                progress.report("Aligning", i, len(first))
                self._found[key] = self._align(
                    [self._events.log.activities[a] for a in activity[low:high]], whole
                )
            found.append(self._found[key])
        return found

    def _align(self, activities: list[str], complete: bool) -> Alignment:
        from pm4py.algo.conformance.alignments.petri_net.variants import dijkstra_less_memory

        net, initial, final = (self._net, self._initial, self._final) if complete else self._stoppable
        costs = {None: 0, _STOP: _NEVER}
        parameters = {
            "trace_cost_function": [_LOG_MOVE] * len(activities) + [_NEVER],
            "model_cost_function": {t: costs.get(t.label, _MODEL_MOVE) for t in net.transitions},
            "max_align_time_trace": MAX_SECONDS,
            "ret_tuple_as_trans_desc": True,
        }
        trace = [{ACTIVITY: name} for name in (activities if complete else [*activities, _STOP])]
        result = dijkstra_less_memory.apply(trace, net, initial, final, parameters)
        if result is None:
            raise InputError(
                f"A case of {len(activities)} events has no alignment with the net, or none within "
                f"{MAX_SECONDS} seconds. Give a --net that is smaller and can reach its final marking."
            )
        return _summary(result["alignment"])

    @cached_property
    def _stoppable(self) -> tuple[Any, Any, Any]:
        """The net with a last step that can happen in any marking, after which every token may go."""
        from pm4py.objects.petri_net.obj import Marking
        from pm4py.objects.petri_net.utils.petri_utils import add_arc_from_to, add_place, add_transition

        net, initial = deepcopy((self._net, self._initial))
        places = list(net.places)
        going, stopped = add_place(net, "\0going"), add_place(net, "\0stopped")
        stop = add_transition(net, _STOP, _STOP)
        arcs = [(going, stop), (stop, stopped)]
        for place in places:
            drain = add_transition(net, f"\0drain {place.name}")
            arcs += [(place, drain), (stopped, drain), (drain, stopped)]
        for source, target in arcs:
            add_arc_from_to(source, target, net)
        return net, Marking({**initial, going: 1}), Marking({stopped: 1})


def _summary(moves: list[tuple[tuple[str, str], tuple[str, str | None]]]) -> Alignment:
    log_moves, model_moves, seen, firings = 0, 0, 0, []
    for (_, transition), (event, label) in moves:
        log_moves += label == _SKIP
        model_moves += event == _SKIP and label is not None
        if label != _SKIP:
            firings.append(Firing(transition, seen))
        seen += event != _SKIP
    return Alignment(log_moves, model_moves, tuple(firings))


def _way(transition: Any) -> str:
    """A transition's activity. A silent one is called after the activities that it leads to."""
    seen, frontier = {transition}, [transition]
    while frontier:
        silent = frontier.pop()
        if silent.label is None:
            fresh = {arc.target for out in silent.out_arcs for arc in out.target.out_arcs} - seen
            seen |= fresh
            frontier += fresh
    return " or ".join(sorted({t.label for t in seen if t.label is not None})) or "(end)"


def _read(path: Path, events: Events) -> tuple[Any, Any, Any]:
    from lxml import etree
    from pm4py.objects.petri_net.importer.variants import pnml

    try:
        with warnings.catch_warnings(action="ignore"):
            net, initial, final = pnml.import_net_from_string(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the net {path}: {error.strerror}. Check the path.") from error
    except (etree.LxmlError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a Petri net in PNML: {error}. Export it as PNML.") from error
    if not initial or not final:
        raise InputError(f"The net {path} lacks an initial or final marking. Export it as an accepting net.")
    known = Spellings(events.by_activity)
    for transition in net.transitions:
        if label := transition.label:  # ProM appends the lifecycle step
            transition.label = known.find(label) or known.find(label.rpartition("+")[0]) or label
    labels = {transition.label for transition in net.transitions} - {None}
    _refuse_misspelled(path, labels - set(events.by_activity), set(events.by_activity) - labels)
    if labels.isdisjoint(events.by_activity):
        raise InputError(
            f"The net {path} has no activity of {events.log.name}, but {listing(sorted(labels))}. Is it the right net?"
        )
    return net, initial, final


def _refuse_misspelled(path: Path, idle_labels: set[str], unmodelled: set[str]) -> None:
    """Such a label would make a log move and a model move of every instance. A wrong encoding spares only ASCII."""

    def ascii_part(text: str) -> str:
        return re.sub("[^a-z0-9]", "", re.sub(r"(?i)\+(complete|start)$", "", text).lower())

    activities = {ascii_part(activity): activity for activity in sorted(unmodelled)}
    for label in sorted(idle_labels):
        may_be_garbled = max(label) <= "\xff"  # as bytes that were read as Latin-1 are
        if (activity := activities.get(ascii_part(label))) and (ascii_part(label) or may_be_garbled):
            raise InputError(
                f"The label '{label}' of the net {path} matches no activity, and looks like '{activity}'. Mend it. "
                'If ProM wrote the file, change its first line to say encoding="UTF-8".'
            )


def _discover(events: Events, cases: Ints) -> tuple[Any, Any, Any]:
    from pm4py.algo.discovery.inductive.dtypes.im_ds import IMDataStructureUVCL
    from pm4py.algo.discovery.inductive.variants.imf import IMFUVCL
    from pm4py.objects.conversion.process_tree import converter
    from pm4py.objects.process_tree.utils import generic

    progress.report("Discovering a net")
    names = np.array(events.log.activities, dtype=object)[events.log.activity]
    variants = Counter(sorted(tuple(names[events.first[case] : events.stop[case]]) for case in cases))
    parameters = {"noise_threshold": _NOISE}
    tree = generic.fold(IMFUVCL(parameters).apply(IMDataStructureUVCL(variants), parameters))
    generic.tree_sort(tree)
    net, initial, final = converter.apply(tree)
    return net, initial, final
