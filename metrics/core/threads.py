"""Sharing long NumPy work between two cores."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from .cancellation import checkpoint

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
_WORKERS = 2


def in_threads(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
    """Yield each task's outcome in order. Only a few are under way at once, so that memory stays small."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        under_way: deque[Future[Outcome]] = deque()
        for task in tasks:
            checkpoint()
            under_way.append(pool.submit(work, task))
            if len(under_way) > _WORKERS:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()


_blas_setting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep each matrix product on its caller's thread, since BLAS's own threads would fight with ours for the cores.

    The setting is for the whole process. So only the first of several callers changes it, and puts it back.
    """
    if not _blas_setting.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, user_api="blas"):
            yield
    finally:
        _blas_setting.release()
