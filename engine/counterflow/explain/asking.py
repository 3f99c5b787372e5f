"""From a study's settings to the `Question` that the search answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from counterflow.explain.levers import Lever, lever
from counterflow.explain.precedent import Precedents
from counterflow.explain.predictor import Predictor
from counterflow.explain.question import Question
from counterflow.features.table import SituationTable
from counterflow.mechanisms.sample import Sample
from counterflow.question.goal import Goal
from counterflow.question.settings import Limit, Settings
from counterflow.screening.defaults import ending_markers
from counterflow.screening.redundancy import Tie

_PRECEDENTS = 3000
_MOST_CAUSES = 12


def question(
    settings: Settings,
    table: SituationTable,
    predictor: Predictor,
    goal: Goal | None,
    actionable: Sequence[str],
    ties: Sequence[Tie],
    resolve: Callable[[str], str],
) -> Question:
    """`table` has its columns in causal order, so the last of a tie follows from the others."""
    order = list(table.columns)
    leaders = {names[-1]: names[:-1] for names in (sorted(tie.names, key=order.index) for tie in ties)}
    pulled = [name for name in actionable if name not in leaders and predictor.paths(name)]
    causes = {name: len(paths[0]) for name in order[:-1] if (paths := predictor.paths(name))}
    nearest = sorted(causes, key=lambda name: (table[name].feature.part, causes[name]))[:_MOST_CAUSES]
    finished = table.take(table.finished)
    asked = Question(
        predictor,
        goal,
        Precedents(Sample(table, settings.seed, most_rows=_PRECEDENTS).table),
        {name: predictor.trust(name) for name in order},
        levers=[lever(finished[name], Limit(), settings.distance, predictor.exact) for name in pulled],
        assumed=() if settings.actionable or settings.table else frozenset(pulled),
        sensitive=[
            lever(finished[resolve(name)], Limit(), settings.distance, predictor.exact)
            for name in settings.sensitive
        ],
        causes=[name for name in causes if name in nearest] if settings.predictor is None else (),
        markers=ending_markers(table),
        ties=ties,
        followers={name: others for name, others in leaders.items() if name in actionable},
        confidence=settings.confidence,
        most_changes=settings.max_changes,
        k=settings.k,
        seed=settings.seed,
    )
    return limited(
        asked, finished, {resolve(name): limit for name, limit in settings.limits.items()}, settings
    )


def limited(
    asked: Question, finished: SituationTable, limits: Mapping[str, Limit], settings: Settings
) -> Question:
    """The question with these limits in place of those that it had on the same features."""
    made: dict[str, Lever] = {
        name: lever(finished[name], limit, settings.distance, asked.predictor.exact)
        for name, limit in limits.items()
    }
    tied: Collection[str] = {name for tie in asked.ties for name in tie.names}
    return replace(
        asked,
        levers=[made.get(each.name, each) for each in asked.levers],
        assumed=set(asked.assumed) - {name for name, limit in limits.items() if limit.values},
        bounds={**asked.bounds, **{name: each for name, each in made.items() if name in tied}},
    )
