"""Structural equations that the user gives, one `y = expression + noise` per line."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from graphlib import CycleError, TopologicalSorter

from counterflow.errors import InputError
from counterflow.model.mechanisms.expression import (
    QUOTED,
    SYNTAX,
    Expression,
    parse_expression,
    quote,
    unquote,
)
from counterflow.values import Floats

MAX_LINES = 5_000
MAX_LINE_LENGTH = 20_000
MAX_LENGTH = 1_000_000

_SIDES = re.compile(rf"({QUOTED}\s*|[^=`]+?):?=(.*)")
_FORMULA = re.compile(r"[=+*^~]|\bnoise\b", re.IGNORECASE)


@dataclass(frozen=True)
class Equation:
    name: str
    expression: Expression
    line: int = field(compare=False)

    @property
    def parents(self) -> tuple[str, ...]:
        return self.expression.names

    @property
    def noisy(self) -> bool:
        return self.expression.noisy

    @property
    def text(self) -> str:
        """One line in canonical names, which parses back to this equation."""
        return f"{quote(self.name)} = {self.expression.text}"

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        """The value without the noise, broadcast over the parents' shapes; NaN where it is undefined."""
        return self.expression.evaluate(values)


def parse_equations(
    text: str, resolve: Callable[[str], str], source: str, syntax: int = SYNTAX
) -> dict[str, Equation]:
    """The equations by canonical name, causes first. `source` names the text in errors."""
    resolve = cache(resolve)
    equations: dict[str, Equation] = {}
    for number, line in _lines(text, source):
        try:
            equation = _parse_line(line, number, resolve, syntax)
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from error
        if (first := equations.setdefault(equation.name, equation)) != equation:
            raise InputError(
                f"{source}, line {number}: '{first.name}' already has an equation on line {first.line}. "
                "Keep one of them."
            )
    if not equations:
        raise InputError(f"{source} holds no equation. Write one per line, as in 'y = 2 * x + noise'.")
    _check_units(equations, source)
    return _causes_first(equations, source)


def _lines(text: str, source: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, less blank ones, comments and a title."""
    lines = text[: MAX_LENGTH + 1].removeprefix("\ufeff").splitlines()
    if len(text) > MAX_LENGTH or len(lines) > MAX_LINES:
        raise InputError(
            f"{source} is over {MAX_LINES:,} lines or {MAX_LENGTH:,} characters. Is it the right file?"
        )
    started = False
    for number, raw in enumerate(lines, 1):
        line = raw.strip().rstrip(";, \t")
        if line.strip("=-*_") and not line.startswith(("#", "//")) and (started or _FORMULA.search(line)):
            started = True
            yield number, line


def _parse_line(line: str, number: int, resolve: Callable[[str], str], syntax: int) -> Equation:
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(f"It is over {MAX_LINE_LENGTH:,} characters. Write one equation per line.")
    if not (sides := _SIDES.fullmatch(line)):
        raise InputError("Expected one whole equation, as in 'y = 2 * x + noise'. A comment starts with '#'.")
    return Equation(resolve(unquote(sides[1].strip())), parse_expression(sides[2], resolve, syntax), number)


def _check_units(equations: Mapping[str, Equation], source: str) -> None:
    """Beside a feature `d`, `5d` could as well be a product."""
    names = {name for equation in equations.values() for name in (equation.name, *equation.parents)}
    for equation in equations.values():
        if unit := min(equation.expression.units & names, default=None):
            raise InputError(
                f"{source}, line {equation.line}: '{unit}' is both a feature and a unit of time. "
                f"Write '5 * {unit}' to multiply, or spell the unit another way."
            )


def _causes_first(equations: Mapping[str, Equation], source: str) -> dict[str, Equation]:
    sorter = TopologicalSorter({name: equation.parents for name, equation in equations.items()})
    try:
        return {name: equations[name] for name in sorter.static_order() if name in equations}
    except CycleError as error:
        cycle = [equations[name] for name in error.args[1]]
        path = " -> ".join(f"'{equation.name}' (line {equation.line})" for equation in cycle)
        raise InputError(
            f"{source}, line {max(equation.line for equation in cycle)}: the equations form a cycle, {path}. "
            "No feature can cause itself; remove one of these dependencies."
        ) from error
