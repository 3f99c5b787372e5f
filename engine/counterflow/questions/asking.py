"""From a study's settings to the `Question` that the search answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from counterflow.features.table import SituationTable
from counterflow.goal import Goal
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.screening import ending_markers
from counterflow.questions.levers import Lever, lever
from counterflow.questions.precedent import Precedents
from counterflow.questions.question import Question
from counterflow.replay.predictor import Predictor
from counterflow.roles.redundancy import Tie
from counterflow.settings import Limit, Settings

_PRECEDENTS = 3000
_MOST_CAUSES = 10  # beside the target's own parts


@dataclass(frozen=True, eq=False)
class Asking:
    """`table` holds finished situations, with its columns in causal order."""

    settings: Settings
    table: SituationTable
    predictor: Predictor
    resolve: Callable[[str], str]

    def question(self, goal: Goal | None, actionable: Sequence[str], ties: Sequence[Tie]) -> Question:
        settings, order = self.settings, list(self.table.columns)
        # The last of a tie follows from the others.
        leaders = {names[-1]: names[:-1] for names in (sorted(tie.names, key=order.index) for tie in ties)}
        effective = [name for name in actionable if self.predictor.paths(name)]
        pulled = [name for name in effective if name not in leaders and not self._bystander(name, effective)]
        asked = Question(
            self.predictor,
            goal,
            Precedents(Sample(self.table, settings.seed, most_rows=_PRECEDENTS).table),
            trust={name: self.predictor.trust(name) for name in order},
            levers=[self._lever(name, Limit()) for name in pulled],
            has_path=bool(effective),
            assumed=() if settings.actionable or settings.table else frozenset(pulled),
            sensitive=[self._lever(self.resolve(name), Limit()) for name in settings.sensitive],
            causes=self._causes() if settings.predictor is None else (),
            markers=ending_markers(self.table),
            ties=ties,
            followers={name: others for name, others in leaders.items() if name in actionable},
            confidence=settings.confidence,
            most_changes=settings.max_changes,
            k=settings.k,
            seed=settings.seed,
        )
        return self.limited(asked, settings.limits)

    def limited(self, asked: Question, limits: Mapping[str, Limit]) -> Question:
        """The question with these limits in place of those that it had on the same features."""
        limits = {self.resolve(name): limit for name, limit in limits.items()}
        made = {name: self._lever(name, limit) for name, limit in limits.items()}
        tied = {name for tie in asked.ties for name in tie.names}
        return replace(
            asked,
            levers=[made.get(each.name, each) for each in asked.levers],
            assumed=set(asked.assumed) - {name for name, limit in limits.items() if limit.values},
            bounds={**asked.bounds, **{name: (made[name], limits[name]) for name in made if name in tied}},
        )

    def _bystander(self, name: str, levers: Sequence[str]) -> bool:
        """Whether it acts, if at all, only through another lever, which can be pulled itself."""
        through = all({*path} & {*levers} for path in self.predictor.paths(name))
        return through and not self.predictor.stable(name)

    def _lever(self, name: str, limit: Limit) -> Lever:
        return lever(self.table[name], limit, self.settings.distance, self.predictor.exact)

    def _causes(self) -> list[str]:
        """The target's parts and its nearest other causes, in causal order."""
        steps = {name: len(paths[0]) for name in self.table.columns if (paths := self.predictor.paths(name))}
        others = sorted((name for name in steps if not self.table[name].feature.part), key=steps.__getitem__)
        return [name for name in steps if name not in (*others[_MOST_CAUSES:], self.table.target)]
