"""A case as the page's script takes it: finished sentences, and the numbers to draw."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from counterflow.present.commands import STUDY_FILE, needs_study_file, what_if_ending, what_if_opening
from counterflow.present.context import Context
from counterflow.present.export import number
from counterflow.present.phrases import chance, contrasted, opening, signed
from counterflow.present.remarks import STATUS_WORDS, attempt_to_tell, finding, hindrances, leading
from counterflow.present.report.timelines import Chart
from counterflow.present.results import Result
from counterflow.present.sentences import caption, title
from counterflow.present.timeline import delays
from counterflow.present.view import Json
from counterflow.questions.evidence.findings import Verdict
from counterflow.questions.results import Answer, Attribution, Change, Outcome, Situation, Status
from counterflow.questions.sliders import Slider

_ON_COURSE = "on_course"
_MOST_CAUSES = 5
_MOST_EFFECTS = 6
_FOOT = 0.15  # the height of a slider's lowest column
_EVIDENCE = {
    Verdict.AGREES: ("Similar cases agree", "good"),
    Verdict.UNCLEAR: ("Similar cases leave it open", "fair"),
    Verdict.NONE: ("The model alone", "faint"),
    Verdict.CONTRADICTS: ("Similar cases contradict it", "bad"),
}


class CaseWriter:
    def __init__(self, context: Context) -> None:
        self._context, self._narrator = context, context.narrator
        self._paths = () if context.settings.python_objects else context.paths  # none means Python
        self._labels = {name: title(feature) for name, feature in context.features.items()}

    def shared(self) -> Json:
        """What is the same in every case."""
        paths, settings = self._paths, self._context.settings
        where = "in the folder of the log" + f" and of {STUDY_FILE}, which is at the end of this page" * (
            needs_study_file(settings)
        )
        return {
            "noun": self._context.noun,
            "command": what_if_opening(paths, settings),
            "commandHint": f"To try other values, edit this and run it {where if paths else 'in Python'}:",
            "statuses": {status.value: words for status, words in STATUS_WORDS.items()}
            | {_ON_COURSE: "On course"},
            "evidence": {verdict.value: words for verdict, words in _EVIDENCE.items()},
        }

    def row(self, answer: Answer) -> list[object]:
        """The id, the status, the table's cells, and the numbers that they sort by."""
        situation, narrator = answer.situation, self._narrator
        name = f"{situation.case} ({situation.number})" if self._context.repeats else situation.case
        cells, keys = (
            [name, narrator.observed(situation), "", "", ""],
            [number(situation.observed), None, None],
        )
        for spent in answer.time_spent[:1]:
            cells[2] = f"Largest delay: {spent.feature.label}"
        for best in (each.outcome for each in answer.explanations[:1]):
            cells[2:] = (
                caption(best.changes, "\n"),
                self._would_be(situation, best),
                chance(best.probability or 0),
            )
            keys[1:] = number(best.predicted), best.probability
        return [situation.case, _status(answer), cells, keys]

    def answers(self, answers: Sequence[Answer], featured: Sequence[Answer]) -> Iterator[Json]:
        with_sliders = {answer.situation.row for answer in featured}
        for answer, fallback in zip(answers, self._context.details.first_what_ifs(answers), strict=True):
            sliders = self._context.details.sliders(answer) if answer.situation.row in with_sliders else ()
            yield self._answer(answer, sliders, fallback)

    def what_if(self, situation: Situation, outcome: Outcome) -> Json:
        chart = self._chart(situation, [outcome])
        return self._heading(situation, chart) | {"options": [self._option(situation, outcome, chart)]}

    def _answer(self, answer: Answer, sliders: Sequence[Slider], fallback: Change | None) -> Json:
        context, narrator, situation = self._context, self._narrator, answer.situation
        result = Result(context, situation, answer)
        attempt = attempt_to_tell(narrator, answer)
        outcomes = [attempt] if attempt else [each.outcome for each in answer.explanations]
        stops = [stop.outcome for slider in sliders for stop in slider.stops if stop.outcome]
        chart = self._chart(situation, outcomes + stops)
        why = answer.attribution and self._why(answer.attribution)
        record = self._heading(situation, chart) | {
            "status": _status(answer),
            "verdict": finding(narrator, answer, context.settings.confidence),
            "hindrances": hindrances(answer, self._labels),
            "options": [self._option(situation, outcome, chart) for outcome in outcomes],
            "sliders": [self._slider(situation, slider, chart) for slider in sliders],
            "outlook": answer.unchanged and narrator.sentence(situation, answer.unchanged),
            "delays": answer.time_spent and delays(answer.time_spent),
            "remarks": result.afterword[bool(why) :],
            "why": why,
            "command": not outcomes and fallback and self._command(situation, [fallback]),
        }
        return {key: value for key, value in record.items() if value}

    def _heading(self, situation: Situation, chart: Chart | None) -> Json:
        return {
            "title": self._context.title(situation),
            "fact": self._narrator.fact(situation),
            "chart": chart and chart.frame(),
        }

    def _option(self, situation: Situation, outcome: Outcome, chart: Chart | None) -> Json:
        probability, told = outcome.probability, self._narrator.told(situation, outcome, _MOST_EFFECTS)
        return {
            "caption": caption(outcome.changes, "\n"),
            "says": f"{told.claim} {told.odds}",
            "follows": [part for part in (told.other_changes, told.effects) if part],
            "evidence": told.evidence,
            "cautions": told.cautions,
            "chance": None if probability is None else chance(probability),
            "share": None if probability is None else round(probability, 3),
            "sure": probability is not None and probability >= self._context.settings.confidence,
            "verdict": outcome.evidence.verdict.value,
            "bars": chart.bars(outcome.timeline) if chart else [],
            "command": self._command(situation, outcome.changes),
        }

    def _slider(self, situation: Situation, slider: Slider, chart: Chart | None) -> Json:
        narrator, scale = self._narrator, slider.feature.scale
        as_it_was = {"says": f"As it happened. {narrator.happened(situation)}"}
        heights, line, key = self._columns(situation, slider)
        return {
            "lever": title(slider.feature),
            "key": key,
            "goal": line,
            "stops": [
                {
                    "value": contrasted(scale, stop.value, slider.stops[-1].value)[0],
                    "height": round(height, 3),
                    "outcome": self._would_be(situation, stop.outcome)
                    if stop.outcome
                    else narrator.observed(situation),
                    **(self._option(situation, stop.outcome, chart) if stop.outcome else as_it_was),
                }
                for stop, height in zip(slider.stops, heights, strict=True)
            ],
        }

    def _columns(self, situation: Situation, slider: Slider) -> tuple[list[float], float | None, str]:
        """The height of each stop's column and of the goal's line, as shares, and what they show."""
        outcomes, goal = [stop.outcome for stop in slider.stops], self._context.goal
        if goal.values or not self._narrator.target.scale.numeric:
            chances = [each.probability or 0.0 if each else 0.0 for each in outcomes]
            return chances, None, "Each column is the chance of meeting the goal with this one change."
        edge = goal.high if goal.high < math.inf else goal.low
        values = np.array([edge, *(each.predicted if each else situation.observed for each in outcomes)])
        spread = float(np.nanmax(values) - np.nanmin(values)) or 1.0
        line, *heights = np.nan_to_num(_FOOT + (1 - _FOOT) * (values - np.nanmin(values)) / spread).tolist()
        return (
            heights,
            round(line, 3),
            "Each column is the outcome with this one change, and the line is the goal.",
        )

    def _why(self, attribution: Attribution) -> Json | None:
        """In place of the sentence: each cause's share in words and as a bar, and whether it did harm."""
        if not attribution.shares:
            return None
        scale, goal = self._narrator.target.scale, self._context.goal
        shares, unexplained = leading(attribution, title, _MOST_CAUSES)
        largest = max(abs(share) for _, share in [*shares, ("", unexplained)]) or 1.0
        up_is_bad = scale.numeric and goal.high < math.inf
        bars = [(label, share, "bad" if (share > 0) == up_is_bad else "good") for label, share in shares]
        typical = (
            scale.format(attribution.typical)
            if scale.numeric
            else f"a chance of {chance(attribution.typical)}"
        )
        return {
            "heading": f"What set it apart from a typical case, which has {typical}:",
            "bars": [
                (opening(label), signed(scale, share), round(abs(share) / largest, 3), tone)
                for label, share, tone in [*bars, ("Unexplained", unexplained, "faint")]
                if share
            ],
        }

    def _would_be(self, situation: Situation, outcome: Outcome) -> str:
        might = self._narrator.only_might(situation, outcome)
        return f"perhaps {self._context.goal.words}" if might else self._narrator.predicted(outcome)

    def _command(self, situation: Situation, changes: Sequence[Change]) -> str:
        context = self._context
        return what_if_ending(self._paths, situation.case, situation.number * context.repeats, changes)

    def _chart(self, situation: Situation, outcomes: Sequence[Outcome]) -> Chart | None:
        context, goal = self._context, self._context.goal_if_any
        if not (real := context.details.timeline(situation.row)):
            return None
        from_the_start = goal is not None and context.target.name == "duration()" and goal.high < math.inf
        return Chart(
            real, [each.timeline for each in outcomes], goal.high if goal and from_the_start else None
        )


def _status(answer: Answer) -> str:
    return (
        _ON_COURSE
        if answer.situation.running and answer.status is Status.ALREADY_MET
        else answer.status.value
    )
