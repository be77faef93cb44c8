"""Where each query's relevant items come among a whole gallery, without ranking the other items.

The slow twin is a stable argsort of the exact costs, in ``test_close_and_equal_costs_rank_as_an_exact_sort_does`` of
tests/retrieval/test_embeddings.py.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .costs import LARGEST_ROUNDED, Costs

_LEFT_OUT = LARGEST_ROUNDED + 32
"""An even key beyond all others."""
_CLOSE = 3
"""Keys that differ by more than this are surely in the order of their exact costs."""
_MOST_CLOSE = 200
"""With more close neighbours than this, a query is quicker to rank by its exact costs."""
_KEYS_AT_ONCE = 1 << 19


class HitOrder(NamedTuple):
    """Some queries' rankings, as far as the measures need them."""

    is_hit: Array
    """(queries, gallery): whether the item at each rank is relevant."""
    first_item: Array
    """(queries,): the gallery row of the first result, or -1 if every item is left out."""


def hit_order(costs: Costs, rows: Array, *, is_relevant: Array, left_out: Array) -> HitOrder:
    """Rank the gallery for the queries ``rows``. Equal costs keep the gallery's order.

    ``is_relevant`` has the shape (queries, gallery), and ``left_out`` has positions in that array, flattened.
    Those positions are set to False in it.

    An item's key is its rounded cost, with its relevance as the lowest bit. Bare 32-bit keys sort several times more
    quickly than an argsort of floats, and carry that bit along. Only a hit and a miss with close keys can be the wrong
    way round, and those few are put in order by their exact costs.
    """
    keys = costs.rounded(rows)
    keys.put(left_out, _LEFT_OUT)
    is_relevant.put(left_out, False)
    order = HitOrder(is_hit=np.empty(keys.shape, bool), first_item=np.empty(len(rows), np.intp))
    tied = []
    step = max(1, _KEYS_AT_ONCE // keys.shape[1])
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        keys[part] &= ~1
        keys[part] |= is_relevant[part]
        ordered = np.sort(keys[part], axis=1)
        order.is_hit[part] = ordered.astype(np.uint8) & 1
        order.first_item[part] = np.where(ordered[:, 0] < _LEFT_OUT, keys[part].argmin(axis=1), -1)

        is_close = np.diff(ordered, axis=1).view(np.uint32) <= _CLOSE  # a difference may not fit a signed integer
        is_in_doubt = order.is_hit[part, 1:] != order.is_hit[part, :-1]
        is_in_doubt[:, :1] = ordered[:, :1] < _LEFT_OUT  # which item comes first matters too
        is_in_doubt &= is_close
        for offset in np.flatnonzero(is_in_doubt.any(axis=1)).tolist():
            row = start + offset
            if np.count_nonzero(is_close[offset]) > _MOST_CLOSE:
                tied.append(row)
                continue
            for first, last in _close_runs(is_close[offset], is_in_doubt[offset]):
                items = np.flatnonzero((keys[row] >= ordered[offset, first]) & (keys[row] <= ordered[offset, last]))
                items = items[np.argsort(costs.exact_of(rows[row], items), kind="stable")]
                order.is_hit[row, first : last + 1] = is_relevant[row, items]
                if first == 0:
                    order.first_item[row] = items[0]

    if tied:
        for row, exact in zip(tied, costs.exact(rows[tied]), strict=True):
            exact[keys[row] == _LEFT_OUT] = np.inf
            order.is_hit[row] = False
            order.is_hit[row, _hit_positions(exact, is_relevant[row])] = True
            order.first_item[row] = exact.argmin()
    return order


def _close_runs(is_close: Array, is_in_doubt: Array) -> set[tuple[int, int]]:
    """Return the first and last position of each run of close keys that holds a doubt.

    Both arrays have an entry for each key and the next.
    """
    runs = set()
    for position in np.flatnonzero(is_in_doubt).tolist():
        first = position
        while first > 0 and is_close[first - 1]:
            first -= 1
        last = position + 1
        while last < len(is_close) and is_close[last]:
            last += 1
        runs.add((first, last))
    return runs


def _hit_positions(costs: Array, is_relevant: Array) -> Array:
    """Return the positions, from 0, that a stable sort of one query's exact costs gives the relevant items.

    Sorting bare values is quicker than an argsort, and is enough except where they are tied.
    """
    own = np.sort(costs[is_relevant])
    everything = np.sort(costs)
    before = np.searchsorted(everything, own)
    is_tied = (everything.take(before + 1, mode="clip") == own) & (before + 1 < len(costs))
    if is_tied.any():  # the gallery's order decides
        sharing = np.flatnonzero(np.isin(costs, np.unique(own[is_tied])))
        sharing = sharing[np.argsort(costs[sharing], kind="stable")]
        place_among_equals = np.arange(len(sharing)) - np.searchsorted(costs[sharing], costs[sharing])
        before[is_tied] += place_among_equals[is_relevant[sharing]]
    return before
