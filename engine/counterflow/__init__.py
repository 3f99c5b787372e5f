"""Counterfactual explanations for the cases of an event log."""

from importlib import import_module
from typing import TYPE_CHECKING

from counterflow.errors import InputError

if TYPE_CHECKING:
    from counterflow.study import Study

__all__ = ["InputError", "Study"]


def __getattr__(name: str) -> object:
    """Import on first use, so that `counterflow --help` does not wait for pandas."""
    if name == "Study":
        return import_module("counterflow.study").Study
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
