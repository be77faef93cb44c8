"""One budget for all visitors' data. A claim lasts as long as the value that it is for."""

import threading
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

from metrics.core import host
from metrics.core.errors import ServerBusy
from metrics.core.limits import MB, Limits
from metrics.kind import Named
from ui.shell import keeping

T = TypeVar("T", bound=Named)
_claims: WeakKeyDictionary[Named, float] = WeakKeyDictionary()
_lock = Lock()
_settled = _unsettled = 0.0
"""MB that were held at the last tidying, and that were claimed since."""
_tidying: threading.Timer | None = None
_WORTH_TIDYING = 50


def claim(value: T, estimate: float) -> T:
    """``estimate`` is in bytes."""
    global _unsettled
    budget, size = Limits.of_app().memory_mb, estimate / MB
    Limits.of_app().check("memory_mb", size, value.name)
    with _lock:
        _claims.pop(value, None)
        if size > 1 and sum(_claims.values()) + size > budget:  # small data is never turned away
            host.give_back()
            while sum(_claims.values()) + size > budget and keeping.forget_oldest():
                host.give_back()
            if sum(_claims.values()) + size > budget:
                raise ServerBusy(
                    f"There is no room for {value.name}: this server is at its limit of {budget:,} MB of loaded data. "
                    "Try again in a few minutes, or use the ap-explorer command."
                )
        _claims[value], _unsettled = size, _unsettled + size
    return value


def tidy(replaced: bool) -> None:
    """After a visitor's data has changed. It waits for the run to end, since that still holds any old data."""
    global _settled, _unsettled, _tidying
    with _lock:
        at_stake = _unsettled + (_settled if replaced else 0)
        if at_stake > _WORTH_TIDYING and not (_tidying and _tidying.is_alive()):
            _settled, _unsettled, _tidying = sum(_claims.values()), 0, threading.Timer(0.1, host.give_back)
            _tidying.daemon = True
            _tidying.start()
