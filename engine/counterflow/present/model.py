"""What `learn` shows: the graph, equations, effects over the whole log, and checks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.present import export
from counterflow.present.blocks import Block, Heading, Items, Paragraph, Table
from counterflow.present.context import Context
from counterflow.present.graph import GraphView
from counterflow.present.phrases import counted, signed, span
from counterflow.present.sentences import title
from counterflow.present.view import Json, Plottable
from counterflow.questions.model_summary import Effect, MechanismSummary, ModelSummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class ModelView(Plottable):
    context: Context
    graph: GraphView
    write_file: Callable[[Path], None] | None = None  # writes the model file

    @property
    def summary(self) -> ModelSummary:
        return self.context.details.model_summary()

    @property
    def equations(self) -> dict[str, str]:
        return {mechanism.feature.name: mechanism.equation for mechanism in self.summary.mechanisms}

    @property
    def checks(self) -> tuple[str, ...]:
        """Findings in plain words; none means that all passed."""
        return self.summary.checks

    @property
    def headline(self) -> str:
        summary, context = self.summary, self.context
        resampled = f", in {summary.members} resampled fits" if summary.members > 1 else ""
        features = counted(len(summary.mechanisms), "feature")
        return f"A model of {features} from {counted(summary.rows, context.noun)}{resampled}."

    def equation_list(self) -> list[Block]:
        """Features without parents are left out."""
        equations = [_equation(it) for it in self.summary.mechanisms if not it.equation.endswith("= noise")]
        units = Paragraph("Durations are in days, and dates in days since 1970.", aside=True)
        return [Items(equations), units] if equations else []

    def findings(self) -> list[Block]:
        blocks: list[Block] = []
        if self.summary.effects:
            header = ["Set in every case", "From", self._effect_measure(), "Difference (90% interval)"]
            effects = Table(header, [self._effect_row(effect) for effect in self.summary.effects])
            blocks += [Heading("Effects over the whole log"), effects]
        blocks += [Heading("Checks"), Items(self.checks) if self.checks else Paragraph("All checks passed.")]
        return blocks

    def blocks(self) -> list[Block]:
        equations = [Heading("Equations"), *found] if (found := self.equation_list()) else []
        return [Paragraph(self.headline), *self.graph.blocks(), *equations, *self.findings()]

    def to_dict(self) -> Json:
        context = self.context
        return self.graph.to_dict() | {
            "target": context.target.name,
            "rows": self.summary.rows,
            "members": self.summary.members,
            "mechanisms": [_mechanism(each) for each in self.summary.mechanisms],
            "effects": [self._effect(each) for each in self.summary.effects],
            "checks": list(self.checks),
            "left_out": dict(context.left_out),
            "notes": list(context.notes),
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per mechanism."""
        return pd.DataFrame(map(_mechanism, self.summary.mechanisms))

    def to_html(self) -> str:
        """The report on the model alone."""
        from counterflow.present.report import model_report

        return model_report(self.context)

    def plot(self) -> "Figure":
        return self.graph.plot()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `model=` loads, unless the extension names a table, page or picture."""
        if not self.write_file or Path(path).suffix.lower() in (*export.TABLES, *export.PICTURES, ".html"):
            return super().save(path)
        return self.write_file(Path(path))

    def _effect_measure(self) -> str:
        target, level = self.context.target, self.summary.effects[0].level
        return "Mean outcome" if level is None else f"Share that is {target.scale.format(level)}"

    def _effect_row(self, effect: Effect) -> list[str]:
        scale = self.context.target.scale
        if effect.level is None:
            means = span(scale, effect.mean_before, effect.mean_after)
        else:
            means = f"{effect.mean_before:.1%} to {effect.mean_after:.1%}"
        ends = [signed(scale, end) for end in effect.interval]
        setting = span(effect.feature.scale, effect.before, effect.after)
        return [title(effect.feature), setting, means, " to ".join(dict.fromkeys(ends))]

    def _effect(self, effect: Effect) -> Json:
        plain = effect.feature.scale.plain
        return {
            "name": effect.feature.name,
            "from": plain(effect.before),
            "to": plain(effect.after),
            "level": None if effect.level is None else self.context.target.scale.plain(effect.level),
            "mean_from": export.number(effect.mean_before),
            "mean_to": export.number(effect.mean_after),
            "interval": list(map(export.number, effect.interval)),
        }


def _equation(mechanism: MechanismSummary) -> str:
    if mechanism.fit is None:
        return f"{mechanism.equation}  [{mechanism.form}]"
    fit = math.floor(max(mechanism.fit, 0) * 1000) / 1000
    return f"{mechanism.equation}  [{mechanism.form}; explains {fit:.1%} of held-out variation]"


def _mechanism(mechanism: MechanismSummary) -> Json:
    fit = None if mechanism.fit is None else export.number(mechanism.fit)
    return {
        "name": mechanism.feature.name,
        "equation": mechanism.equation,
        "form": mechanism.form,
        "fit": fit,
    }
