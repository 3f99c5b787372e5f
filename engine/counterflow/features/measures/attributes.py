"""The data perspective: what the log records about cases and events."""

from dataclasses import replace

import numpy as np

from counterflow.features.coding import encode
from counterflow.features.measures.definition import Measure, Takes
from counterflow.features.process import Process
from counterflow.features.situations import (
    CASE_ATTRIBUTES,
    Measured,
    Phase,
    Situations,
    each_instance,
    whole_cases,
)
from counterflow.features.table import Role
from counterflow.question.values import Kind


def _until_recorded(process: Process, name: str) -> Situations:
    cases = whole_cases(process)
    return replace(cases, pending=cases.pending & process.log.case_attributes[name].isna().to_numpy())


CASE_ATTRIBUTE = Measure("", Takes.NOTHING, "case", Kind.NUMBER, Role.CIRCUMSTANCE, "{0}", _until_recorded)
EVENT_ATTRIBUTE = Measure(
    "",
    Takes.ATTRIBUTE,
    "data",
    Kind.NUMBER,
    Role.SETTING,
    "{0} at {1}",
    lambda process, _, step: each_instance(process, step),
)


def case_attribute(situations: Situations, name: str) -> Measured:
    codes, scale = encode(situations.process.log.case_attributes[name])
    return Measured(codes[situations.case], np.full(len(situations), CASE_ATTRIBUTES), scale=scale)


def event_attribute(situations: Situations, name: str, step: str) -> Measured:
    process = situations.process
    codes, scale = encode(process.attribute(name, process.rows(step)))
    return replace(situations.at_last(step, lambda _: codes, Phase.ATTRIBUTES), scale=scale)
