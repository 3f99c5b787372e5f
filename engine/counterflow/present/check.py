"""The answer to `check`: how a model of the earlier cases held up on the later ones."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from counterflow.present import html
from counterflow.present.blocks import Block, Heading, Paragraph, Table
from counterflow.present.evidence import group_json
from counterflow.present.phrases import chance, counted
from counterflow.present.segments import day
from counterflow.present.sentences import caption, title
from counterflow.present.view import Json, Plottable
from counterflow.questions.check.results import Advice, Check, Standing
from counterflow.questions.evidence.findings import Group
from counterflow.questions.results import Change

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VERDICTS = {
    Standing.HELD: "The advice held up on the later cases.",
    Standing.PARTLY: "It held up only in part. Act on the pieces of advice that held, and doubt the stated chances.",
    Standing.FAILED: "It did not hold up on the later cases, so do not act on it. If the process has changed, "
    "learn from the recent cases alone, with --where.",
    Standing.UNCLEAR: "The later cases cannot tell whether the advice holds.",
}
_PREDICTIONS = {
    Standing.HELD: "The predictions held",
    Standing.PARTLY: "The predictions held only in part",
    Standing.FAILED: "The predictions failed",
    Standing.UNCLEAR: "The later cases are too few to judge the predictions",
}
_SLIGHT_SKILL = 0.05
_COLUMNS = [
    "feature",
    "advice",
    "cases",
    "stated",
    "with_cases",
    "with_met",
    "without_cases",
    "without_met",
    "verdict",
]


@dataclass(frozen=True, repr=False)
class CheckView(Plottable):
    found: Check
    target: str
    goal: str
    noun: str

    @property
    def verdict(self) -> str:
        """`held`, `partly`, `failed` or `unclear`."""
        return self.found.standing.value

    @property
    def notes(self) -> list[str]:
        running = self.found.running
        left_out = f"Left out {counted(running, f'later {self.noun}')} still running, so the others lean to the quick."
        return [*self.found.notes, *[left_out] * bool(running)]

    @property
    def headline(self) -> str:
        found = self.found
        earlier = counted(found.earlier, self.noun)
        learned = (
            f"the first {earlier}"
            if math.isnan(found.cut)
            else f"the {earlier} that began before {day(found.cut)}"
        )
        return f"Learned from {learned}, and checked on the {found.later:,} after them. {_VERDICTS[found.standing]}"

    def blocks(self) -> list[Block]:
        return [Paragraph(self.headline), *self._predictions(), *self._advice()]

    def to_dict(self) -> Json:
        found, foreseen = self.found, self.found.predictions
        shares = ("stated", "met", "error", "skill", "covered")
        return {
            "target": self.target,
            "goal": self.goal,
            "verdict": self.verdict,
            "text": self.headline,
            "split": {
                "date": None if math.isnan(found.cut) else day(found.cut),
                "earlier": found.earlier,
                "later": found.later,
            },
            "predictions": {
                "verdict": foreseen.standing.value,
                "cases": foreseen.cases,
                **{name: _share(getattr(foreseen, name)) for name in shares},
                "calibration": [
                    {"cases": band.cases, "stated": _share(band.stated), "met": _share(band.met)}
                    for band in foreseen.bands
                ],
            },
            "explained": found.explained,
            "advice": list(map(_advice_json, found.advice)),
            "notes": self.notes,
        }

    def to_frame(self) -> pd.DataFrame:
        """A row per piece of advice."""
        return pd.json_normalize(self.to_dict()["advice"], sep="_").reindex(columns=_COLUMNS)

    def to_html(self) -> str:
        from counterflow.present.figures.canvas import as_svg

        return html.render(
            "check.html",
            title="Counterflow: a check on later cases",
            before=[Paragraph(self.headline), *self._predictions()],
            plot=as_svg(self.plot(), "Stated chances against the shares that met the goal"),
            after=[*self._advice(), *(Paragraph(note, aside=True) for note in self.notes)],
        )

    def plot(self) -> "Figure":
        """The calibration plot: stated chances against the shares that met the goal."""
        from counterflow.present.figures.calibration import calibration_figure

        return calibration_figure(self.found.predictions.bands)

    def _predictions(self) -> list[Block]:
        foreseen = self.found.predictions
        said = [
            f"{_PREDICTIONS[foreseen.standing]}: it expected {foreseen.stated:.0%} of "
            f"{counted(foreseen.cases, f'later {self.noun}')} to meet the goal, and {foreseen.met:.0%} did. "
            f"Its chances were off by {counted(round(100 * foreseen.error), 'point')} on average."
        ]
        if foreseen.skill < _SLIGHT_SKILL:
            said.append("They did no better than giving each the same chance.")
        if foreseen.covered is not None:
            said.append(f"{foreseen.covered:.0%} of the outcomes lay within their 90% range.")
        rows = [[f"{band.stated:.0%}", f"{band.met:.0%}", f"{band.cases:,}"] for band in foreseen.bands]
        table = Table(["Stated chance", "Met the goal", f"{self.noun.title()}s"], rows, numbers=[0, 1, 2])
        return [Heading("Predictions"), Paragraph(" ".join(said)), table]

    def _advice(self) -> list[Block]:
        found = self.found
        asked = counted(found.explained, f"later {self.noun}")
        told = f"It had advice for {found.advised:,} of {asked} that missed the goal."
        if not found.advice:
            return [
                Heading("Advice"),
                Paragraph(told + " None of it is common enough to check." * bool(found.advised)),
            ]
        how = f"For each common piece, similar later {self.noun}s that had it are set against those that did not."
        header = ["Advice", "Given", "Stated", "Met with it", "Without it", "Verdict"]
        rows = [
            [
                _worded(each.change),
                f"{each.cases:,}",
                chance(each.stated),
                _met(each.had),
                _met(each.lacked),
                each.standing,
            ]
            for each in found.advice
        ]
        return [Heading("Advice"), Paragraph(f"{told} {how}"), Table(header, rows, numbers=[1, 2, 3, 4])]


def _worded(change: Change) -> str:
    feature = change.feature
    if not feature.scale.ordered:
        return f"{title(feature)}: {feature.scale.format(change.after)}"
    example = caption([change])
    return example if example.startswith("Skip ") or not feature.scale.numeric else f"{example}, or the like"


def _met(group: Group) -> str:
    return f"{group.met:.0%} of {group.cases:,}" if group.cases else "no case"


def _advice_json(advice: Advice) -> Json:
    change, plain = advice.change, advice.change.feature.scale.plain
    return {
        "feature": change.feature.name,
        "advice": _worded(change),
        "example": {"from": plain(change.before), "to": plain(change.after)},
        "cases": advice.cases,
        "stated": _share(advice.stated),
        "with": group_json(advice.had),
        "without": group_json(advice.lacked),
        "earlier": {"with": group_json(advice.had_earlier), "without": group_json(advice.lacked_earlier)},
        "verdict": advice.standing.value,
    }


def _share(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
