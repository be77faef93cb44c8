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
    content = glimpse(source, limits)
    if content is None:
        return False
    headers = [c.header for c in as_table(content, limits).columns if names.folded(c.header) not in ("", "id")]
    scores = [header for header in headers if names.says(header, names.SCORE)]
    others = [header for header in headers if header not in scores]
    return bool(scores) and len(others) == 1 and names.says(others[0], names.LABEL)


def _weigh(scores: Scores) -> float:
    """About how many bytes the scores need, with room for results. Series beyond the first ten get less room."""
    first_rows = sum(len(series.score) for series in scores.series[:10])
    other_rows = sum(len(series.score) for series in scores.series[10:])
    return 100 * first_rows + 20 * other_rows


SCORES = Kind(
    key="scores",
    holds="scores and labels",
    shares="the labels, scores and any weights",
    page="",
    command="ap",
    recognises=_recognises,
    files=ScoreFiles,
    summarise=summarise,
    pack=pack_scores,
    unpack=unpack_scores,
    weigh=_weigh,
    notes=lambda scores: scores.notes,
)
