"""One situation's answer, and each counterfactual in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.features.time_spent import TimeSpent
from counterflow.present import remarks
from counterflow.present.blocks import Block, Heading, Items, Paragraph
from counterflow.present.context import Context
from counterflow.present.customer import CustomerLetter
from counterflow.present.evidence import evidence_json
from counterflow.present.export import number
from counterflow.present.frames import answers_frame
from counterflow.present.segments import era_dict, era_sentence
from counterflow.present.sentences import caption
from counterflow.present.timeline import spent_record, timeline_records, where_time_went
from counterflow.present.view import Json, Plottable
from counterflow.questions.drivers.results import Era
from counterflow.questions.results import Answer, Change, Outcome, Situation, Status
from counterflow.values import Plain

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

    def record(self) -> Json:
        """A table's row, with the target's values as codes."""
        return {"case": self.case, "situation": self.situation, "observed": self.subject.observed}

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
    def assumed(self) -> list[str]:
        """The changed decisions that the user has not named, and that may be findings."""
        return [feature.name for feature in self.outcome.assumed]

    @property
    def evidence(self) -> Json:
        """How real cases like this one fared `with` the change and `without` it, and the `verdict`."""
        return evidence_json(self.outcome.evidence)

    @property
    def timeline(self) -> list[dict[str, Plain]]:
        """For a time target, the steps as they would most likely have gone."""
        return timeline_records(self.outcome.timeline)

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
            "assumed": self.assumed,
            "confounded": [feature.name for feature in self.outcome.confounded],
            "evidence": self.evidence,
            **({"timeline": self.timeline} if self.outcome.timeline else {}),
            "text": self.text,
        }

    def record(self) -> Json:
        moves = (f"{name}: {move['from']} -> {move['to']}" for name, move in self.changes.items())
        return super().record() | {
            "changes": "; ".join(moves),
            "predicted": self.outcome.predicted,
            "low": self.outcome.interval[0],
            "high": self.outcome.interval[1],
            "probability": self.probability,
            "distance": self.distance,
            "supported": self.supported,
            "text": self.text,
        }

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Result(OfSituation, Plottable):
    """The answer for one situation."""

    answer: Answer

    @property
    def time_spent(self) -> tuple[TimeSpent, ...]:
        return self.answer.time_spent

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
        return remarks.verdict(self.context.narrator, self.answer, self.context.settings.confidence)

    @property
    def reason(self) -> str | None:
        """Why nothing was found."""
        return self.verdict if self.answer.status is Status.NOT_FOUND else None

    @cached_property
    def preamble(self) -> list[str]:
        """Where a running case is heading, and where the time went."""
        unchanged = self.answer.unchanged
        heading = [self.context.narrator.sentence(self.subject, unchanged)] if unchanged else []
        return [*heading, where_time_went(self.time_spent)] if self.time_spent else heading

    @cached_property
    def era(self) -> Era | None:
        """The one that its case began in, if that was a bad one."""
        met = self.answer.status is Status.ALREADY_MET
        return None if met else self.context.details.era(self.subject.row)

    @cached_property
    def afterword(self) -> list[str]:
        """Why it went wrong, the part of sensitive attributes, and siblings that met the goal."""
        narrator, answer = self.context.narrator, self.answer
        said = [remarks.why(narrator, answer.attribution)] if answer.attribution else []
        if self.era:
            said.append(f"It began in a bad spell. {era_sentence(self.era, self.context.noun)}")
        said += [remarks.fairness(narrator, self.subject, each) for each in answer.sensitivities]
        return [*said, remarks.siblings(answer.siblings)] if answer.siblings else said

    @property
    def sentences(self) -> list[str]:
        """All that is said under the headline, in order."""
        return [*self.preamble, self.verdict, *(each.text for each in self.explanations), *self.afterword]

    @property
    def command(self) -> str | None:
        """The command that makes the largest stretch of time the target."""
        return self.context.command(self.time_spent[0], self.case) if self._has_parts else None

    def for_customer(self) -> CustomerLetter:
        """Only the changes and the outcome: nothing of the model, the staff or other cases."""
        return CustomerLetter(self.context.narrator, [self.answer], self.context.details.disclosure())

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            Heading(self.headline),
            *map(Paragraph, self.preamble),
            Paragraph(self.verdict),
        ]
        if self.explanations:
            blocks.append(Items([each.text for each in self.explanations], numbered=True))
        return [*blocks, *map(Paragraph, self.afterword), *self.next_question()]

    def next_question(self) -> list[Block]:
        return self.context.invitation(self.time_spent[0], self.case) if self._has_parts else []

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
            "refused": {each.feature: each.reason for each in answer.refusals},
            "facts": {each.feature: each.reason for each in answer.facts},
            "closest": answer.closest and self._told(answer.closest),
            "unchanged": answer.unchanged and self._told(answer.unchanged),
            "time_spent": [spent_record(each) for each in self.time_spent],
            "command": self.command,
            "why": self._why(),
            "era": self.era and era_dict(self.era),
            "sensitive": self._sensitive(),
            "siblings": list(map(int, answer.siblings)),
        }
        return document | {key: value for key, value in optional.items() if value}

    def to_frame(self) -> pd.DataFrame:
        return answers_frame(self.context.narrator.target.scale, self.records(), ranked=True)

    def records(self) -> list[Json]:
        """A row per explanation, or one with rank 0 if there is none."""
        rows = [each.record() for each in self.explanations] or [self.record() | {"text": self.verdict}]
        ranks = enumerate(rows, 1 if self.explanations else 0)
        return [row | {"status": self.status, "rank": rank} for rank, row in ranks]

    def plot(self) -> "Figure":
        """Each explanation's outcome and interval, against the goal."""
        from counterflow.present.figures.outcomes import outcomes_figure

        outcomes = [*(each.outcome for each in self.explanations), self.answer.closest, self.answer.unchanged]
        return outcomes_figure(self.context.narrator, self.subject, list(filter(None, outcomes)))

    @property
    def _has_parts(self) -> bool:
        """Whether a stretch of its time would make another question."""
        return bool(self.time_spent) and self.time_spent[0].share < 1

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
                "known": each.known,
                "paths": [[feature.name for feature in path] for path in each.paths],
                "counterfactual": each.outcome and self._told(each.outcome),
            }
            for each in self.answer.sensitivities
        ]


def _moves(changes: Sequence[Change]) -> dict[str, dict[str, Plain]]:
    return {
        change.feature.name: {
            "from": change.feature.scale.plain(change.before),
            "to": change.feature.scale.plain(change.after),
        }
        for change in changes
    }
