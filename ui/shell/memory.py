"""One budget for all visitors' data. A claim lasts as long as the value that it is for."""

import gc
from threading import BoundedSemaphore, Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

from metrics.core.errors import Busy
from metrics.core.limits import MB, Limits
from metrics.kind import Named

T = TypeVar("T", bound=Named)
READING = BoundedSemaphore(2)
"""Reading takes several times a file's size for a moment, so few files are read at once."""
_claims: WeakKeyDictionary[Named, float] = WeakKeyDictionary()
_lock = Lock()


def claim(value: T, estimate: float) -> T:
    """``estimate`` is in bytes."""
    budget, size = Limits.of_app().memory_mb, estimate / MB
    Limits.of_app().check("memory_mb", size, value.name)
    with _lock:
        _claims.pop(value, None)
        if size > 1 and sum(_claims.values()) + size > budget:  # small data is never turned away
            gc.collect()
            if sum(_claims.values()) + size > budget:
                raise Busy(
                    f"There is no room for {value.name}: this server is at its limit of {budget:,} MB of loaded data. "
                    "Try again in a few minutes, or use the ap-explorer command."
                )
        _claims[value] = size
    return value
