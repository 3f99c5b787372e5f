"""Answers Java's requests from `Study`.

Each request names its log and carries its study's text, so all that is kept here can be made again.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from counterflow import progress
from counterflow.files import replacing
from counterflow.present.explanations import Explanations
from counterflow.present.view import View
from counterflow.settings import Limit, Reading, Settings, parse_study, read_study
from counterflow.study import Study
from counterflow_bridge import replies
from counterflow_bridge.logs import read_message
from counterflow_bridge.protocol import Message, damaged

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
        study = log.study(request.option("settings"))
        if request.verb in _REVISIONS:
            return log.revised(_REVISIONS[request.verb](study, request))
        if request.verb in _QUESTIONS:
            return _QUESTIONS[request.verb](study, request)
        raise damaged(f"it has the unknown verb '{request.verb}'")


class _Log:
    """A loaded log and its latest studies."""

    def __init__(self, load: Message) -> None:
        self._studies: dict[str, Study] = {}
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

    def study(self, text: str) -> Study:
        study = self._studies[text] if text in self._studies else self.fresh(parse_study(text))
        return _keep(self._studies, text, study, MAX_STUDIES)

    def revised(self, study: Study) -> Message:
        """Keeps the study, which holds the stages that its revision left alone."""
        text = study.to_toml()
        if "file" not in self._load.options and _reading(study.settings) not in self._read:
            study = self.fresh(study.settings)
        _keep(self._studies, text, study, MAX_STUDIES)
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


def _set(study: Study, request: Message) -> Study:
    name = request.option("setting")
    value = request.texts("values") if "values" in request.tables else request.option("value")
    change: dict[str, Any] = {name: value or getattr(Settings(), name, value)}
    return study.replace(**change)


def _range(study: Study, request: Message) -> Study:
    limits, name = study.settings.limits, request.option("feature")
    ends = {end: request.option(end) or None for end in ("low", "high")}
    return study.replace(limits={**limits, name: dict(limits.get(name, Limit())) | ends})


def _edge(study: Study, request: Message) -> Study:
    edits = {"add": study.add_edge, "remove": study.remove_edge, "orient": study.orient_edge}
    return _choice(edits, request, "edit")(request.option("cause"), request.option("effect"))


def _choice(choices: dict[str, T], request: Message, option: str) -> T:
    if request.option(option) not in choices:
        raise damaged(f"its option '{option}' is unknown")
    return choices[request.option(option)]


def _situation(request: Message) -> int | None:
    number = request.options.get("situation")
    return None if number is None else Settings().replace(situation=number).situation


def _explained(study: Study, cases: Sequence[str] = ()) -> Explanations:
    return study.explain(*cases) if cases or study.settings.cases else study.explain_all()


def _explain(study: Study, request: Message) -> Message:
    if "cases" in request.tables:
        return replies.answers(_explained(study, request.texts("cases")).results)
    return replies.answers(study.explain(request.option("case"), situation=_situation(request)).results)


def _what_if(study: Study, request: Message) -> Message:
    changes = dict(zip(request.texts("features"), request.texts("values"), strict=False))
    return replies.what_ifs(study.what_if(request.option("case"), changes, _situation(request)))


def _save(study: Study, request: Message) -> Message:
    path = Path(request.option("file"))
    with TemporaryDirectory() as folder:
        draft = Path(folder, f"draft{path.suffix}")
        _choice(_OUTPUTS, request, "output")(study).save(draft)
        progress.report("Saving")  # a late cancellation still leaves the user's file alone
        with replacing(path) as scratch:
            shutil.copyfile(draft, scratch)
    return Message("done")


_OUTPUTS: dict[str, Callable[[Study], Study | View]] = {
    "report": _explained,
    "table": lambda study: study.table,
    "model": lambda study: study.model,
    "study": lambda study: study,
}
_REVISIONS: dict[str, Callable[[Study, Message], Study]] = {"set": _set, "range": _range, "edge": _edge}
_QUESTIONS: dict[str, Callable[[Study, Message], Message]] = {
    "inspect": lambda study, _: replies.offers(study.inspect()),
    "features": lambda study, _: replies.features(study.table, study.levers(), study.notes),
    "recommend": lambda study, request: replies.recommendations(study.recommend(request.option("method"))),
    "graph": lambda study, _: replies.graph(study.graph),
    "model": lambda study, _: replies.model(study.model),
    "missed": lambda study, _: replies.situations(study.missed(), study.notes),
    "levers": lambda study, request: replies.levers(
        study.levers(request.option("case"), _situation(request))
    ),
    "explain": _explain,
    "what_if": _what_if,
    "save": _save,
}
