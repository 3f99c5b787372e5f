"""Explaining many situations in bounded memory, here or on other cores or machines, with the same answers."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice, pairwise

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.table import SituationTable
from counterflow.questions.answers import answers
from counterflow.questions.question import Question
from counterflow.questions.results import Answer
from counterflow.values import Ints

_STAGE = "Explaining"
# Situations in a batch, which share the fixed cost of its replays. Those with timelines have fewer draws to hold.
_SMALLEST, _LARGEST, _LARGEST_LAID_OUT = 256, 512, 2048
_SHARES = 8  # batches that workers should have to share, if there are situations enough

Batch = tuple[Question, Ints]
Task = tuple[Question, SituationTable, Ints]


def in_batches(rows: Ints, questions: Sequence[Question], parallel: bool) -> list[Batch]:
    """Runs of rows with the same question, in their order."""
    largest = _LARGEST_LAID_OUT if questions and questions[0].laid_out else _LARGEST
    size = min(max(len(rows) // _SHARES, _SMALLEST), largest) if parallel else largest
    starts = [i for i, question in enumerate(questions) if i == 0 or question is not questions[i - 1]]
    return [
        (questions[first], rows[start : min(start + size, stop)])
        for first, stop in pairwise([*starts, len(rows)])
        for start in range(first, stop, size)
    ]


def answered(
    table: SituationTable, batches: Sequence[Batch], n_jobs: int, scheduler: str | None
) -> Iterator[list[Answer]]:
    """In the order of the batches."""
    total, done = sum(len(rows) for _, rows in batches), 0
    tasks = ((question, table.take(rows), rows) for question, rows in batches)
    alone = scheduler is None and (n_jobs == 1 or len(batches) < 2)
    progress.report(_STAGE, 0, total)
    for wave in _in_turn(tasks, total) if alone else _in_parallel(tasks, n_jobs, scheduler):
        done += sum(map(len, wave))
        progress.report(_STAGE, done, total)
        yield from wave


def _in_turn(tasks: Iterator[Task], total: int) -> Iterator[list[list[Answer]]]:
    done = 0
    for question, table, rows in tasks:
        with progress.portion(_STAGE, done, len(rows), total):
            found = answers(question, table, rows)
        done += len(rows)
        yield [found]


def _answers(task: Task) -> list[Answer]:
    """One tuple, as joblib would scatter arrays to a Dask worker, and they would die with it."""
    return answers(*task)


def _in_parallel(tasks: Iterator[Task], n_jobs: int, scheduler: str | None) -> Iterator[list[list[Answer]]]:
    from multiprocessing import resource_tracker

    import joblib

    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0. Give 1 or more, or -1 for every core.")
    with ExitStack() as stack:
        if scheduler is None:
            config = joblib.parallel_config("loky", n_jobs=n_jobs, inner_max_num_threads=1)
        else:
            config = joblib.parallel_config("dask", n_jobs=-1, client=stack.enter_context(_client(scheduler)))
        with config, _held_back("SIGHUP"):  # for the processes that clean up after the workers
            run, workers = stack.enter_context(joblib.Parallel(batch_size=1)), joblib.effective_n_jobs(None)
            if sys.platform != "win32":
                resource_tracker.ensure_running()  # later, starting it would let SIGINT through again
        if scheduler is None:
            with _held_back("SIGINT"):  # the first task starts the workers
                run([joblib.delayed(int)()])
        # In waves, so that answers do not pile up faster than they are written.
        while wave := list(islice(tasks, 4 * max(workers, 1))):
            yield run(joblib.delayed(_answers)(task) for task in wave)


@contextmanager
def _held_back(signal_name: str) -> Iterator[None]:
    """A terminal signals every process. Those started here never hear it, so this one can end them in order."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.Signals[signal_name]])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _client(scheduler: str) -> AbstractContextManager[object]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Install Counterflow with its `dask` extra.") from error
    try:
        return Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs."
        ) from error
