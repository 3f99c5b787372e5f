"""What the views of one study share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from counterflow.features.time_spent import TimeSpent
from counterflow.present.blocks import Block, Code, Paragraph
from counterflow.present.commands import duration_goal, explain_command
from counterflow.present.phrases import counted
from counterflow.present.sentences import Narrator
from counterflow.questions.results import Situation
from counterflow.stages import Stages


@dataclass(frozen=True)
class Context:
    stages: Stages
    path: Path | None  # of the log, where it is a file

    @cached_property
    def narrator(self) -> Narrator:
        stages = self.stages
        return Narrator(stages.target, stages.goal if stages.settings.goal else None, stages.correlational)

    @cached_property
    def repeats(self) -> bool:
        """Whether a case can have several situations."""
        return bool(np.any(self.stages.table.situations > 1))

    @property
    def noun(self) -> str:
        return "situation" if self.repeats else "case"

    @property
    def log_name(self) -> str:
        return self.path.name if self.path else self.stages.log.name if self.stages.log else "the table"

    def about(self) -> dict[str, object]:
        """The keys that an answer's JSON has beside `results`."""
        stages = self.stages
        return {
            "target": stages.target.name,
            "unit": stages.target.scale.unit,
            "goal": stages.settings.goal,
            "correlational": stages.correlational,
            "notes": list(stages.notes),
        }

    def title(self, situation: Situation) -> str:
        return f"Case {situation.case}" + (f", situation {situation.number}" if self.repeats else "")

    def tally(self, missed: int, running: int) -> str:
        stages = self.stages
        goal = f"{stages.target.label}: {stages.goal.words}"
        rest = f", and {running:,} more had not finished" if running else ""
        return f"{missed:,} of {counted(len(stages.table), self.noun)} missed the goal ({goal}){rest}."

    def command(self, spent: TimeSpent, case: str | None) -> str:
        """The command that makes a stretch of time the target, with its typical length as the goal.

        Where that is 0, the goal is to halve it: the cases that skip the step are not in the new question.
        """
        goal = duration_goal(spent.typical or spent.seconds / 2)
        return explain_command(self.path, self.stages.settings, spent.feature.name, goal, case)

    def invitation(self, spent: TimeSpent, case: str | None) -> list[Block]:
        """Empty unless the log is a file, which a command can name."""
        blocks = Paragraph(f"To explain {spent.feature.label}:", aside=True), Code(self.command(spent, case))
        return list(blocks) if self.path else []

    def situation(self, row: int) -> Situation:
        table = self.stages.table
        target = table[table.target]
        observed = float(target.values[row]) if table.finished[row] else np.nan
        return Situation(row, table.cases[row], int(table.situations[row]), observed, not table.finished[row])
