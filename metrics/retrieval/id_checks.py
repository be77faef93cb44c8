"""Are a run's ids written as its judgments write them? If not, nothing that it finds counts."""

import polars as pl

from ..core.doubts import Doubt
from ..core.notes import Fix, Note, Option, with_ids
from ..core.text import quoted

_SAMPLE = 20_000
_SEPARATORS = ("_chunk_", "-chunk-", "#", "::", ":", "|", "@", "/", "_", "-", ".", " ")
_IF_CHUNKS = "If it retrieves chunks, add a chunk map: a table with the columns chunk and document."
_AS_WRITTEN = "Take the ids as they are written"


def documents_of(chunks: pl.Series, separator: str) -> pl.Series:
    """The document of each chunk: its id up to the last separator. An id without any is a whole document's."""
    return chunks.str.extract(rf"(?s)^(.+){pl.escape_regex(separator)}").fill_null(chunks)


def _doubt_on_chunks(run: str, qrels: str, unjudged: pl.Series, known: pl.Series, judged_count: int) -> Doubt | None:
    """A doubt if many of the run's unjudged ids are chunks of ``known`` documents.

    ``run`` and ``qrels`` are the files' names, and ``judged_count`` is how many of the run's ids are judged.
    """
    unjudged = unjudged.filter(unjudged.str.contains_any(list(_SEPARATORS)))
    if unjudged.is_empty():
        return None
    for separator in _SEPARATORS:
        chunks = unjudged.filter(unjudged.str.contains(separator, literal=True))
        if chunks.is_empty():
            continue
        chunks = chunks.filter(documents_of(chunks, separator).is_in(known.implode()))
        if len(chunks) > judged_count / 10:
            fact = f"{run} has the ids of chunks, but {qrels} judges whole documents"
            fix = Fix("Count each document once, at its best chunk", Option.CHUNK_SEPARATOR, separator)
            return with_ids(Doubt(f"{fact}, as with {quoted(chunks[0])}.", fix, plain=_AS_WRITTEN), f"{fact}.")
    return None


def _loosely(ids: pl.Series) -> pl.Series:
    """The ids without what saving them may have changed: letter case, padding, zeros in front, and a final '.0'."""
    ids = ids.str.strip_chars().str.to_lowercase()
    if ids.str.starts_with("0").any():  # looking first is many times quicker than a pattern that finds nothing
        ids = ids.str.replace(r"^0+(\d)", "$1")
    if ids.str.ends_with(".0").any():
        ids = ids.str.replace(r"^(\d+)\.0$", "$1")
    return ids


def notes_on_spelling(what: str, unjudged: pl.Series, known: pl.Series, judged_count: int) -> list[Note]:
    """A doubt if many of the ids that are not judged are judged under another spelling, and a note if a few are.

    ``known`` has the judged ids that the run lacks. One that has both spellings means two things by them.
    """
    if unjudged.is_empty():
        return []
    loose = _loosely(known)
    alike = unjudged.filter(_loosely(unjudged).is_in(loose.implode()))
    if alike.is_empty():
        return []
    judged = known.filter(loose == _loosely(alike.head(1))[0])[0]
    fact = f"{what} {quoted(judged)} is not {quoted(alike[0])}, since ids are text. If it is, write both alike."
    if len(alike) > judged_count / 10:
        note: Note = Doubt(fact, plain=_AS_WRITTEN)
    else:
        note = Note(fact)
    return [with_ids(note, "The run and its judgments spell some ids differently.")]


def _patterns(ids: pl.Series) -> set[str]:
    """The ids' patterns: 'doc_12' and 'doc_345' have 'doc_9'. Where the letters vary too, each word is an 'a'."""
    patterns = ids.str.replace_all(r"\d+", "9").unique()
    if len(patterns) <= 3:
        return set(patterns)
    return set(ids.str.replace_all(r"[^\W_]+", "a").unique())


def _punctuation(ids: pl.Series) -> set[str]:
    """The ids' patterns, with each run of words as one 'a'."""
    return set(ids.str.replace_all(r"[^\W_]+( [^\W_]+)*", "a"))


def _look_unalike(found: pl.Series, known: pl.Series) -> bool:
    """Whether there are enough ids to tell, and the two sides have no pattern in common."""
    if len(found) < 5 or len(known) < 5:
        return False
    ours = _patterns(found)
    theirs = _patterns(known)
    is_numbered = all("9" in pattern for pattern in ours | theirs)
    if is_numbered:
        return ours.isdisjoint(theirs)
    return _punctuation(found).isdisjoint(_punctuation(known))


def _sample(ranked: pl.DataFrame, judgments: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Retrieved documents and judged ones. Of a long run, only the first results and their queries' judgments."""
    first = ranked.head(_SAMPLE)
    if len(first) < len(ranked):
        judgments = judgments.filter(pl.col("query").is_in(first["query"].unique().implode()))
    return first["doc"].unique(maintain_order=True), judgments["doc"]


def unlike_ids(run: str, qrels: str, ranked: pl.DataFrame, judgments: pl.DataFrame) -> list[Note]:
    """Doubts and notes on the documents' ids. A weak run may find nothing that is judged, but its ids look the same.

    ``run`` and ``qrels`` are the files' names. Both tables have the columns query and doc.
    """
    found, judged = _sample(ranked, judgments)
    if found.is_empty() or judged.is_empty():
        return []
    is_retrieved = judged.is_in(found.implode())
    unjudged = found.filter(~found.is_in(judged.filter(is_retrieved).implode()))
    judged_count = len(found) - len(unjudged)
    doubt = _doubt_on_chunks(run, qrels, unjudged=unjudged, known=judged, judged_count=judged_count)
    if doubt:
        return [doubt]
    unretrieved = judged.filter(~is_retrieved)
    notes = notes_on_spelling("Document", unjudged=unjudged, known=unretrieved, judged_count=judged_count)
    if notes or judged_count or judgments["doc"].is_in(ranked["doc"].implode()).any():
        return notes
    known = judged.unique(maintain_order=True)
    fact = (
        f"No retrieved document is judged. {run} has ids like {quoted(found[0])}, and "
        f"{qrels} like {quoted(known[0])}: check that they are written alike."
    )
    if _look_unalike(found, known.head(_SAMPLE)):
        note: Note = Doubt(f"{fact} {_IF_CHUNKS}", plain=_AS_WRITTEN)
    else:
        note = Note(fact, Fix("If it retrieves chunks, give a table of each chunk's document", Option.CHUNK_MAP))
    return [with_ids(note, "No retrieved document is judged.")]
