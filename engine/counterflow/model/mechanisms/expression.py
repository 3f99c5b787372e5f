"""The right-hand side of an equation, parsed into postfix steps that run on arrays."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from counterflow.errors import InputError, did_you_mean
from counterflow.model.mechanisms.arithmetic import FIRST_MEANINGS, FUNCTIONS, compute
from counterflow.values import Floats, parse_duration

MAX_NESTING = 50
QUOTED = r"`(?:[^`]|``)+`"
SYNTAX = 2  # stored with each equation. In the first, `#` bound as `*` does, and halves rounded up.

_SPELLINGS = {"**": "^", "\u00d7": "*", "\u00b7": "*", "\u00f7": "/", "\u2212": "-", "\u2013": "-"}
_TEST_SPELLINGS = {
    "=": "==",
    "<>": "!=",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
    "&&": "&",
    "||": "|",
}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_SIGNS = re.escape("+-*/#%^,()" + "".join(_SPELLINGS))
_TEST_SIGNS = "<>=!&|\u2264\u2265\u2260"
_SIGN = re.compile(rf"\s*(\*\*|[<>=!]=|<>|&&|\|\||[{_SIGNS}{_TEST_SIGNS}])")
_CALL = re.compile(rf"\s*({'|'.join(FUNCTIONS)})\s*\(", re.IGNORECASE)
_NAME = re.compile(rf"\s*({QUOTED})")
_DECIMAL_COMMA = re.compile(r"\s*(\d+),(?=\d)")
_NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?+"
# Outside the condition of an `if`, the signs of tests may be part of a name, as in R&D.
_BARE, _BARE_IN_CONDITION = (
    re.compile(rf"\s*+((?:{_NUMBER}|[^{signs}`])(?:[^{signs}`]|\((?:[^()`]|\([^()`]*+\))*+\))*+)")
    for signs in (_SIGNS, _SIGNS + _TEST_SIGNS)
)


class Operation(NamedTuple):
    name: str
    arguments: int


Step = float | str | Operation  # a constant, a feature, or what to do with the last results


@dataclass(frozen=True)
class Expression:
    text: str  # in canonical names and spelling
    steps: tuple[Step, ...]
    noisy: bool
    units: frozenset[str]  # those of its durations: the `d` of `5d`

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        """The value with no noise; NaN where it is undefined."""
        stack: list[Floats] = []
        for step in self.steps:
            if isinstance(step, Operation):
                stack[-step.arguments :] = [compute(step.name, stack[-step.arguments :])]
            else:
                stack.append(np.asarray(values[step] if isinstance(step, str) else step, dtype=float))
        return stack.pop()


def quote(name: str) -> str:
    """A feature's name as an equation must spell it."""
    plain = name.isidentifier() and name.lower() != "noise"
    return name if plain else f"`{name.replace('`', '``')}`"


def unquote(text: str) -> str:
    return text[1:-1].replace("``", "`") if re.fullmatch(QUOTED, text) else text


def parse_expression(text: str, resolve: Callable[[str], str], syntax: int = SYNTAX) -> Expression:
    return _Parser(text, resolve, syntax).parse()


class _Parser:
    """Recursive descent. Each rule appends its steps and returns its canonical text."""

    def __init__(self, text: str, resolve: Callable[[str], str], syntax: int) -> None:
        self.text, self.resolve, self.first_syntax = text, resolve, syntax == 1
        self.at = self.depth = self.calls = self.conditions = self.noises = self.noise_terms = 0
        self.steps: list[Step] = []
        self.units: set[str] = set()

    def parse(self) -> Expression:
        text = self._sum()
        if self.text[self.at :].strip():
            raise self._expected("an operator (+ - * / ^ #)")
        if self.noises > min(self.noise_terms, 1):
            raise InputError(
                "'noise' must be added once, outside any bracket, product or function, as in "
                "'y = 2 * x + noise'. Leave this equation out to have it learned."
            )
        return Expression(text, tuple(self.steps), bool(self.noises), frozenset(self.units))

    def _chain(self, operand: Callable[[], str], *signs: str) -> str:
        """Operands joined by operators of one precedence, from the left."""
        text = operand()
        while sign := self._take(*signs):
            text += f" {sign} {operand()}"
            self.steps.append(Operation(sign, 2))
        return text

    def _condition(self) -> str:
        self.conditions += 1
        text = self._chain(self._conjunction, "|")
        self.conditions -= 1
        return text

    def _conjunction(self) -> str:
        return self._chain(lambda: self._chain(self._sum, *_COMPARISONS), "&")

    def _sum(self) -> str:
        return self._chain(self._term, "+", "-")

    def _term(self) -> str:
        if self.first_syntax:
            text = self._chain(self._factor, "*", "/", "#")
        else:
            text = self._chain(lambda: self._chain(self._factor, "#"), "*", "/", "%")
        self.noise_terms += not self.depth and text.lstrip("-") == "noise"
        return text

    def _factor(self) -> str:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise InputError(f"It is nested over {MAX_NESTING} deep. Simplify it.")
        if sign := self._take("+", "-"):
            text = sign.strip("+") + self._factor()
            self.steps += [Operation("negate", 1)] * (sign == "-")
            if not self.first_syntax:
                _refuse_signed_power(text)
        else:
            text = self._operand()
            if self._take("^"):
                text += "^" + self._factor()
                self.steps.append(Operation("^", 2))
        self.depth -= 1
        return text

    def _operand(self) -> str:
        if self._take("("):
            return f"({self._condition() if self.conditions else self._sum()}{self._close()}"
        if function := self._match(_CALL):
            return self._call(function.lower())
        if name := self._match(_NAME):
            return self._feature(unquote(name))
        if not self.calls and (whole := self._match(_DECIMAL_COMMA)):
            return self._bare(_with_point(whole, self._match(_BARE)))
        if word := self._match(_BARE_IN_CONDITION if self.conditions else _BARE):
            return self._bare(word)
        raise self._expected("a number, a name or '('")

    def _call(self, function: str) -> str:
        start = self.at
        self.calls += 1
        arguments = [self._condition() if function == "if" else self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self.calls -= 1
        text = f"{function}({', '.join(arguments)}{self._close()}"
        _, fewest, most = FUNCTIONS[function]
        if len(arguments) > max(fewest, min(most, 2)) and re.search(r"\d,\d", self.text[start : self.at]):
            raise InputError(f"In {function}(), write decimals with a point, and a space after each comma.")
        if not fewest <= len(arguments) <= most:
            wanted = f"at least {fewest}" if len(arguments) < fewest else f"at most {most}"
            raise InputError(f"{function}() takes {wanted} argument(s), not {len(arguments)}.")
        meaning = FIRST_MEANINGS.get(function, function) if self.first_syntax else function
        self.steps.append(Operation(meaning, len(arguments)))
        return text

    def _bare(self, word: str) -> str:
        if word.lower() == "noise":
            self.noises += 1
            self.steps.append(0.0)
            return "noise"
        if (number := _literal(word)) is not None:
            self.steps.append(number)
            self.units.update(re.findall(r"(?i)[a-z]+$", word))
            return word
        try:
            return self._feature(word)
        except InputError as error:
            raise InputError(f"{error}{_hint(word)}") from error

    def _feature(self, name: str) -> str:
        canonical = self.resolve(name)
        self.steps.append(canonical)
        return quote(canonical)

    def _close(self) -> str:
        if not self._take(")"):
            raise self._expected("')'")
        return ")"

    def _take(self, *signs: str) -> str:
        found = _SIGN.match(self.text, self.at)
        if not found or (sign := (_SPELLINGS | _TEST_SPELLINGS).get(found[1], found[1])) not in signs:
            return ""
        self.at = found.end()
        return sign

    def _match(self, pattern: re.Pattern[str]) -> str:
        if not (found := pattern.match(self.text, self.at)):
            return ""
        self.at = found.end()
        return found[1].strip()

    def _expected(self, what: str) -> InputError:
        rest = self.text[self.at :].strip()
        place = f"before '{rest[:30]}'" if rest else "at the end"
        return InputError(f"Expected {what} {place}.")


def _refuse_signed_power(text: str) -> None:
    if power := re.fullmatch(rf"-({_NUMBER})\^(.+)", text):
        base, exponent = power.groups()
        raise InputError(
            f"'{text}' is ambiguous: the original ProM plugins raise -{base}, and algebra raises {base}. "
            f"Add brackets: (-{base})^{exponent} or -({base}^{exponent})."
        )


def _with_point(whole: str, fraction: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}(\D.*)?", f"{whole},{fraction}"):
        raise InputError(f"'{whole},{fraction}' is ambiguous. Write {whole}{fraction} or {whole}.{fraction}.")
    return f"{whole}.{fraction}"


def _literal(word: str) -> float | None:
    """A number, or a duration in seconds."""
    if not re.match(r"[\d.]", word) or "_" in word:
        return None
    try:
        number = parse_duration(word)
    except (ValueError, KeyError):
        return None
    return number if math.isfinite(number) else None


def _hint(word: str) -> str:
    if re.search("[<>=]", word):
        return " A comparison goes in if(condition, then, otherwise)."
    if re.match(r"[\d.]", word):
        return " To multiply, write '*'."
    if call := re.match(r"(\w+)\s*\(", word):
        return did_you_mean(call[1], FUNCTIONS) or f" The functions are {', '.join(FUNCTIONS)}."
    return " A name that holds an operator or a comma goes in `backticks`."
