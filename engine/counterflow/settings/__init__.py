"""Three kinds of settings: how to read the log, how to fit the model, and what to ask of it."""

from counterflow.settings.asking import Asking, Limit
from counterflow.settings.fitting import Fitting, Group, Measuring
from counterflow.settings.reading import Reading
from counterflow.settings.study import Keywords, Settings, parse_study, read_study

__all__ = [
    "Asking",
    "Fitting",
    "Group",
    "Keywords",
    "Limit",
    "Measuring",
    "Reading",
    "Settings",
    "parse_study",
    "read_study",
]
