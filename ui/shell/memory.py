"""One budget for all visitors' data. A claim lasts as long as the value that it is for."""

import threading
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

from metrics.core import host
from metrics.core.errors import Busy
from metrics.core.limits import MB, Limits
from metrics.kind import Named
from ui.shell import keeping

T = TypeVar("T", bound=Named)
_claims: WeakKeyDictionary[Named, float] = WeakKeyDictionary()
_lock = Lock()
_claimed = 0.0
"""MB that are claimed, or were freed since the last tidying."""
_WORTH_TIDYING = 50


def claim(value: T, estimate: float) -> T:
    """``estimate`` is in bytes."""
    global _claimed
    budget, size = Limits.of_app().memory_mb, estimate / MB
    Limits.of_app().check("memory_mb", size, value.name)
    with _lock:
        _claims.pop(value, None)
        if size > 1 and sum(_claims.values()) + size > budget:  # small data is never turned away
            host.give_back()
            while sum(_claims.values()) + size > budget and keeping.forget_oldest():
                host.give_back()
            if sum(_claims.values()) + size > budget:
                raise Busy(
                    f"There is no room for {value.name}: this server is at its limit of {budget:,} MB of loaded data. "
                    "Try again in a few minutes, or use the ap-explorer command."
                )
        _claims[value], _claimed = size, _claimed + size
    return value


def tidy() -> None:
    """After data was replaced or removed. It waits for the run to end, since that still holds the old data."""
    global _claimed
    if _claimed > _WORTH_TIDYING:
        _claimed = sum(_claims.values())
        timer = threading.Timer(0.5, host.give_back)
        timer.daemon = True
        timer.start()
