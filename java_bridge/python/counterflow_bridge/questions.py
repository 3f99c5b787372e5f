"""The verbs that ask something of a study."""

import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from counterflow import progress
from counterflow.files import replacing
from counterflow.present.blocks import Paragraph
from counterflow.present.explanations import Explanations
from counterflow.present.export import as_json
from counterflow.present.view import View
from counterflow.settings import Settings
from counterflow_bridge import replies
from counterflow_bridge.annotations import annotations
from counterflow_bridge.answers import Answers
from counterflow_bridge.counterfactual_log import counterfactual_traces
from counterflow_bridge.distribution import distribution
from counterflow_bridge.documents import document
from counterflow_bridge.protocol import Message
from counterflow_bridge.xes import write_xes

QUICK_SAMPLE = 500  # a window opens on the summary; so many cases give its shares to within four points


def _situation(request: Message) -> int | None:
    number = request.options.get("situation")
    return None if number is None else Settings().replace(situation=number).situation


def _viewed(view: View) -> Message:
    return document(view.blocks(), as_json(view.to_dict()))


def _features(answers: Answers, _: Message) -> Message:
    study = answers.study
    return replies.features(study.table, study.levers(), study.notes)


def _distribution(answers: Answers, _: Message) -> Message:
    study = answers.study
    headline, bins = distribution(study.inquiry.base.selection.table(()), study.settings.goal)
    return replies.listing(headline, map(asdict, bins))


def _levers(answers: Answers, request: Message) -> Message:
    """Every feature's role or, for a case, its levers' values."""
    if "case" not in request.options:
        return replies.roles(answers.study)
    return replies.levers(answers.study.levers(request.option("case"), _situation(request)))


def _summary(answers: Answers, _: Message) -> Message:
    """The summary opens with the drivers' sentences, so only their tables follow it."""
    study = answers.study
    sample = study.settings.sample
    unasked = sample is None and len(study.missed()) > QUICK_SAMPLE
    summary = answers.of_all(QUICK_SAMPLE if unasked else sample).summary
    remark = [Paragraph("To explain more of the cases, give --sample.", aside=True)] * unasked
    return document([*summary.blocks(), *remark, *study.drivers().blocks()[1:]], as_json(summary.to_dict()))


def _model(answers: Answers, _: Message) -> Message:
    view = answers.study.model
    return document([Paragraph(view.headline), *view.equation_list(), *view.findings()])


def _missed(answers: Answers, _: Message) -> Message:
    return replies.situations(answers.study.missed(), answers.known, answers.study.notes)


def _explained(answers: Answers) -> Explanations:
    cases = answers.study.settings.cases
    return answers.of_cases(cases) if cases else answers.of_all(answers.study.settings.sample)


def _explain(answers: Answers, request: Message) -> Message:
    cases = request.texts("cases") if "cases" in request.tables else [request.option("case")]
    found = answers.of_cases(cases, _situation(request)) if cases else _explained(answers)
    return replies.answers(found.results)


def _what_if(answers: Answers, request: Message) -> Message:
    changes = dict(zip(request.texts("features"), request.texts("values"), strict=False))
    found = answers.study.what_if(request.option("case"), changes, _situation(request))
    return replies.what_ifs(found.results)


def _annotations(answers: Answers, request: Message) -> Message:
    return replies.listing("", annotations(answers, request.option("explained") == "true"))


def _save(answers: Answers, request: Message) -> Message:
    path = Path(request.option("file"))
    with TemporaryDirectory() as folder:
        draft = Path(folder, f"draft{path.suffix}")
        request.choice("output", _OUTPUTS)(answers, draft)
        progress.report("Saving")  # a late cancellation still leaves the user's file alone
        with replacing(path) as scratch:
            shutil.copyfile(draft, scratch)
    return Message("done")


_OUTPUTS: dict[str, Callable[[Answers, Path], None]] = {
    "report": lambda answers, path: _explained(answers).save(path),
    "table": lambda answers, path: answers.study.table.save(path),
    "model": lambda answers, path: answers.study.model.save(path),
    "graph": lambda answers, path: answers.study.graph.save(path),
    "counterfactual_log": lambda answers, path: write_xes(counterfactual_traces(answers), path),
    "study": lambda answers, path: answers.study.save(path),
}
QUESTIONS: dict[str, Callable[[Answers, Message], Message]] = {
    "inspect": lambda answers, _: replies.offers(answers.study.inspect()),
    "features": _features,
    "distribution": _distribution,
    "recommend": lambda answers, asked: replies.recommendations(
        answers.study.recommend(asked.option("method"))
    ),
    "levers": _levers,
    "drivers": lambda answers, _: _viewed(answers.study.drivers()),
    "summary": _summary,
    "check": lambda answers, _: _viewed(answers.study.check()),
    "notes": lambda answers, _: document(list(map(Paragraph, answers.study.notes))),
    "graph": lambda answers, _: replies.graph(answers.study.graph),
    "model": _model,
    "tally": lambda answers, _: replies.listing(answers.study.missed().headline, ()),
    "missed": _missed,
    "explain": _explain,
    "what_if": _what_if,
    "annotations": _annotations,
    "save": _save,
}
