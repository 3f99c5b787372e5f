"""Where a command's answer goes: the screen, as text or JSON, and files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from counterflow import files
from counterflow.cli import terminal
from counterflow.present import export
from counterflow.present.explanations import Explanations
from counterflow.present.overview import Overview
from counterflow.present.report import Report
from counterflow.present.view import View
from counterflow.study import Study


def save(view: View, path: Path | None) -> None:
    if path:
        view.save(path)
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
    overview, page = Overview(study.context, whole_log), Report(study.context, whole_log)
    with ExitStack() as stack:
        sinks = [_file_sink(stack, output, overview)] if output else []
        if as_json:
            sinks.append(stack.enter_context(_json_sink(terminal.write, overview)))
        elif not (whole_log and (output or report)):
            sinks.append(lambda batch: terminal.show(batch.blocks()))
        for batch in _batches(study, whole_log):
            overview.add(batch)
            page.add(batch if report else ())
            for sink in sinks:
                sink(batch)
        if report:
            files.write_text(report, page.to_html(overview))
    if whole_log and not as_json:
        terminal.show(overview.blocks())
    for path in filter(None, (output, report)):
        terminal.complain(f"Wrote {path}.")


def _batches(study: Study, whole_log: bool) -> Iterator[Explanations]:
    """The last is empty, so that even an answer without results has its header."""
    batches = study.batches(None if whole_log else study.settings.cases)
    terminal.note(study.notes)
    yield from batches
    yield Explanations(study.context, [])


def _file_sink(stack: ExitStack, path: Path, overview: Overview) -> Callable[[Explanations], object]:
    if export.suffix(path, (*export.TABLES, ".json")) != ".json":
        write = stack.enter_context(export.table_writer(path))
        return lambda batch: write(batch.to_frame())
    file = stack.enter_context(stack.enter_context(files.replacing(path)).open("w", encoding="utf-8"))
    return stack.enter_context(_json_sink(file.write, overview))


@contextmanager
def _json_sink(
    write: Callable[[str], object], overview: Overview
) -> Iterator[Callable[[Explanations], None]]:
    """The document of `Explanations.to_dict`. It opens at the first result, so that bad input prints none."""
    opening = '{"results": ['

    def add(batch: Explanations) -> None:
        nonlocal opening
        if len(batch):
            write((opening or ",") + ",".join(f"\n{export.as_json(result.to_dict())}" for result in batch))
            opening = ""

    yield add
    rest = overview.closing()
    write(f"{opening}\n], {export.as_json(rest).removeprefix('{')}\n")
