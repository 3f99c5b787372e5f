"""A command-line flag that stands for a setting."""

from collections import Counter
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from counterflow.errors import InputError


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


class StrictCommand(TyperCommand):
    """Refuses a second value for a flag that takes one, where Typer would keep the last without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                raise InputError(f"{option.opts[0]} takes one value, and is given {count} times. Keep one.")
        return super().parse_args(ctx, args)


def make_strict(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = StrictCommand
    for group in app.registered_groups:
        if group.typer_instance:
            make_strict(group.typer_instance)
