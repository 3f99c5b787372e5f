"""Fitting makes thousands of small matrix products. Shared among threads they are slower, by far on a busy machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def single_threaded() -> Iterator[None]:
    with threadpool_limits(1, user_api="blas"):
        yield
