"""The engine's messages name flags and commands. Java has settings and a window, so they are reworded here."""

import re

from counterflow.settings import Settings

_SETTING_OF_FLAG = {name.replace("_", "-"): name for name in Settings.model_fields} | {
    "case": "cases",
    "end-activity": "end_activities",
    "feature": "features",
    "forbid": "forbidden",
    "group": "groups",
    "jobs": "n_jobs",
    "range": "limits",
    "require": "required",
    "role": "roles",
}
_PHRASES = {
    r",? as in --set \S+=\w+": "",
    r"as in --goal ": "as in ",
    r"as in (--[a-z-]+) ": r"in \1, as in ",
    r"--where (?=')": "the filter ",
    r"--role NAME=ROLE": "it on the page 'Roles'",
    r"([Gg])ive (--[a-z-]+) (?=[\"'])": r"\1ive \2 the value ",
    r"Make one with `counterflow learn[^`]*`": "Save one from a study",
    r"`counterflow inspect[^`]*`": "the page 'Target and goal'",
    r"`counterflow levers[^`]*`": "the page 'Roles'",
    r"`counterflow drivers[^`]*`": "the summary",
    r"`counterflow check[^`]*`": "the check",
    r"`counterflow table[^`]*`": "the saved table",
    r"(?<![\w-])--all\b": "all cases",
}
_FLAG = re.compile(r"(?:\b(?:an?|the) )?(?<![\w'-])--([a-z]+(?:-[a-z]+)*)\b")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.?] ))the(?= (?:setting '|page '|saved table|summary |check ))")


def label(setting: str) -> str:
    """What forms and messages call a setting."""
    return {"k": "Explanations", "n_jobs": "Jobs"}.get(setting, setting.replace("_", " ").capitalize())


def without_flags(text: str) -> str:
    if "--" not in text and "`counterflow " not in text:
        return text
    for phrase, words in _PHRASES.items():
        text = re.sub(phrase, words, text)
    return _SENTENCE_START.sub("The", _FLAG.sub(_as_setting, text))


def _as_setting(flag: re.Match[str]) -> str:
    setting = _SETTING_OF_FLAG.get(flag[1])
    return f"the setting '{label(setting)}'" if setting else flag[0]
