"""What the views of one study share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from counterflow.features.table import Feature, SituationTable
from counterflow.features.time_spent import TimeSpent
from counterflow.features.timeline import Step
from counterflow.goal import Goal
from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.present.blocks import Block, Code, Paragraph
from counterflow.present.commands import duration_goal, explain_command
from counterflow.present.phrases import case_name
from counterflow.present.segments import tally_sentences
from counterflow.present.sentences import Narrator
from counterflow.questions.check.results import Check
from counterflow.questions.disclosure import Disclosure
from counterflow.questions.drivers.results import Driver, Era
from counterflow.questions.influences import Influence
from counterflow.questions.model_summary import ModelSummary
from counterflow.questions.process_map import ProcessMap
from counterflow.questions.results import Answer, Change, Situation
from counterflow.questions.shortlist import Shortlist
from counterflow.questions.sliders import Slider
from counterflow.questions.summary import Summariser
from counterflow.questions.tally import Tally
from counterflow.settings import Settings
from counterflow.values import Bools, Ints


@dataclass(frozen=True)
class Details:
    """Results that only a page or a plot needs, so that they are asked for when one is made."""

    disclosure: Callable[[], Disclosure]
    graph: Callable[[], CausalGraph]
    model_summary: Callable[[], ModelSummary]
    timeline: Callable[[int], tuple[Step, ...]]
    era: Callable[[int], Era | None]  # of a row, if it was a bad one
    tally: Callable[[], Tally]
    summariser: Callable[[bool], Summariser]  # of the whole log, or of some cases
    influences: Callable[[], Mapping[Edge, Influence]]
    shortlist: Callable[[int], Shortlist]
    sliders: Callable[[Answer], tuple[Slider, ...]]
    first_what_ifs: Callable[[Sequence[Answer]], list[Change | None]]
    process_map: Callable[[Ints], ProcessMap | None]
    in_driver: Callable[[Driver, Ints], Bools]
    in_era: Callable[[Era, Ints], Bools]
    check: Callable[[int], Check]  # which explains at most so many of the later cases


@dataclass(frozen=True, eq=False)
class Context:
    settings: Settings
    paths: Sequence[Path]  # of the log, where it is in files
    log_name: str
    table: SituationTable
    features: Mapping[str, Feature]  # of the model, and the choices among them
    goal_if_any: Goal | None
    levers: Sequence[Feature]
    left_out: Mapping[str, str]
    notes: Sequence[str]
    details: Details

    @property
    def target(self) -> Feature:
        return self.features[self.table.target]

    @property
    def goal(self) -> Goal:
        """Of a question that needs one."""
        assert self.goal_if_any
        return self.goal_if_any

    @property
    def correlational(self) -> bool:
        return self.settings.predictor is not None

    @cached_property
    def narrator(self) -> Narrator:
        return Narrator(self.target, self.goal_if_any, self.correlational)

    @cached_property
    def repeats(self) -> bool:
        """Whether a case can have several situations."""
        return bool(np.any(self.table.situations > 1))

    @property
    def noun(self) -> str:
        return "situation" if self.repeats else "case"

    def about(self) -> dict[str, object]:
        """The keys that an answer's JSON has beside `results`."""
        return {
            "target": self.target.name,
            "unit": self.target.scale.unit,
            "goal": self.settings.goal,
            "correlational": self.correlational,
            "notes": list(self.notes),
        }

    def title(self, situation: Situation) -> str:
        return case_name(situation.case) + (f", situation {situation.number}" if self.repeats else "")

    def tally(self) -> list[str]:
        """How many missed the goal, and what is counted apart."""
        goal = f"{self.target.label}: {self.goal.words}"
        return tally_sentences(self.details.tally(), self.noun, goal, filtered=bool(self.settings.where))

    def command(self, spent: TimeSpent, case: str | None) -> str:
        """The command that makes a stretch of time the target, with its typical length as the goal.

        Where that is 0, the goal is to halve it: the cases that skip the step are not in the new question.
        """
        goal = duration_goal(spent.typical or spent.seconds / 2)
        return explain_command(self.paths, self.settings, spent.feature.name, goal, case)

    def invitation(self, spent: TimeSpent, case: str | None) -> list[Block]:
        """Empty unless the log is a file, which a command can name."""
        blocks = Paragraph(f"To explain {spent.feature.label}:", aside=True), Code(self.command(spent, case))
        return list(blocks) if self.paths else []

    def situation(self, row: int) -> Situation:
        table, target = self.table, self.table[self.table.target]
        observed = float(target.values[row]) if table.finished[row] else np.nan
        return Situation(row, table.cases[row], int(table.situations[row]), observed, not table.finished[row])
