"""Results that are kept on the value that they describe."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

T = TypeVar("T")
Owner = TypeVar("Owner")
P = ParamSpec("P")
_lock = threading.RLock()


def memoize(keep: int = 6) -> Callable[[Callable[Concatenate[Owner, P], T]], Callable[Concatenate[Owner, P], T]]:
    """Keep a function's last few results on its first argument, keyed by all the others but ``progress``.

    A result can therefore never be served for other data or to another visitor, and it is freed with
    its data. An error is not kept.
    """

    def decorate(make: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
        @wraps(make)
        def memoized(owner: Owner, /, *args: P.args, **named: P.kwargs) -> T:
            key = args, tuple(pair for pair in named.items() if pair[0] != "progress")
            with _lock:
                results = vars(owner).setdefault("_memoized", {}).setdefault(make, {})
                if key in results:
                    results[key] = results.pop(key)  # to the end, so that the least recently used is first
                    return results[key]
            result = make(owner, *args, **named)
            with _lock:
                results[key] = result
                while len(results) > keep:
                    del results[next(iter(results))]
            return result

        return memoized

    return decorate


def forget(owner: object) -> None:
    """Drop every result that is kept on this value."""
    with _lock:
        vars(owner).pop("_memoized", None)
