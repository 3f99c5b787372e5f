"""One situation's answer, and each counterfactual in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.explain.results import Answer, Change, Outcome, Situation, Status
from counterflow.features.time_spent import TimeSpent
from counterflow.present import remarks
from counterflow.present.blocks import Block, Code, Heading, Items, Paragraph
from counterflow.present.commands import explain_command
from counterflow.present.context import Context
from counterflow.present.customer import CustomerLetter
from counterflow.present.export import number
from counterflow.present.frames import typed
from counterflow.present.sentences import caption
from counterflow.present.view import Json, Plottable
from counterflow.question.values import Plain, format_duration

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class OfSituation:
    context: Context
    subject: Situation

    @property
    def case(self) -> str:
        return self.subject.case

    @property
    def situation(self) -> int:
        """Its number within the case, from 1."""
        return self.subject.number

    @property
    def observed(self) -> Plain:
        return self.context.narrator.target.scale.plain(self.subject.observed)

    @property
    def observed_text(self) -> str:
        return self.context.narrator.observed(self.subject)

    @property
    def title(self) -> str:
        return self.context.title(self.subject)

    def identity(self) -> Json:
        subject = self.subject
        return {
            "case": subject.case,
            "situation": subject.number,
            "running": subject.running,
            "observed": self.observed,
        }


@dataclass(frozen=True, repr=False)
class Counterfactual(OfSituation):
    """An explanation, or the result of a what-if, which has no distance."""

    outcome: Outcome
    distance: float | None = None

    @property
    def changes(self) -> dict[str, dict[str, Plain]]:
        """As in `{"Team size@Team charter": {"from": 42, "to": 26}}`."""
        return _moves(self.outcome.changes)

    @property
    def effects(self) -> dict[str, dict[str, Plain]]:
        """The downstream features that move."""
        return _moves(self.outcome.effects)

    @property
    def predicted(self) -> Plain:
        return self.context.narrator.target.scale.plain(self.outcome.predicted)

    @property
    def predicted_text(self) -> str:
        return self.context.narrator.predicted(self.outcome)

    @property
    def interval(self) -> list[Plain]:
        """The central 90% of the prediction."""
        return list(map(self.context.narrator.target.scale.plain, self.outcome.interval))

    @property
    def probability(self) -> float | None:
        return None if self.outcome.probability is None else round(float(self.outcome.probability), 6)

    @property
    def supported(self) -> bool:
        return bool(self.outcome.supported)

    @property
    def caption(self) -> str:
        return caption(self.outcome.changes)

    @cached_property
    def text(self) -> str:
        return self.context.narrator.sentence(self.subject, self.outcome)

    def to_dict(self) -> Json:
        distance = {} if self.distance is None else {"distance": round(float(self.distance), 6)}
        return {
            "changes": self.changes,
            "effects": self.effects,
            "predicted": self.predicted,
            "interval": self.interval,
            "probability": self.probability,
            **distance,
            "supported": self.supported,
            "confounded": [feature.name for feature in self.outcome.confounded],
            "text": self.text,
        }

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Result(OfSituation, Plottable):
    """The answer for one situation."""

    answer: Answer
    time_spent: tuple[TimeSpent, ...] = ()

    @property
    def status(self) -> str:
        return self.answer.status.value

    @cached_property
    def explanations(self) -> list[Counterfactual]:
        found = self.answer.explanations
        return [Counterfactual(self.context, self.subject, each.outcome, each.distance) for each in found]

    @property
    def headline(self) -> str:
        return f"{self.title}: {self.context.narrator.fact(self.subject)}"

    @cached_property
    def verdict(self) -> str:
        return remarks.verdict(self.context.narrator, self.answer, self.context.stages.settings.confidence)

    @property
    def reason(self) -> str | None:
        """Why nothing was found."""
        return self.verdict if self.answer.status is Status.NOT_FOUND else None

    @cached_property
    def preamble(self) -> list[str]:
        """Where a running case is heading, and where the time went."""
        unchanged = self.answer.unchanged
        heading = [self.context.narrator.sentence(self.subject, unchanged)] if unchanged else []
        return [*heading, remarks.where_time_went(self.time_spent)] if self.time_spent else heading

    @cached_property
    def afterword(self) -> list[str]:
        """Why it went wrong, the part of sensitive attributes, and siblings that met the goal."""
        narrator, answer = self.context.narrator, self.answer
        said = [remarks.why(narrator, answer.attribution)] if answer.attribution else []
        said += [remarks.fairness(narrator, self.subject, each) for each in answer.sensitivities]
        return [*said, remarks.siblings(answer.siblings)] if answer.siblings else said

    @property
    def sentences(self) -> list[str]:
        """All that is said under the headline, in order."""
        return [*self.preamble, self.verdict, *(each.text for each in self.explanations), *self.afterword]

    @property
    def command(self) -> str | None:
        """The command that makes the largest stretch of time the target."""
        if not self.time_spent:
            return None
        largest, context = self.time_spent[0], self.context
        goal = f"<= {format_duration(largest.typical)}"
        return explain_command(context.path, context.stages.settings, largest.feature.name, goal, self.case)

    def for_customer(self) -> CustomerLetter:
        """Only the changes and the outcome: nothing of the model, the staff or other cases."""
        return CustomerLetter(self.context.narrator, [self.answer])

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Heading(self.headline),
            *map(Paragraph, self.preamble),
            Paragraph(self.verdict),
        ]
        if self.explanations:
            blocks.append(Items([each.text for each in self.explanations], numbered=True))
        blocks += map(Paragraph, self.afterword)
        if self.context.path and (command := self.command):
            blocks += [
                Paragraph(f"To explain {self.time_spent[0].feature.label}:", aside=True),
                Code(command),
            ]
        return blocks

    def to_dict(self) -> Json:
        answer = self.answer
        document = self.identity() | {
            "status": self.status,
            "explanations": [each.to_dict() for each in self.explanations],
            "text": " ".join([self.headline, *self.preamble, *self.afterword]),
        }
        optional = {
            "reason": self.reason,
            "obstacle": answer.obstacle,
            "closest": answer.closest and self._told(answer.closest),
            "unchanged": answer.unchanged and self._told(answer.unchanged),
            "time_spent": [_stretch(each) for each in self.time_spent],
            "command": self.command,
            "why": self._why(),
            "sensitive": self._sensitive(),
            "siblings": list(map(int, answer.siblings)),
        }
        return document | {key: value for key, value in optional.items() if value}

    def to_frame(self) -> pd.DataFrame:
        return results_frame(self.context, [self])

    def plot(self) -> "Figure":
        """Each explanation's outcome and interval, against the goal."""
        from counterflow.present.figures.outcomes import outcomes_figure

        outcomes = [each.outcome for each in self.explanations] or [self.answer.closest]
        return outcomes_figure(self.context.narrator, self.subject, list(filter(None, outcomes)))

    def _told(self, outcome: Outcome) -> Json:
        return Counterfactual(self.context, self.subject, outcome).to_dict()

    def _why(self) -> Json | None:
        if (why := self.answer.attribution) is None:
            return None
        causes = {feature.name: number(share) for feature, share in why.shares}
        return {"typical": number(why.typical), "causes": causes, "unexplained": number(why.unexplained)}

    def _sensitive(self) -> list[Json]:
        return [
            {
                "name": each.feature.name,
                "decisive": bool(each.decisive),
                "paths": [[feature.name for feature in path] for path in each.paths],
                "counterfactual": each.outcome and self._told(each.outcome),
            }
            for each in self.answer.sensitivities
        ]


def results_frame(context: Context, results: Sequence[Result]) -> pd.DataFrame:
    """A row per explanation, and one with rank 0 for a situation without any."""
    rows = [
        (result, rank, each)
        for result in results
        for rank, each in list(enumerate(result.explanations, 1)) or [(0, None)]
    ]
    frame = counterfactuals_frame(context, [(result.subject, each) for result, _, each in rows])
    frame.insert(3, "status", pd.Series([result.status for result, _, _ in rows], dtype="str"))
    frame.insert(4, "rank", pd.Series([rank for _, rank, _ in rows], dtype="int64"))
    frame.insert(11, "distance", pd.Series([each and each.distance for _, _, each in rows], dtype=float))
    frame["text"] = pd.Series(
        [each.text if each else result.verdict for result, _, each in rows], dtype="str"
    )
    return frame


def counterfactuals_frame(
    context: Context, rows: Sequence[tuple[Situation, Counterfactual | None]]
) -> pd.DataFrame:
    scale = context.narrator.target.scale
    found = [each for _, each in rows]

    def column(values: Sequence[object], dtype: str) -> pd.Series:
        return pd.Series(pd.array(list(values), dtype=dtype))

    return pd.DataFrame(
        {
            "case": column([subject.case for subject, _ in rows], "str"),
            "situation": column([subject.number for subject, _ in rows], "int64"),
            "observed": typed(scale, [subject.observed for subject, _ in rows]),
            "changes": column([each and _changes_cell(each) for each in found], "str"),
            "predicted": typed(scale, [each.outcome.predicted if each else math.nan for each in found]),
            "low": typed(scale, [each.outcome.interval[0] if each else math.nan for each in found]),
            "high": typed(scale, [each.outcome.interval[1] if each else math.nan for each in found]),
            "probability": column([each and each.probability for each in found], "float64"),
            "supported": column([each and each.supported for each in found], "boolean"),
            "text": column([each and each.text for each in found], "str"),
        }
    )


def _changes_cell(counterfactual: Counterfactual) -> str:
    return "; ".join(
        f"{name}: {move['from']} -> {move['to']}" for name, move in counterfactual.changes.items()
    )


def _moves(changes: Sequence[Change]) -> dict[str, dict[str, Plain]]:
    return {
        change.feature.name: {
            "from": change.feature.scale.plain(change.before),
            "to": change.feature.scale.plain(change.after),
        }
        for change in changes
    }


def _stretch(spent: TimeSpent) -> Json:
    numbers = {"seconds": spent.seconds, "typical": spent.typical, "share": spent.share}
    return {"name": spent.feature.name} | {key: number(value) for key, value in numbers.items()}
