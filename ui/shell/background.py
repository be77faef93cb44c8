"""Resampling that does not hold up the page: it draws at once, and again when the result is in."""

import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

import streamlit as st

from metrics.core.memo import remembered

T = TypeVar("T")
Subject = TypeVar("Subject")
How = TypeVar("How", bound=Hashable)
_QUICK, _SLOW = ThreadPoolExecutor(1), ThreadPoolExecutor(1)  # so that small data never waits behind large
_QUICK_ROWS = 20_000


@remembered()
def _job(data: object, work: Callable[..., T], options: Hashable, pool: ThreadPoolExecutor) -> Future[T | None]:
    """It is dropped if its data has gone by its turn."""
    reference = weakref.ref(data)
    return pool.submit(lambda: None if (alive := reference()) is None else work(alive, options))


def when_ready(work: Callable[[Subject, How], T], data: Subject, options: How, rows: int) -> T | None:
    """``work(data, options)``, or None while it runs."""
    future = _job(data, work, options, _QUICK if rows <= _QUICK_ROWS else _SLOW)
    if wait([future], 0.05).done:
        return future.result()
    with st.container(key="waiting"):
        _rerun_when_done(future)
    return None


@st.fragment(run_every=0.5)
def _rerun_when_done(future: Future[T]) -> None:
    if future.done():
        st.rerun()
