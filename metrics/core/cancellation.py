"""Long loops pause now and then, so that whoever started them can set a deadline, share the processor or stop them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ON_CHECKPOINT: ContextVar[Callable[[], object] | None] = ContextVar("on_checkpoint", default=None)


def checkpoint() -> None:
    """Calls the function that ``with_checkpoints`` has set for this thread, if any."""
    callback = _ON_CHECKPOINT.get()
    if callback:
        callback()


@contextmanager
def with_checkpoints(pace: Callable[[], object]) -> Iterator[None]:
    """Calls ``pace`` at each checkpoint that this thread passes. It may wait, or raise."""
    token = _ON_CHECKPOINT.set(pace)
    try:
        yield
    finally:
        _ON_CHECKPOINT.reset(token)
