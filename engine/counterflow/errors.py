"""Errors that a user can act on. Anything else that escapes is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the thing, the cause and the way out."""


class CancelledError(Exception):
    """The user stopped the work."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest matches and a leading space, or nothing where none is near."""
    folded = {option.casefold(): option for option in known}
    near = [f"'{folded[match]}'" for match in get_close_matches(name.casefold()[:200], folded, n=3)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
