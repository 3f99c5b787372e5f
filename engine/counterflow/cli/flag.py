"""A command-line flag that stands for a setting."""

from dataclasses import dataclass
from inspect import Parameter
from typing import Any

import typer


@dataclass(frozen=True)
class Flag:
    setting: str
    spelling: str  # the flag's names, then what it takes
    help: str
    kind: Any = str

    def parameter(self) -> Parameter:
        names = [word for word in self.spelling.split() if word.startswith("-") and word != "->"]
        takes = " ".join(self.spelling.split()[len(names) :]) or None
        option = typer.Option(None, *names, metavar=takes, help=self.help, show_default=False)
        return Parameter(self.setting, Parameter.KEYWORD_ONLY, default=option, annotation=self.kind)


Many = list[str]
