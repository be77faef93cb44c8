"""Are a run's ids written as its judgments write them? If not, nothing that it finds counts."""

import polars as pl

from ..core.doubts import Doubt
from ..core.errors import Fix, Note, Option, quoted, with_ids

_SAMPLE = 20_000
_SEPARATORS = ("_chunk_", "-chunk-", "#", "::", ":", "|", "@", "/", "_", "-", ".", " ")
_AS_WRITTEN = "Take the ids as they are written"


def documents_of(chunks: pl.Series, separator: str) -> pl.Series:
    """Each id up to its last separator. One without any is a whole document's."""
    return chunks.str.extract(rf"(?s)^(.+){pl.escape_regex(separator)}").fill_null(chunks)


def _chunks(run: str, qrels: str, strange: pl.Series, known: pl.Series, familiar: int) -> Doubt | None:
    """``strange`` has the run's ids that are never judged, and ``familiar`` is how many others it has."""
    for separator in _SEPARATORS:
        chunks = strange.filter(strange.str.contains(separator, literal=True))
        if chunks.is_empty():
            continue
        chunks = chunks.filter(documents_of(chunks, separator).is_in(known.implode()))
        if len(chunks) > familiar / 10:
            fact = f"{run} has the ids of chunks, but {qrels} judges whole documents"
            fix = Fix("Count each document once, at its best chunk", Option.CHUNK_SEPARATOR, separator)
            return with_ids(Doubt(f"{fact}, as with {quoted(chunks[0])}.", fix, plain=_AS_WRITTEN), f"{fact}.")
    return None


def _loosely(ids: pl.Series) -> pl.Series:
    """Without what saving them may have changed: letter case, padding, zeros in front, and a final '.0'."""
    return ids.str.strip_chars().str.to_lowercase().str.replace(r"^0+(\d)", "$1").str.replace(r"^(\d+)\.0$", "$1")


def respelled(what: str, strange: pl.Series, known: pl.Series, familiar: int) -> list[Note]:
    """A doubt if many of the ids that are not judged are judged under another spelling, and a note if a few are.

    ``known`` has the judged ids that the run lacks. One that has both spellings means two things by them.
    """
    if strange.is_empty():
        return []
    loose = _loosely(known)
    alike = strange.filter(_loosely(strange).is_in(loose.implode()))
    if alike.is_empty():
        return []
    judged = known.filter(loose == _loosely(alike.head(1))[0])[0]
    fact = f"{what} {quoted(judged)} is not {quoted(alike[0])}, since ids are text. If it is, write both alike."
    note = Doubt(fact, plain=_AS_WRITTEN) if len(alike) > familiar / 10 else Note(fact)
    return [with_ids(note, "The run and its judgments spell some ids differently.")]


def _patterns(ids: pl.Series) -> set[str]:
    """'doc_12' and 'doc_345' have the pattern 'doc_9'. Where the letters vary too, each word is an 'a'."""
    patterns = ids.str.replace_all(r"\d+", "9").unique()
    return set(patterns if len(patterns) <= 3 else ids.str.replace_all(r"[^\W_]+", "a").unique())


def _look_unalike(found: pl.Series, known: pl.Series) -> bool:
    if len(found) < 5 or len(known) < 5:
        return False
    ours, theirs = _patterns(found), _patterns(known)
    is_numbered = all("9" in pattern for pattern in ours | theirs)
    if is_numbered:
        return not ours & theirs
    ours, theirs = (set(ids.str.replace_all(r"[^\W_]+( [^\W_]+)*", "a")) for ids in (found, known))
    return not ours & theirs


def unlike_ids(run: str, qrels: str, retrieved: pl.Series, judged: pl.Series) -> list[Note]:
    """Doubts and notes on the documents' ids. A weak run may find nothing that is judged, but its ids look the same."""
    if retrieved.is_empty() or judged.is_empty():
        return []
    found, known = retrieved.head(_SAMPLE).unique(maintain_order=True), judged.unique(maintain_order=True)
    strange = found.filter(~found.is_in(known.implode()))
    familiar = len(found) - len(strange)
    if doubt := _chunks(run, qrels, strange, known, familiar):
        return [doubt]
    notes = respelled("Document", strange, known.filter(~known.is_in(found.implode())), familiar)
    if notes or familiar or known.is_in(retrieved.implode()).any():
        return notes
    fact = (
        f"No retrieved document is judged. {run} has ids like {quoted(found[0])}, and "
        f"{qrels} like {quoted(known[0])}: check that they are written alike."
    )
    note = Doubt(fact, plain=_AS_WRITTEN) if _look_unalike(found, known.head(_SAMPLE)) else Note(fact)
    return [with_ids(note, "No retrieved document is judged.")]
