"""The data perspective: what the log records about cases and events."""

from dataclasses import replace

import numpy as np

from counterflow.errors import InputError
from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import (
    Measured,
    Phase,
    Situations,
    each_instance,
    until_last,
    whole_cases,
)
from counterflow.features.table import Nature
from counterflow.values import Kind


def _until_recorded(process: Process, name: str) -> Situations:
    cases = whole_cases(process)
    return replace(cases, pending=cases.pending & process.log.case_attributes[name].isna().to_numpy())


CASE_ATTRIBUTE = Measure("", Takes.NOTHING, "case", Kind.NUMBER, Nature.CIRCUMSTANCE, "{0}", _until_recorded)
EVENT_ATTRIBUTE = Measure(
    "",
    Takes.ATTRIBUTE,
    "data",
    Kind.NUMBER,
    Nature.SETTING,
    "{0} at {1}",
    lambda process, _, step: each_instance(process, step),
)


def case_attribute(situations: Situations, name: str) -> Measured:
    return situations.of_case(situations.process.log.case_attributes[name])


def event_attribute(situations: Situations, name: str, step: str) -> Measured:
    process = situations.process
    codes, scale = encode(process.attribute(name, process.rows(step)))
    phase = Phase.OWNER if name in process.owners else Phase.ATTRIBUTES
    return replace(situations.at_last(step, lambda _: codes, phase), scale=scale)


@Measure(
    "any",
    Takes.ATTRIBUTE,
    "data",
    Kind.FLAG,
    Nature.DERIVED,
    "whether any {1} had {0}",
    lambda process, _, step: until_last(process, step),
    total=True,
)
def any_true(situations: Situations, name: str, step: str) -> Measured:
    process = situations.process
    codes, scale = encode(process.attribute(name, process.rows(step)))
    if scale.kind not in (Kind.FLAG, Kind.NUMBER):
        raise InputError(
            f"any() takes a yes/no attribute or a number, and '{name}' is neither. "
            "Name a group of the events with the value that you mean, and count it."
        )
    return situations.ever((step,), np.nan_to_num(codes) != 0, ~np.isnan(codes))
