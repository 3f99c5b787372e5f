"""What the user gives before anything is learned: equations, knowledge and a graph."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import product

from counterflow.errors import InputError
from counterflow.features.table import SituationTable
from counterflow.features.tiers import tiers
from counterflow.files import read_text
from counterflow.model.discovery.graph import CausalGraph
from counterflow.model.discovery.knowledge import Knowledge, gather
from counterflow.model.discovery.rules import Rules
from counterflow.model.discovery.tetrad import read_graph
from counterflow.model.mechanisms.equations import Equation, parse_equations
from counterflow.model.screening import spurious
from counterflow.roles.redundancy import copies
from counterflow.settings import Settings


@dataclass(frozen=True)
class Assumptions:
    equations: dict[str, Equation]
    knowledge: Knowledge  # the edges of the equations and the directed ones of the graph are required in it
    graph: CausalGraph | None

    @property
    def names(self) -> list[str]:
        """The features that a study must have to honour them."""
        edges = sorted(self.knowledge.required)
        return [
            *self.equations,
            *(self.graph.nodes if self.graph else ()),
            *(name for e in edges for name in e),
        ]

    def cover(self, target: str) -> bool:
        """Whether they say what the target's causes are, so that no others need be looked for."""
        given = target in self.equations and all(
            {*e.parents} <= {*self.equations} for e in self.equations.values()
        )
        return given or (self.graph is not None and target in self.graph.nodes)

    def rules(
        self,
        table: SituationTable,
        sensitive: Collection[str],
        inert: Collection[str],
        facts: Collection[str],
    ) -> Rules:
        """The `inert` features are in the table, but cause nothing."""
        for cause, effect in sorted(self.knowledge.required):
            if cause == table.target and effect not in self.equations and self.graph is None:
                raise InputError(
                    f"The target '{cause}' comes last, so it cannot cause '{effect}'. Drop that edge."
                )
        order = tiers(table)
        causes = [[name for name in tier if name not in inert] for tier in order]
        stated = {effect for _, effect in self.knowledge.required} | {
            cause for cause, _ in self.knowledge.required
        }
        repeats = {
            copy: original
            for copy, original in copies(table, causes, sensitive).items()
            if copy not in stated | self.equations.keys() and self.knowledge.allows(original, copy)
        }
        barred = spurious(table, facts) | set(product(inert, table.columns))
        forbidden = self.knowledge.forbidden | (barred - self.knowledge.required)
        return Rules(
            table,
            order,
            replace(self.knowledge, forbidden=forbidden),
            self.equations.keys(),
            repeats,
            self.graph,
        )


def assumptions(settings: Settings, resolve: Callable[[str], str]) -> Assumptions:
    knowledge, equations, graph = gather(settings, resolve), {}, None
    if settings.graph:
        graph = read_graph(settings.graph, resolve)
        drawn = frozenset((edge.source, edge.target) for edge in graph.edges if edge.mark == "-->")
        knowledge = Knowledge(drawn).overridden_by(knowledge)
    if settings.equations:
        text = read_text(settings.equations, "equations file")
        equations = parse_equations(text, resolve, str(settings.equations))
        edges = {(parent, name) for name, equation in equations.items() for parent in equation.parents}
        against = {edge for edge in edges if not knowledge.allows(*edge)}
        against |= {edge for edge in knowledge.required - edges if edge[1] in equations}
        for cause, effect in sorted(against):
            raise InputError(
                f"What is known of the edge '{cause}' -> '{effect}' contradicts the equation on line "
                f"{equations[effect].line} of {settings.equations}. Change one of them."
            )
        knowledge = replace(knowledge, required=knowledge.required | edges)
    return Assumptions(equations, knowledge, graph)
