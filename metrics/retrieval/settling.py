"""Applying a user's options to rankings that have been read."""

from copy import copy
from dataclasses import replace

import polars as pl

from .hits import Rankings
from .id_checks import unlike_ids
from .ids import REPEAT, is_on_repeats
from .lists import UNCOUNTED, LabelLists
from .options import RunOptions
from .runs import Run

_AS_IF_COUNTED = (
    "The number of relevant items is not given, so it is taken as the hits in each list. "
    "Recall and mAP are then optimistic, since items that were never retrieved do not count."
)


def _by_document(run: Run, options: RunOptions) -> Run:
    """Lists of ids, with each document once. They have no scores, so a document's first place is its best."""
    ranked = run.ranked.with_columns(doc=options.documents_of(run.ranked["doc"].str.replace(REPEAT, "")))
    ranked = ranked.filter(pl.struct("query", "doc").is_first_distinct())
    earlier = unlike_ids(run.name, run.name, ranked=run.ranked, judgments=run.qrels)
    notes = [note for note in run.notes if note not in earlier and not is_on_repeats(note)]
    notes.append(f"In {run.name}, each document counts once, at its best {'chunk' if options.has_chunks else 'rank'}.")
    notes += unlike_ids(run.name, run.name, ranked=ranked, judgments=run.qrels)
    return replace(run, ranked=ranked, notes=tuple(notes))


def with_options(rankings: Rankings, options: RunOptions) -> Rankings:
    """A copy of the rankings, with whatever the options say that their reader has not already done."""
    if isinstance(rankings, LabelLists) and not rankings.is_counted and options.as_is.everything:
        notes = tuple(_AS_IF_COUNTED if note == UNCOUNTED else note for note in rankings.notes)
        rankings = replace(rankings, is_counted=True, notes=notes)
    if isinstance(rankings, Run) and not rankings.judged_by and (options.has_chunks or options.drop_repeats):
        rankings = _by_document(rankings, options)
    settled = copy(rankings)
    settled.notes = options.as_is.waive(settled.notes)
    return settled
