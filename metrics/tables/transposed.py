"""A table that was saved with a row for each column, as ``numpy.savetxt(file, (labels, scores))`` does."""

from collections.abc import Sequence

from ..core.labels import known_positive, label_key
from .header import counts_up, is_value, known_names

MOST_ROWS = 7
MOST_LINES = 12
NOTE = "{} has a row of labels beside rows of scores, so its rows were read as columns."
_LOOK = 200


def as_columns(rows: Sequence[Sequence[str]]) -> list[Sequence[str]] | None:
    """The rows that hold data, if they are the table's columns; and else None."""
    if len(rows) > MOST_LINES:
        return None
    width = max((place + 1 for row in rows for place, cell in enumerate(row) if cell), default=0)
    rows = [row[:width] for row in rows if 2 * sum(map(bool, row[:_LOOK])) > min(width, _LOOK)]  # without any titles
    if len(rows) > 2 and counts_up([label_key(cell) for cell in rows[0][:_LOOK] if cell]):  # pandas' column numbers
        rows = rows[1:]
    if not 2 <= len(rows) <= MOST_ROWS or len({len(row) for row in rows}) > 1 or len(rows[0]) < max(5, len(rows) + 2):
        return None
    keys = [[label_key(cell) for cell in row[1:_LOOK]] for row in rows]
    has_labels = any(len(set(row)) > 1 and known_positive(row) for row in keys)
    has_scores = any(
        all(map(is_value, row)) and 2 * sum("." in key or "," in key for key in row) > len(row) for row in keys
    )
    firsts = [label_key(row[0]) for row in rows]
    is_named = all(known_names([name]) for name in firsts)
    if not is_named:
        starts_with_classes = len(rows[0]) < 12 and all(map(str.isdigit, firsts))
        if starts_with_classes or not all(map(is_value, firsts)):
            return None  # as where each row is a class and its probabilities
    if has_scores and (has_labels or is_named):
        return list(rows)
    return None
