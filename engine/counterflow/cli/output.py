"""Where a command's answer goes: the screen, as text or JSON, and files."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile

from counterflow import files
from counterflow.cli import terminal
from counterflow.present import export
from counterflow.present.blocks import Paragraph, printable
from counterflow.present.explanations import Explanations, closing
from counterflow.present.overview import Overview
from counterflow.present.results import Result
from counterflow.present.view import Json, View
from counterflow.questions.choosing import worst
from counterflow.study import Study

Sink = Callable[[Explanations], object]
_WORST_SHOWN = 3
_HELD_IN_MEMORY = 1 << 20  # characters


def save(view: View, path: Path | None) -> None:
    if path:
        view.save(path)
        terminal.complain(f"Wrote {path}.")


def save_report(view: View, path: Path | None) -> None:
    if path:
        files.write_text(path, view.to_html())
        terminal.complain(f"Wrote {path}.")


def deliver(view: View, notes: Iterable[str], as_json: bool, path: Path | None) -> None:
    terminal.note(notes)
    save(view, path)
    if as_json:
        terminal.write(export.as_json(view.to_dict()) + "\n")
    else:
        terminal.show(view.blocks())


def stream(study: Study, whole_log: bool, as_json: bool, output: Path | None, report: Path | None) -> None:
    """Explain in one pass that keeps no batch. Each file appears when it is complete."""
    context = study.context
    summariser = context.details.summariser(whole_log)
    if report:
        from counterflow.present.report import Report

        page = Report(context, whole_log)
    overview = cache(lambda: Overview(context, summariser.summary()))

    def rest() -> Json:
        return closing(context, overview() if whole_log else None)

    with ExitStack() as screen:
        with ExitStack() as stack:
            sinks = [_file_sink(stack, output, rest)] if output else []
            if as_json:
                sinks.append(stack.enter_context(_json_sink(terminal.write, rest)))
            elif not whole_log:
                sinks.append(lambda batch: terminal.show(batch.blocks()))
            elif sys.stdout.isatty():
                sinks.append(screen.enter_context(_worst_afterwards()))
            elif not (output or report):
                sinks.append(screen.enter_context(_all_afterwards()))
            only_a_table = output and _is_table(output) and len(sinks) == 1 and not report
            for batch in _batches(study, whole_log, why=not only_a_table):
                summariser.add(result.answer for result in batch)
                if report:
                    page.add(batch)
                for sink in sinks:
                    sink(batch)
            if report:
                files.write_text(report, page.to_html(overview()))
        if whole_log and not as_json:
            terminal.show(overview().blocks())
    for path in filter(None, (output, report)):
        terminal.complain(f"Wrote {path}.")


def _batches(study: Study, whole_log: bool, why: bool) -> Iterator[Explanations]:
    """The last is empty, so that even an answer without results has its header."""
    batches = study.batches(None if whole_log else study.settings.cases, why=why)
    terminal.note(study.notes)
    yield from batches
    yield Explanations(study.context, [])


@contextmanager
def _worst_afterwards() -> Iterator[Sink]:
    """A terminal is not flooded: under the summary come only the cases that missed by most."""
    kept: dict[int, Result] = {}
    seen = 0

    def add(batch: Explanations) -> None:
        nonlocal kept, seen
        results = kept | {result.subject.row: result for result in batch}
        answers = worst([result.answer for result in results.values()], batch.context.goal, _WORST_SHOWN)
        kept, seen = {each.situation.row: results[each.situation.row] for each in answers}, seen + len(batch)

    yield add
    terminal.show(block for result in kept.values() for block in result.blocks())
    if seen > len(kept):
        others = f"These are the worst {len(kept)} of {seen:,}. -o FILE or a pipe gets them all, and --case ID any one."
        terminal.show([Paragraph(f"\n{others}", aside=True)])


@contextmanager
def _all_afterwards() -> Iterator[Sink]:
    """The summary comes first but is known last, so the cases wait in a file."""
    with SpooledTemporaryFile(_HELD_IN_MEMORY, "w+", encoding="utf-8", errors="replace", newline="") as held:
        yield lambda batch: held.write(printable("".join(f"{block}\n" for block in batch.blocks())))
        held.seek(0)
        while text := held.read(_HELD_IN_MEMORY):
            terminal.write(text)


def _is_table(path: Path) -> bool:
    return export.suffix(path, (*export.TABLES, ".json")) != ".json"


def _file_sink(stack: ExitStack, path: Path, rest: Callable[[], Json]) -> Sink:
    if _is_table(path):
        write = stack.enter_context(export.table_writer(path))
        return lambda batch: write(batch.to_frame())
    file = stack.enter_context(stack.enter_context(files.replacing(path)).open("w", encoding="utf-8"))
    return stack.enter_context(_json_sink(file.write, rest))


@contextmanager
def _json_sink(write: Callable[[str], object], rest: Callable[[], Json]) -> Iterator[Sink]:
    """The document of `Explanations.to_dict`. It opens at the first result, so that bad input prints none."""
    opening = '{"results": ['

    def add(batch: Explanations) -> None:
        nonlocal opening
        if len(batch):
            write((opening or ",") + ",".join(f"\n{export.as_json(result.to_dict())}" for result in batch))
            opening = ""

    yield add
    write(f"{opening}\n], {export.as_json(rest()).removeprefix('{')}\n")
