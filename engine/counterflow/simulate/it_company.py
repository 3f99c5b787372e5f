"""The IT company of Qafari and van der Aalst's two papers, with the first paper's case as case 81."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counterflow.files import replacing
from counterflow.simulate.run import DAY, Floats, Run
from counterflow.simulate.simulation import Goal, Process, Simulation

BACKLOG = "duration(Product backlog)"
TEAM = "Team size@Team charter"
IMPLEMENTATION = "total_duration(Development, Test)"
FEATURES = ("Complexity", "Priority", BACKLOG, TEAM)

# The highest noise of the backlog, the team and the implementation, by the second paper's level.
_NOISE = {1: (4, 2, 20), 2: (58, 29, 210), 3: (118, 59, 310), 4: (178, 89, 410)}

_LINEAR = f"""\
Complexity = noise
Priority = noise
`{BACKLOG}` = {DAY} * 10 * Complexity + noise
`{TEAM}` = 5 * Complexity + 3 * Priority + noise
`{IMPLEMENTATION}` = {DAY} * (50 * Complexity + 5 * `{TEAM}`) + noise
"""
_NONLINEAR = f"""\
Complexity = noise
Priority = noise
`{BACKLOG}` = {DAY} * (Complexity^2 + floor(Complexity / 2)) + noise
`{TEAM}` = round(Complexity * sqrt(Complexity) + Priority^2, 0) + noise
`{IMPLEMENTATION}` = {DAY} * round(Complexity^3 + 5 * Complexity * `{TEAM}` * sqrt(`{TEAM}`) \
- (`{TEAM}` # 5 + 1) * sqrt(`{TEAM}` # 5 + 1), 0) + noise
"""


@dataclass(frozen=True)
class _Company:
    nonlinear: bool
    noise_level: int
    paper_row: int

    def __call__(self, run: Run) -> None:
        def noise(low: int, high: int, paper: int, paper_nonlinear: int) -> Floats:
            pinned = paper_nonlinear if self.nonlinear else paper
            return np.where(run.rows == self.paper_row, pinned, run.whole(low, high))

        most_backlog, most_team, most_days = _NOISE[self.noise_level]
        complexity = run.set("Complexity", noise(1, 10, 7, 7))
        priority = run.set("Priority", noise(1, 3, 2, 1))
        backlog = np.maximum(self._backlog(complexity) + noise(-2, most_backlog, 1, 1), 1)
        backlog = run.set(BACKLOG, backlog * DAY) / DAY
        team = run.set(TEAM, self._team(complexity, priority) + noise(-1, most_team, 1, -1))
        days = self._implementation(complexity, team) + noise(10, most_days, 17, 14)
        run.set(IMPLEMENTATION, days * DAY)

        testing = np.rint(days * run.uniform(0.2, 0.3))
        run.step("Business case development")
        run.step("Feasibility study", run.whole(20, 90))
        run.step("Product backlog", backlog)
        run.step("Team charter", run.whole(5, 30))
        run.step("Development", days - testing)
        run.step("Test", testing)
        run.step("Release", run.whole(1, 8))

    def _backlog(self, complexity: Floats) -> Floats:
        return complexity**2 + complexity // 2 if self.nonlinear else 10 * complexity

    def _team(self, complexity: Floats, priority: Floats) -> Floats:
        return np.rint(complexity**1.5 + priority**2) if self.nonlinear else 5 * complexity + 3 * priority

    def _implementation(self, complexity: Floats, team: Floats) -> Floats:
        if self.nonlinear:
            return np.asarray(np.rint(complexity**3 + 5 * complexity * team**1.5 - (team % 5 + 1) ** 1.5))
        return 50 * complexity + 5 * team


class ItCompany(Simulation):
    def __init__(self, company: _Company, cases: int, seed: int) -> None:
        goal = Goal.within(2800 if company.nonlinear else 500)
        super().__init__(Process(company, IMPLEMENTATION, goal, FEATURES, cases, exact=True), seed)
        self.equations = _NONLINEAR if company.nonlinear else _LINEAR
        self.paper_case = str(company.paper_row + 1)

    def write_csv(self, path: Path) -> None:
        with replacing(path) as scratch:
            self.events.to_csv(scratch, index=False)


def simulate(cases: int = 1000, seed: int = 0, nonlinear: bool = False, noise_level: int = 1) -> ItCompany:
    """`noise_level` is 1 to 4. In a log of under 81 cases, the paper's case is the last."""
    return ItCompany(_Company(nonlinear, noise_level, min(81, cases) - 1), cases, seed)
