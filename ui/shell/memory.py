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
_settled = 0.0
"""MB that were held at the last tidying."""
_unsettled = 0.0
"""MB that were claimed since."""
_tidying: threading.Timer | None = None
_WORTH_TIDYING = 50


def claim(value: T, estimate: float) -> T:
    """Count a value of about ``estimate`` bytes against the budget, and return it. Old visits make room, if needed."""
    global _unsettled
    budget = Limits.of_app().memory_mb
    size = estimate / MB
    Limits.of_app().check("memory_mb", size, value.name)
    with _lock:
        _claims.pop(value, None)
        if size > 1 and sum(_claims.values()) + size > budget:  # small data is never turned away
            host.release_memory()
            while sum(_claims.values()) + size > budget and keeping.forget_oldest():
                host.release_memory()
            if sum(_claims.values()) + size > budget:
                raise ServerBusy(
                    f"There is no room for {value.name}: this server is at its limit of {budget:,} MB of loaded data. "
                    "Try again in a few minutes, or use the ap-explorer command."
                )
        _claims[value] = size
        _unsettled += size
    return value


def tidy(replaced: bool) -> None:
    """Give freed memory back to the system, if enough is at stake, after a visitor's data has changed.

    It waits for the run to end, since that still holds any old data.
    """
    global _settled, _unsettled, _tidying
    with _lock:
        at_stake = _unsettled
        if replaced:
            at_stake += _settled
        if at_stake > _WORTH_TIDYING and not (_tidying and _tidying.is_alive()):
            _settled = sum(_claims.values())
            _unsettled = 0
            _tidying = threading.Timer(0.1, host.release_memory)
            _tidying.daemon = True
            _tidying.start()
