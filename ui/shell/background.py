"""Resampling that does not hold up the page: it draws at once, and again when the result is in."""

import time
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from typing import TypeVar

import streamlit as st

from ui.shell.jobs import Job
from ui.shell.visit import Visit, current

T = TypeVar("T")
Subject = TypeVar("Subject")
How = TypeVar("How", bound=Hashable)


def when_ready(work: Callable[[Subject, How], T], data: Subject, how: How) -> T | None:
    """``work(data, how)``, or None while it runs. A visitor has one job at a time."""
    visit = current()
    job = visit.job
    if job is None or job.key != (work, weakref.ref(data), how) or job.future.cancelled():
        if job:
            job.drop()
        job = Job(work, data, how)
        visit.job = job
    job.asked = time.monotonic()
    if wait([job.future], 0.05).done:
        return job.future.result()
    visit.waiting = True
    return None


def watch(visit: Visit) -> None:
    """Rerun the page when its job is done, or drop a job that the page no longer waits for.

    This ends each run, always in the same place: a fragment may rerun after the page around it has changed.
    """
    if visit.waiting:
        with st.container(key="waiting"):
            _rerun_when_done()
    elif visit.job:
        visit.job.drop()


@st.fragment(run_every=0.5)
def _rerun_when_done() -> None:
    job = current().job
    if job is None or job.future.done():
        st.rerun()
    job.asked = time.monotonic()
