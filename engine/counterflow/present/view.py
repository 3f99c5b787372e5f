"""What every view offers: text, JSON, a DataFrame, display in a notebook, and saving by extension."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from counterflow import files
from counterflow.present import export, html
from counterflow.present.blocks import Block, as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Json = dict[str, Any]


class View(ABC):
    @abstractmethod
    def blocks(self) -> list[Block]:
        """The view as a document."""

    @abstractmethod
    def to_dict(self) -> Json:
        """What `--json` prints. Durations are in seconds."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """What `-o` writes as a table. Durations are in seconds."""

    def to_html(self) -> str:
        """A page that needs no other file."""
        return html.page("Counterflow", self.blocks())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file whole or not at all, in the format that its extension names."""
        path = Path(path)
        suffix = export.suffix(path, (*export.TABLES, ".json", ".html", ".txt"))
        if suffix in export.TABLES:
            with export.table_writer(path) as write:
                write(self.to_frame())
        elif suffix == ".json":
            files.write_text(path, export.as_json(self.to_dict()) + "\n")
        else:
            files.write_text(path, self.to_html() if suffix == ".html" else f"{self}\n")

    def __str__(self) -> str:
        return as_text(self.blocks())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return html.fragment(self.blocks())


class Plottable(View):
    @abstractmethod
    def plot(self) -> "Figure":
        """A matplotlib figure."""

    def save(self, path: str | PathLike[str]) -> None:
        if Path(path).suffix.lower() not in export.PICTURES:
            return super().save(path)
        with files.replacing(Path(path)) as scratch:
            return self.plot().savefig(scratch, dpi=200)
