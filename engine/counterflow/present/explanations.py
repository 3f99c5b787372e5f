"""The answers to `explain` and `what_if`: sequences with a result per situation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from counterflow.errors import InputError
from counterflow.present.blocks import Block, Heading, Paragraph
from counterflow.present.context import Context
from counterflow.present.customer import CustomerLetter
from counterflow.present.frames import answers_frame
from counterflow.present.overview import Overview
from counterflow.present.phrases import counted
from counterflow.present.results import Counterfactual, Result
from counterflow.present.view import Json, Plottable
from counterflow.questions.results import Answer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T", Result, Counterfactual)
_MOST_DISPLAYED = 10


@dataclass(frozen=True, repr=False)
class _Results(Plottable, Generic[T]):
    """Where there is one result, its attributes are this object's too."""

    context: Context
    results: Sequence[T]

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[T]:
        return iter(self.results)

    def __getitem__(self, index: int) -> T:
        return self.results[index]

    def __getattr__(self, name: str) -> Any:
        results = vars(self).get("results", ())
        if name.startswith("_") or not results or not hasattr(results[0], name):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        if len(results) > 1:
            raise AttributeError(
                f"There are {len(results)} results, each with its own '{name}'. Iterate, or index as in [0].{name}."
            )
        return getattr(results[0], name)

    @property
    def notes(self) -> list[str]:
        return list(self.context.notes)


@dataclass(frozen=True, repr=False)
class Explanations(_Results[Result]):
    whole_log: bool = False

    @classmethod
    def of(cls, context: Context, answers: Sequence[Answer]) -> "Explanations":
        return cls(context, [Result(context, each.situation, each) for each in answers])

    @cached_property
    def summary(self) -> Overview:
        """Which levers would have saved how many of these cases."""
        summariser = self.context.details.summariser(self.whole_log)
        summariser.add(result.answer for result in self)
        return Overview(self.context, summariser.summary())

    def for_customer(self) -> CustomerLetter:
        """Only the changes and the outcome of one case: nothing of the model, the staff or other cases."""
        return CustomerLetter(
            self.context.narrator, [result.answer for result in self], self.context.details.disclosure()
        )

    def blocks(self) -> list[Block]:
        blocks = [block for result in self for block in result.blocks()]
        return self.summary.blocks() + blocks if self.whole_log else blocks

    def to_dict(self) -> Json:
        rest = closing(self.context, self.summary if self.whole_log else None)
        return {"results": [result.to_dict() for result in self], **rest}

    def to_frame(self) -> pd.DataFrame:
        """A row per explanation, and one with rank 0 for a situation without any."""
        records = [record for result in self for record in result.records()]
        return answers_frame(self.context.narrator.target.scale, records, ranked=True)

    def to_html(self) -> str:
        """The report."""
        from counterflow.present.report import Report

        report = Report(self.context, self.whole_log)
        report.add(self.results)
        return report.to_html(self.summary)

    def plot(self) -> "Figure":
        """One situation's outcomes, or for several the levers by the cases that they save."""
        return self[0].plot() if len(self) == 1 else self.summary.plot()

    def __repr__(self) -> str:
        return str(self._preview())

    def _repr_html_(self) -> str:
        preview = self._preview()
        return super()._repr_html_() if preview is self else preview._repr_html_()

    def _preview(self) -> Plottable:
        """A prompt or a notebook cell is not flooded with thousands of cases."""
        return self if len(self) <= _MOST_DISPLAYED else self.summary


@dataclass(frozen=True, repr=False)
class WhatIfs(_Results[Counterfactual]):
    def blocks(self) -> list[Block]:
        fact = self.context.narrator.fact
        pairs = ((Heading(f"{each.title}: {fact(each.subject)}"), Paragraph(each.text)) for each in self)
        return [block for pair in pairs for block in pair]

    def to_dict(self) -> Json:
        return {"results": [each.identity() | each.to_dict() for each in self], **self.context.about()}

    def to_frame(self) -> pd.DataFrame:
        return answers_frame(
            self.context.narrator.target.scale, [each.record() for each in self], ranked=False
        )

    def to_html(self) -> str:
        """The report."""
        from counterflow.present.report import what_if_report

        return what_if_report(self.context, self.results)

    def plot(self) -> "Figure":
        from counterflow.present.figures.outcomes import outcomes_figure

        if len(self) != 1:
            raise InputError(
                f"A plot shows one situation, and there are {counted(len(self), 'result')}. Pick one."
            )
        return outcomes_figure(self.context.narrator, self[0].subject, [self[0].outcome])


def closing(context: Context, overview: Overview | None) -> Json:
    """What follows the results in `explain`'s JSON."""
    return ({"summary": overview.to_dict()} if overview else {}) | context.about()
