"""Fitting and matching make thousands of small matrix products, which are slower when threads share them."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def single_threaded() -> Iterator[None]:
    with threadpool_limits(1, user_api="blas"):
        yield
