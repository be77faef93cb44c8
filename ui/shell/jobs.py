"""Work in the background. Visitors' jobs take turns, and one that nobody waits for is dropped."""

import threading
import time
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import Any

from metrics.core import host
from metrics.core.cancellation import with_checkpoints
from metrics.core.errors import InputError
from ui.shell.scheduler import Queue, pages

_TURN = 0.05
"""Seconds of work before the next job's turn. The first needs no turn, so small data never waits behind large."""
_PATIENCE = 90
"""Seconds without being asked after, by which the visitor has left. A hidden tab asks about once a minute."""
_LONG = 1
"""Seconds of work that suggest large data, whose scratch memory is worth giving back."""
_queue = Queue()


class Job:
    """``work(data, how)``, on a thread of its own. Its result arrives in ``future``."""

    def __init__(self, work: Callable[..., object], data: object, how: Hashable) -> None:
        self.key = work, weakref.ref(data), how
        self.future: Future[Any] = Future()
        self.asked = time.monotonic()
        """When a page last asked for the result."""
        self._since = self.asked
        threading.Thread(target=self._run, args=(partial(work, data, how),), daemon=True).start()

    def drop(self) -> None:
        self.future.cancel()

    def _checkpoint(self) -> None:
        """Between the work's steps: stop if nobody waits for it, and let others go when its turn is over."""
        if time.monotonic() - self.asked > _PATIENCE:
            self.drop()
        if self.future.cancelled():
            raise CancelledError
        if time.monotonic() - self._since > _TURN:
            _queue.join(self)
            pages.give_way()
            self._since = time.monotonic()

    def _run(self, work: Callable[[], object]) -> None:
        started = time.monotonic()
        with suppress(InvalidStateError):  # it was dropped
            try:
                pages.give_way()
                self._since = time.monotonic()
                with with_checkpoints(self._checkpoint):
                    self.future.set_result(work())
            except InputError as error:
                self.future.set_exception(InputError(error.note))  # without the frames, which hold the data
            except Exception as error:
                self.future.set_exception(error)
            finally:
                _queue.leave(self)
        if time.monotonic() - started > _LONG:
            host.release_memory()
