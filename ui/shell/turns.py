"""Sharing the server between visitors: who may read a file now, and whose resampling runs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from metrics.core.errors import Busy, InputError, counted
from metrics.core.limits import Limits
from metrics.core.pace import paced

_LANES = {"upload": threading.BoundedSemaphore(2), "link": threading.BoundedSemaphore(2)}
"""Reading takes several times a file's size for a moment, so few are read at once. Links have their own lane."""


class _Late(Exception):
    """No reader catches this, as some do an ``InputError``."""


@contextmanager
def reading(name: str, lane: str | None) -> Iterator[None]:
    """Both the wait and the work have a deadline. Light work needs no lane."""
    seconds = Limits.of_app().reading_seconds
    if lane and not _LANES[lane].acquire(timeout=seconds):
        raise Busy(f"The server is too busy to read {name}. Try again in a few minutes.")
    deadline = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > deadline:
            raise _Late

    try:
        with paced(check):
            yield
    except _Late:
        raise InputError(
            f"Reading {name} took longer than this server's limit of {counted(seconds, 'second')}. "
            "Save it as CSV or Parquet with only the columns that matter, or use the ap-explorer command."
        ) from None
    finally:
        if lane:
            _LANES[lane].release()


class Queue:
    """A lock that is granted in the order in which it was asked for."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[object] = []

    def join(self, who: object) -> None:
        """Go to the back, and wait to reach the front."""
        with self._changed:
            self.leave(who)
            self._waiting.append(who)
            self._changed.wait_for(lambda: self._waiting[0] is who)

    def leave(self, who: object) -> None:
        with self._changed:
            self._waiting = [other for other in self._waiting if other is not who]
            self._changed.notify_all()
