"""What later stages ask of a log or a ready-made table."""

from collections.abc import Collection, Iterable
from typing import Protocol

from counterflow.features.offer import Offer
from counterflow.features.process import Process
from counterflow.features.table import SituationTable
from counterflow.features.target import Target
from counterflow.features.time_spent import TimeSpent
from counterflow.features.timeline import Step
from counterflow.values import Ints


class FeatureSource(Protocol):
    """Rows are those of `table`."""

    @property
    def process(self) -> Process | None:
        """The log with its profile; None for a table."""

    @property
    def target(self) -> Target | None:
        """The target with its situations in the log; None for a table."""

    def resolve(self, name: str) -> str:
        """The canonical name, or an `InputError` with the nearest matches."""

    def offers(self) -> tuple[Offer, ...]:
        """The features on offer, by perspective. Needs no target."""

    def default_names(self) -> tuple[str, ...]:
        """The candidate causes of the target, before screening."""

    def table(self, names: Iterable[str]) -> SituationTable:
        """The target's situations under `where`: those columns, then the target."""

    def keep_only(self, names: Collection[str]) -> None:
        """Free the other columns; they are measured again if asked for."""

    def settable_by(self, activity: str, table: SituationTable) -> set[str]:
        """The table's features that are usually set by the time the activity is done."""

    def time_spent(self, rows: Ints) -> list[tuple[TimeSpent, ...]]:
        """For each row, the waits and activities that took longer than is typical."""

    def timeline(self, row: int) -> tuple[Step, ...]:
        """The events of one situation."""
