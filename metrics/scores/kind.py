"""The declaration of scores."""

from ..core.limits import Limits
from ..kind import Kind
from ..tables import names
from ..tables.forms import as_table, glimpse
from ..tables.source import Source
from .data import Scores
from .packing import pack_scores, unpack_scores
from .read.files import ScoreFiles
from .summary.models import summarise


def _recognises(source: Source, limits: Limits) -> bool:
    """A label and scores by name, and nothing else but an id."""
    if (content := glimpse(source, limits)) is None:
        return False
    headers = [c.header for c in as_table(content, limits).columns if names.folded(c.header) not in ("", "id")]
    scores = [header for header in headers if names.says(header, names.SCORE)]
    others = [header for header in headers if header not in scores]
    return bool(scores) and len(others) == 1 and names.says(others[0], names.LABEL)


def _weigh(scores: Scores) -> float:
    return sum(len(series.score) * (100 if place < 10 else 20) for place, series in enumerate(scores.series))


SCORES = Kind(
    "scores",
    "scores and labels",
    "the labels, scores and any weights",
    "",
    "ap",
    _recognises,
    ScoreFiles,
    summarise,
    pack_scores,
    unpack_scores,
    _weigh,
    notes=lambda scores: scores.notes,
)
