"""Long loops pause now and then, so that whoever started them can set a deadline, share the processor or stop them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PACE: ContextVar[Callable[[], object] | None] = ContextVar("pace", default=None)


def checkpoint() -> None:
    if pace := _PACE.get():
        pace()


@contextmanager
def with_checkpoints(pace: Callable[[], object]) -> Iterator[None]:
    """Call this at each checkpoint that this thread passes. It may wait, or raise."""
    token = _PACE.set(pace)
    try:
        yield
    finally:
        _PACE.reset(token)
