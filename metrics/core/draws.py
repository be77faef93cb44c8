"""Drawing rows or units with replacement, and tallying each draw in the cells that AP depends on.

tests/core/test_bootstrap.py checks the draws against plain resampling of rows, and against their exact distribution.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from .arrays import Array, previous, run_ends
from .series import Series

IN_CACHE = 1 << 14
_LOOKED_UP = 32
"""The most rows in a cell whose count comes from a table."""
Cells = tuple[Array, int]
"""Each row's cell, and how many cells there are."""


def cells_of(series: Series, ties: str) -> Cells:
    """Put each row in a cell of rows that AP cannot tell apart, and count the cells.

    Each rise of recall has three: the negatives since the last rise, the negatives tied with it, and
    its positives. Then come the negatives after the last rise, and the positives that were missed.
    """
    order = series.ranked(ties)
    positive = series.positive[order]
    if ties == "group":
        ends = run_ends(series.score[order])
    else:
        ends = np.arange(len(order))
    # Each run of tied rows is one threshold.
    found = positive.cumsum()[ends]
    is_rise = found > previous(found)
    sizes = ends + 1 - previous(ends + 1)
    count = int(is_rise.sum())
    # Rise r has the cells 3r, 3r + 1 and 3r + 2. Being at the rise adds one to 3r, and being positive another.
    rises_before = previous(is_rise.cumsum())
    cells = np.full(len(series.score), 3 * count)
    cells[order] = np.repeat(3 * rises_before + is_rise, sizes) + positive
    return cells, 3 * count + 2


def drawn_tallies(first: Series, cells: list[Cells], seed: int) -> Iterator[list[Array]]:
    """Yields resamples without end. Each gives, for each model, how much of the draw falls in each cell."""
    rng = np.random.default_rng(seed)
    cell, count = cells[0]
    if first.unit:
        return _unit_tallies(first, cells, rng)
    missed = round(first.positives - first.found)
    rows = first.rows + missed
    if len(cells) == 1 and (first.counted or first.weight is None):  # drawing the cells' counts is then the same
        sizes = np.bincount(cell, first.weight, count).astype(float)
        sizes[-1] = missed
        if first.counted or rows > 8 * count:
            return _few_cells(sizes, rows, rng)
        if rows > IN_CACHE:
            return _many_cells(sizes.astype(np.int64), rng)
    return _row_tallies(first, cells, missed=missed, rng=rng)


def _few_cells(sizes: Array, rows: int, rng: np.random.Generator) -> Iterator[list[Array]]:
    """One model's tallies, each as one multinomial draw over the cells."""
    used = np.flatnonzero(sizes)
    while True:
        tally = np.zeros(len(sizes), np.int64)
        tally[used] = rng.multinomial(rows, sizes[used] / rows)
        yield [tally]


def _poisson_table(mean: float) -> Array:
    """The count that each of 65,536 equally likely numbers stands for."""
    chances = np.cumprod(np.append(np.exp(-mean), mean / np.arange(1, 128)))  # P(n) = P(n - 1) * mean / n
    edges = np.rint(chances.cumsum() * 2**16).astype(int)
    return np.repeat(np.arange(128, dtype=np.uint8), np.diff(edges, prepend=0))


def _many_cells(sizes: Array, rng: np.random.Generator) -> Iterator[list[Array]]:
    """One model's tallies, with the distribution of ``_few_cells``, but quicker where most cells are small.

    Independent Poisson counts are multinomial, given their total. So draw slightly too few, and then the rest.
    Small cells look their counts up, which is ten times as quick, and rounds each chance to a 65,536th.
    """
    rows = int(sizes.sum())
    cell_of_row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    rate = 1 - 3 / np.sqrt(rows)  # three standard deviations too few
    large = np.flatnonzero(sizes > _LOOKED_UP)
    table = np.concatenate([_poisson_table(rate * size) for size in range(_LOOKED_UP + 1)])
    small = np.flatnonzero((sizes > 0) & (sizes <= _LOOKED_UP))
    small = small[np.argsort(sizes[small], kind="stable")]  # so that one table at a time is in cache
    table_starts = sizes[small] << 16  # each size has 2**16 entries
    means = rate * sizes[large]
    while True:
        numbers = _random_uint16(len(small), rng)
        tally = np.zeros(len(sizes), np.int64)
        tally[small] = table.take(table_starts + numbers).astype(np.int64)
        tally[large] = rng.poisson(means)
        rest = rows - int(tally.sum())
        if rest >= 0:  # a draw of too many is thrown away
            np.add.at(tally, cell_of_row[rng.integers(rows, size=rest)], 1)
            yield [tally]


def _random_uint16(count: int, rng: np.random.Generator) -> Array:
    """Uniform numbers below 2**16, cut four at a time from the generator's raw 64 bits."""
    return rng.bit_generator.random_raw(count // 4 + 1).view(np.uint16)[:count]


def _row_tallies(first: Series, cells: list[Cells], missed: int, rng: np.random.Generator) -> Iterator[list[Array]]:
    """Every model's tallies, from drawing the rows themselves, among which are ``missed`` positives with no score."""
    rows = first.rows + missed
    order = np.argsort(cells[0][0], kind="stable")  # neighbouring rows then fall in neighbouring cells
    cells = [(cell[order], size) for cell, size in cells]
    weight = None if first.weight is None else first.weight[order]
    dtype = np.int64 if weight is None else float
    while True:
        lost = rng.binomial(rows, missed / rows) if missed else 0
        tallies = [np.zeros(size, dtype) for _, size in cells]
        for stretch, times in _draw(first.rows, rows - lost, rng):
            amounts = times if weight is None else times * weight[stretch]
            for tally, (cell, _) in zip(tallies, cells, strict=True):
                np.add.at(tally, cell[stretch], amounts)
        for tally in tallies:
            tally[-1] = lost
        yield tallies


def _unit_tallies(first: Series, cells: list[Cells], rng: np.random.Generator) -> Iterator[list[Array]]:
    """Every model's tallies, where a unit that is drawn brings all its rows."""
    assert first.units is not None
    count = int(first.units.max()) + 1
    while True:
        times = np.concatenate([times for _, times in _draw(count, count, rng)])[first.units]
        amounts = times if first.weight is None else times * first.weight
        yield [np.bincount(cell, amounts, size).astype(amounts.dtype) for cell, size in cells]


def _draw(rows: int, count: int, rng: np.random.Generator) -> Iterator[tuple[slice, Array]]:
    """How often each row comes up in ``count`` draws, for one stretch of rows at a time so as to stay in cache."""
    edges = [*range(0, rows, IN_CACHE), rows]
    if rows > IN_CACHE:
        shares: Iterable[int] = rng.multinomial(count, np.diff(edges) / rows)
    else:
        shares = [count] * (len(edges) - 1)  # one stretch, or none without rows
    for (start, stop), share in zip(pairwise(edges), shares, strict=True):
        if stop - start == IN_CACHE:  # a power of two, so raw bits will do, and are five times quicker
            drawn = _random_uint16(share, rng) & (IN_CACHE - 1)
        else:
            drawn = rng.integers(stop - start, size=share)
        yield slice(start, stop), np.bincount(drawn, minlength=stop - start)
