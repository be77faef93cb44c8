"""Files of retrieval results, read as Rankings: label lists, embeddings, or runs with their judgments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from ...core.errors import Cure, InputError, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import Limits
from ...kind import MAIN, Admit, Files
from ...tables import names
from ...tables.forms import Content, as_table, read_content
from ...tables.json_files import Document
from ...tables.layouts import Layout, first_fit
from ...tables.source import Source
from ...tables.table import Table, unique_names
from ..hits import Rankings, Search
from ..ids import holds_sets
from ..lists import as_list, label_lists
from ..runs import Run, judged_run
from .layouts import is_bare_ranking, judged_runs, pair_columns, pair_table
from .lists import holds_lists, lists_of_json, lists_of_table, split_items
from .pairs import Likeness, as_pairs, by_system
from .rows import retrieved_and_relevant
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

    def role(self, source: Source, data: Search | None) -> str:
        if source not in self.of(MAIN):
            role = next(role for role, sources in self.sources.items() if source in sources)
            return "judgments" if role == Role.QRELS else role.replace("_", " ")
        if data is None or not isinstance(first := data.runs[0], Run):
            return "label lists" if data else ""
        return "run and judgments" if len(self.all) == 1 else "judgments" if source.name == first.judged_by else "run"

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
        return _read_alone(files[0], limits, encoding)
    *runs, judgments = (
        pair_table(read_content(one, limits, encoding=encoding), limits) for one in (*files, qrels) if one
    )
    if qrels is None:
        found = list(map(pair_columns, (*runs, judgments)))
        likeliest, runner_up = sorted(found, key=lambda columns: columns.likeness)[:2]
        if likeliest.likeness == runner_up.likeness or likeliest.likeness > Likeness.UNCLEAR:
            raise InputError(
                f"It is not clear which of {listing(source.name for source in files)} holds the judgments.",
                Cure("Give that file separately", Option.QRELS),
            )
        judgments, runs = likeliest, [columns for columns in found if columns is not likeliest]
    judged = judged_runs(runs, judgments)
    return tuple(
        replace(run, name=name) for run, name in zip(judged, unique_names(run.name for run in judged), strict=True)
    )


def _label_lists(table: Table) -> Rankings | None:
    return lists_of_table(table) if holds_lists(table) and not is_bare_ranking(table) else None


LAYOUTS: tuple[Layout[Table, Rankings], ...] = (
    Layout("retrieved and relevant ids", retrieved_and_relevant),
    Layout("label lists", _label_lists),
)
"""Of a file that needs no judgments."""


def _as_rows(content: Content) -> Content | None:
    """A JSON object that holds columns, records or just one record, rather than each query's documents."""
    if not isinstance(content, Document) or not isinstance(value := content.value, dict) or not value:
        return None
    retrieved = [
        inner for key, inner in value.items() if names.says(key, names.vocabulary("retrieved recommended predicted"))
    ]
    if retrieved:
        return (
            content
            if isinstance(retrieved[0], dict) or holds_sets(as_list(retrieved[0], content.name))
            else replace(content, value=[value])
        )
    first = next(iter(value.values()))
    first = first[0] if isinstance(first, list) and first else first
    return content if isinstance(first, dict) and any(isinstance(inner, list) for inner in first.values()) else None


def _read_alone(source: Source, limits: Limits, encoding: str | None = None) -> tuple[Rankings, ...]:
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, Document) and (lists := lists_of_json(content)) is not None:
        return (lists,)
    rows = _as_rows(content)
    table = pair_table(content, limits) if rows is None else as_table(rows, limits)
    if isinstance(table, Table) and (rankings := first_fit(LAYOUTS, table)):
        return (rankings,)
    columns = pair_columns(table)
    if columns.grade is None or not (columns.score or columns.rank):
        if columns.likeness < Likeness.UNCLEAR and not is_bare_ranking(columns.table):
            raise InputError(f"{source.name} looks like judgments, which need a run. Add that file.")
        raise InputError(
            f"{source.name} looks like a run, which needs its judgments.", Cure("Add that file", Option.QRELS)
        )
    parts = by_system(columns)
    qrels = as_pairs(columns, "qrels") if columns.doc else None  # what one system found is relevant for all
    return tuple(judged_run(as_pairs(part, "run"), qrels or as_pairs(part, "qrels")) for part in parts)


def typed_lists(text: str, limits: Limits) -> Rankings:
    """Lines such as ``cat: cat, dog, cat``, or ``cat (12): ...`` where 12 items are relevant; or JSON."""
    name = "The typed lists"
    if text.lstrip().startswith("{"):
        return _read_alone(Source(name, text.encode()), limits)[0]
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
