"""Sharing the server between visitors: who may read a file now, whose page is drawn, and whose resampling runs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from metrics.core.cancellation import with_checkpoints
from metrics.core.errors import InputError, ServerBusy
from metrics.core.limits import Limits
from metrics.core.text import counted

_LANES = {"upload": threading.BoundedSemaphore(2), "link": threading.BoundedSemaphore(2)}
"""Reading takes several times a file's size for a moment, so few are read at once. Links have their own lane."""
_PAGES_AT_ONCE = 2
_PAGE_TURN = 1.0
"""The turn, in seconds, must outlast a usual page on a slow host, or a crowd ends up all drawing at once."""


class _Late(Exception):
    """No reader catches this, as some do an ``InputError``."""


@contextmanager
def reading(name: str, lane: str | None) -> Iterator[None]:
    """Wait for a place in a lane, and read inside. The wait and the work each have a deadline.

    Light work needs no lane.
    """
    seconds = Limits.of_app().reading_seconds
    if lane and not _LANES[lane].acquire(timeout=seconds):
        raise ServerBusy(f"The server is too busy to read {name}. Try again in a few minutes.")
    deadline = time.monotonic() + seconds

    def check() -> None:
        if time.monotonic() > deadline:
            raise _Late

    try:
        with with_checkpoints(check):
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


class _Pages:
    """The pages that are being drawn. In a crowd they take turns, since all at once would make every one the last."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue = Queue()
        self._started: dict[object, float] = {}

    def _has_room(self) -> bool:
        """A slow page loses its place, and goes on beside the others."""
        return sum(time.monotonic() - start < _PAGE_TURN for start in self._started.values()) < _PAGES_AT_ONCE

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Wait for room, in the order of arrival, and hold a place while the page is drawn."""
        page = object()
        self._queue.join(page)
        with self._changed:
            while not self._changed.wait_for(self._has_room, _PAGE_TURN / 4):
                pass
            self._started[page] = time.monotonic()
        self._queue.leave(page)
        try:
            yield
        finally:
            with self._changed:
                del self._started[page]
                self._changed.notify_all()

    def give_way(self) -> None:
        """For background work. It waits a second at most, so that a busy server still gives intervals."""
        with self._changed:
            self._changed.wait_for(self._has_room, 1)


pages = _Pages()
