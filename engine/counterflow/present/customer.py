"""A case's explanations for its customer: the changes and the outcome, and nothing of the model or staff."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from counterflow.errors import InputError
from counterflow.present import html
from counterflow.present.blocks import Block, Heading, Items, Paragraph
from counterflow.present.phrases import meets
from counterflow.present.sentences import Narrator, condition
from counterflow.present.view import Json, View
from counterflow.questions.disclosure import Disclosure
from counterflow.questions.results import Answer, Status


@dataclass(frozen=True, repr=False)
class CustomerLetter(View):
    narrator: Narrator
    answers: Sequence[Answer]
    disclosure: Disclosure

    def __post_init__(self) -> None:
        if len({answer.situation.case for answer in self.answers}) != 1:
            raise InputError("A customer's version is about one case. Explain that case alone.")
        if self.disclosure.refusal:
            raise InputError(self.disclosure.refusal)

    @property
    def title(self) -> str:
        return f"About your case {self.answers[0].situation.case}"

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.title)]
        for answer in self.answers:
            which = f"Occasion {answer.situation.number}: " * (len(self.answers) > 1)
            blocks.append(Paragraph(which + self.narrator.happened(answer.situation)))
            if sentences := self._sentences(answer):
                blocks += [Paragraph("What could make a difference:"), Items(sentences)]
            elif answer.status is not Status.ALREADY_MET:
                blocks.append(Paragraph("We have no change to suggest."))
        return blocks

    def to_dict(self) -> Json:
        sentences = [sentence for answer in self.answers for sentence in self._sentences(answer)]
        return {"case": self.answers[0].situation.case, "sentences": sentences}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.to_dict())

    def to_html(self) -> str:
        return html.page(self.title, self.blocks())

    def _sentences(self, answer: Answer) -> list[str]:
        """The chance is left out, so the verb carries the doubt."""
        situation, narrator = answer.situation, self.narrator
        sure = answer.status is Status.REACHED and not narrator.correlational
        modal = f"{'will' if situation.running else 'would'} probably" if sure else "might"
        outcomes = (explanation.outcome for explanation in answer.explanations)
        return [
            f"{condition(outcome.changes, situation.running)}, {narrator.result(situation, outcome, modal)}."
            for outcome in outcomes
            if all(change.feature.name in self.disclosure.levers for change in outcome.changes)
            and narrator.goal
            and meets(narrator.goal, outcome.predicted)
        ]
