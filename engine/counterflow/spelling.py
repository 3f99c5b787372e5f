"""Finding what a user means among known names, whatever the letter case, spacing or quotes."""

from collections.abc import Iterable

from counterflow.errors import InputError, did_you_mean


class Spellings:
    """An exact spelling wins; a looser one counts only if it fits a single name."""

    def __init__(self, names: Iterable[str], aliases: dict[str, str] | None = None) -> None:
        self.names = tuple(names)
        self._exact = {name: name for name in self.names}
        for alias, name in (aliases or {}).items():
            if name in self._exact:
                self._exact.setdefault(alias, name)
        self._loose: dict[str, set[str]] = {}
        for spelling, name in self._exact.items():
            self._loose.setdefault(_fold(spelling), set()).add(name)

    def find(self, text: str) -> str | None:
        for spelling in (text, text.strip(), unquoted(text)):
            if spelling in self._exact:
                return self._exact[spelling]
        alike = self._loose.get(_fold(text)) or self._loose.get(_fold(unquoted(text)), set())
        return next(iter(alike)) if len(alike) == 1 else None

    def require(self, text: str, what: str, place: str) -> str:
        found = self.find(text)
        if found is None:
            hint = did_you_mean(text, self.names) or f" It has {', '.join(self.names[:8]) or 'none'}."
            raise InputError(f"No {what} '{text.strip()[:200]}' in {place}.{hint}")
        return found


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "`'\"" else text


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())
