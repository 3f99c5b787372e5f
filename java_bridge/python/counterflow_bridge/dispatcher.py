"""Answers Java's requests from `Study`.

Each request names its log and carries its study's text, so all that is kept here can be made again.
"""

from pathlib import Path
from typing import TypeVar

from counterflow.settings import Reading, Settings, parse_study, read_study
from counterflow.study import Study
from counterflow_bridge import form, replies
from counterflow_bridge.answers import Answers
from counterflow_bridge.logs import classifiers, read_message
from counterflow_bridge.protocol import Message, damaged
from counterflow_bridge.questions import QUESTIONS
from counterflow_bridge.revisions import REVISIONS

MAX_LOGS = 4
MAX_STUDIES = 16  # of each log

T = TypeVar("T")


class Dispatcher:
    def __init__(self) -> None:
        self._logs: dict[str, _Log] = {}

    def answer(self, request: Message) -> Message:
        key = request.option("log")
        if request.verb == "load":
            _keep(self._logs, key, _Log(request), MAX_LOGS)
            return Message("done")
        if key not in self._logs:
            return Message("unloaded")
        log = _keep(self._logs, key, self._logs[key], MAX_LOGS)
        if request.verb == "configure":
            return log.revised(log.fresh(_settings(request)))
        if request.verb == "form":  # needs no reading, as a setting may be why the log cannot be read
            return replies.settings(form.fields(parse_study(request.option("settings")), log.offers()))
        answers = log.answers(request.option("settings"))
        if request.verb in REVISIONS:
            return log.revised(REVISIONS[request.verb](answers.study, request), answers)
        if request.verb in QUESTIONS:
            return QUESTIONS[request.verb](answers, request)
        raise damaged(f"it has the unknown verb '{request.verb}'")


class _Log:
    """A loaded log and its latest studies."""

    def __init__(self, load: Message) -> None:
        self._studies: dict[str, Answers] = {}
        self._load = load
        self._read: dict[Reading, object] = {}

    def fresh(self, settings: Settings) -> Study:
        """A study that reads its files anew."""
        if "file" in self._load.options:
            return Study.from_settings(Path(self._load.option("file")), settings)
        reading = _reading(settings)
        if reading not in self._read:
            self._read = {reading: read_message(self._load, reading)}
        return Study.from_settings(self._read[reading], settings)

    def offers(self) -> dict[str, list[str]]:
        """The values that the log suggests for settings."""
        names = list(classifiers(self._load))
        return {"classifier": ["", *names]} if names else {}

    def answers(self, text: str) -> Answers:
        answers = self._studies[text] if text in self._studies else Answers(self.fresh(parse_study(text)))
        return _keep(self._studies, text, answers, MAX_STUDIES)

    def revised(self, study: Study, earlier: Answers | None = None) -> Message:
        """Keeps the study, which holds the stages that its revision left alone."""
        text = study.to_toml()
        read_otherwise = earlier and _reading(earlier.study.settings) != _reading(study.settings)
        if read_otherwise and "file" not in self._load.options:  # it would keep the log as it was read
            study = self.fresh(study.settings)
        unchanged = earlier and earlier.study.settings == study.settings
        _keep(self._studies, text, earlier if earlier and unchanged else Answers(study), MAX_STUDIES)
        return Message("done", {"settings": text})


def _reading(settings: Settings) -> Reading:
    return Reading(**{name: getattr(settings, name) for name in Reading.model_fields})


def _keep(recent: dict[str, T], key: str, value: T, most: int) -> T:
    """Make `value` the most recent, and drop the least recent past `most`."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
    return value


def _settings(request: Message) -> Settings:
    if "file" in request.options:
        return read_study(Path(request.option("file")))
    return parse_study(request.option("text"))
