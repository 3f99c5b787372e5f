"""The sets of listed cases that a reader can narrow the table to."""

from counterflow.present.report.packing import bits
from counterflow.values import Bools, Ints


class Filters:
    """`rows` are those of the listed situations. A filter is known by its number."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows
        self._all: list[tuple[str, str, Bools]] = []

    def add(self, group: str, label: str, members: Bools) -> int:
        self._all.append((group, label, members))
        return len(self._all) - 1

    def groups(self) -> dict[str, list[tuple[int, str, int]]]:
        """Each filter's number, label and size."""
        found: dict[str, list[tuple[int, str, int]]] = {}
        for number, (group, label, members) in enumerate(self._all):
            found.setdefault(group, []).append((number, label, int(members.sum())))
        return found

    def members(self) -> list[tuple[str, str]]:
        return [(label, bits(members)) for _, label, members in self._all]
