"""Files of retrieval results, read as Rankings: label lists, embeddings, or runs with their judgments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ...core.errors import Cure, InputError, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import Limits
from ...kind import MAIN, Admit, Files
from ...tables.forms import read_content
from ...tables.json_files import Document
from ...tables.source import Source
from ...tables.table import Table, unique_names
from ..hits import Rankings, Search
from ..lists import label_lists
from ..runs import judged_run
from .layouts import is_bare_ranking, pair_columns, pair_table
from .lists import holds_lists, lists_of_json, lists_of_table, split_items
from .pairs import Likeness, as_pairs, run_with_judgments
from .vectors import read_embeddings


class Role(StrEnum):
    TYPED = "typed"
    QRELS = "qrels"
    VECTORS = "vectors"
    LABELS = "labels"
    GALLERY = "gallery"
    GALLERY_LABELS = "gallery_labels"


@dataclass(frozen=True, eq=False)
class SearchFiles(Files[Search]):
    distance: str = "dot"
    """Any vector has a dot product, so the app reads with that, and applies the visitor's choice afterwards."""

    def read(self, limits: Limits, admit: Admit | None = None) -> Search:
        first = {role: sources[0] for role, sources in self.sources.items() if sources}
        if Role.TYPED in first:
            return Search((typed_lists(first[Role.TYPED].data.decode(), limits),))
        if MAIN in first:
            return Search(read_rankings(self.of(MAIN), first.get(Role.QRELS), limits, self.encoding))
        if Role.VECTORS not in first or (Role.GALLERY_LABELS in first and Role.GALLERY not in first):
            lacking = "run" if Role.QRELS in first else "vectors"
            raise InputError(f"Loaded {listing(source.name for source in self.all)}. Now add the {lacking}.")
        own = first[Role.VECTORS], first.get(Role.LABELS)
        gallery = (first[Role.GALLERY], first.get(Role.GALLERY_LABELS)) if Role.GALLERY in first else None
        return Search((read_embeddings(own, gallery, self.distance, limits, self.encoding),))


def read_rankings(
    files: Sequence[Source], qrels: Source | None, limits: Limits, encoding: str | None = None
) -> tuple[Rankings, ...]:
    """One Rankings for each run. Among several files, the judgments are recognised by their content."""
    if qrels is None and len(files) == 1:
        return (_read_alone(files[0], limits, encoding),)
    contents = (read_content(source, limits, encoding=encoding) for source in (*files, qrels) if source)
    found = [pair_columns(pair_table(content, limits)) for content in contents]
    judgments = found[-1]
    if qrels is None:
        judgments, runner_up = sorted(found, key=lambda columns: columns.likeness)[:2]
        if judgments.likeness == runner_up.likeness or judgments.likeness > Likeness.UNCLEAR:
            raise InputError(
                f"It is not clear which of {listing(source.name for source in files)} holds the judgments.",
                Cure("Give that file separately", Option.QRELS),
            )
    runs = [run_with_judgments(columns, judgments) for columns in found if columns is not judgments]
    return tuple(
        replace(run, name=name) for run, name in zip(runs, unique_names(run.name for run in runs), strict=True)
    )


def _read_alone(source: Source, limits: Limits, encoding: str | None = None) -> Rankings:
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, Document) and (lists := lists_of_json(content)) is not None:
        return lists
    table = pair_table(content, limits)
    if isinstance(table, Table) and holds_lists(table) and not is_bare_ranking(table):
        return lists_of_table(table)
    columns = pair_columns(table)
    if columns.grade is None or not (columns.score or columns.rank):
        if columns.likeness < Likeness.UNCLEAR and not is_bare_ranking(columns.table):
            raise InputError(f"{source.name} looks like judgments, which need a run. Add that file.")
        raise InputError(
            f"{source.name} looks like a run, which needs its judgments.", Cure("Add that file", Option.QRELS)
        )
    return judged_run(as_pairs(columns, "run"), as_pairs(columns, "qrels"))


def typed_lists(text: str, limits: Limits) -> Rankings:
    """Lines such as ``cat: cat, dog, cat``, or ``cat (12): ...`` where 12 items are relevant; or JSON."""
    name = "The typed lists"
    if text.lstrip().startswith("{"):
        return _read_alone(Source(name, text.encode()), limits)
    labels, rows, counts = [], [], []
    for number, line in enumerate(text.splitlines(), 1):
        label, colon, items = line.partition(":")
        if line.strip() and not (colon and label.strip()):
            raise InputError(
                f"{name}, line {number}: {quoted(line)} needs the query's class and a colon, as in 'cat: cat, dog'."
            )
        if colon:
            count = re.search(r"\((\d{1,12})\)$", label.strip())
            labels.append(label.strip()[: count.start() if count else None].strip())
            counts += [int(count[1])] if count else []
            rows.append(split_items(items))
    return label_lists(rows, labels, counts or None, name, label_key)
