"""Files of retrieval results, read as Rankings: label lists, embeddings, or runs with their judgments."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Self

from ...core.doubts import about
from ...core.errors import Fix, InputError, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import Limits
from ...kind import MAIN, Admit, Files
from ...tables import names
from ...tables.forms import Content, as_table, read_content
from ...tables.json_files import Document
from ...tables.layouts import Layout, first_fit
from ...tables.members import members_of, of_folder
from ...tables.source import Source, streamed, unpack
from ...tables.table import Table, unique_names
from ..hits import Rankings, RetrievalData
from ..ids import holds_sets
from ..lists import as_list, label_lists
from ..options import RunOptions
from ..privacy import numbered
from ..runs import Run
from ..settling import with_options
from .content import TextSource, with_result_content
from .layouts import is_bare_ranking, judged_runs, pair_columns, pair_table
from .lists import holds_lists, lists_of_json, lists_of_table, split_items
from .pairs import Likeness, as_pairs, by_system, run_of
from .rows import retrieved_and_relevant
from .vectors import VectorFiles, may_be_vectors, names_vectors, read_embeddings


class RetrievalRole(StrEnum):
    TYPED = "typed"
    QRELS = "qrels"
    VECTORS = "vectors"
    LABELS = "labels"
    CAMERAS = "cameras"
    GALLERY = "gallery"
    GALLERY_LABELS = "gallery_labels"
    GALLERY_CAMERAS = "gallery_cameras"
    BASELINE = "other_vectors"
    BASELINE_GALLERY = "other_gallery"
    QUERIES = "query_texts"
    CORPUS = "document_texts"
    PICTURES = "pictures"


CONTENT_ROLES = (RetrievalRole.QUERIES, RetrievalRole.CORPUS, RetrievalRole.PICTURES)


@dataclass(frozen=True, eq=False)
class RetrievalFiles(Files[RetrievalData]):
    distance: str = "dot"
    """Any vector has a dot product, so the app reads with that, and applies the visitor's choice afterwards."""
    on_disk: Mapping[str, Path] = field(default_factory=dict)
    """By role: texts and pictures that may be too large for memory."""
    options: RunOptions = field(default_factory=RunOptions)
    numbers_texts: bool = True
    """Whether ids that are texts are numbered at once, as in the app, where any page may be shared."""

    def options_of(self, file: str) -> RunOptions:
        return replace(self.options, **self.answers.get(file, {}))

    def answered(self, file: str, choice: Fix) -> Self:
        if not file:
            return replace(self, options=replace(self.options, **self.options.changes_for(choice)))
        return self.with_options(file, **self.options_of(file).changes_for(choice))

    def _with_own_answers(self, run: Rankings) -> Rankings:
        """With its doubts addressed to its own file, which the name of one of several systems begins with."""
        owners = (one.name for one in self.all if run.name == one.name or run.name.startswith(f"{one.name}: "))
        file = next(owners, self.all[0].name)
        settled = with_options(run, self.options_of(file))
        settled.notes = tuple(about(file, note) for note in settled.notes)
        return settled

    def role(self, source: Source, data: RetrievalData | None) -> str:
        if source not in self.of(MAIN):
            role = next(role for role, sources in self.sources.items() if source in sources)
            return "judgments" if role == RetrievalRole.QRELS else role.replace("_", " ")
        if data is None or not isinstance(first := data.runs[0], Run):
            return "label lists" if data else ""
        if source.name == first.judged_by and len(self.of(MAIN)) > 1:
            return "judgments"
        is_judged = self.of(RetrievalRole.QRELS) or first.judged_by in {
            one.name for one in self.of(MAIN) if one is not source
        }
        return "run" if is_judged else "run and judgments"

    def read(self, limits: Limits, admit: Admit | None = None) -> RetrievalData:
        def texts(role: RetrievalRole) -> list[TextSource]:
            files = [TextSource(one.name, partial(_in_memory, one, limits)) for one in self.of(role)]
            return [TextSource(path.name, partial(streamed, path))] if (path := self.on_disk.get(role)) else files

        runs, folder = list(map(self._with_own_answers, self._runs(limits))), self.on_disk.get(RetrievalRole.PICTURES)
        if folder and not folder.is_dir():
            raise InputError(f"{folder} is not a folder of pictures. Check the path.")
        pictures = (
            of_folder(folder)
            if folder
            else [m for one in self.of(RetrievalRole.PICTURES) for m in members_of(one, limits)]
        )
        named = [_renamed(run, name) for run, name in zip(runs, unique_names(run.name for run in runs), strict=True)]
        search = with_result_content(
            named, texts(RetrievalRole.QUERIES), texts(RetrievalRole.CORPUS), pictures, limits, self.encoding
        )
        return numbered(search) if self.numbers_texts else search

    def _runs(self, limits: Limits) -> Sequence[Rankings]:
        first = {role: sources[0] for role, sources in self.sources.items() if sources}
        if RetrievalRole.TYPED in first:
            return [typed_lists(first[RetrievalRole.TYPED].data.decode(), limits)]
        if MAIN in first:
            return read_rankings(self.of(MAIN), first.get(RetrievalRole.QRELS), limits, self.encoding, self.options_of)
        needs_gallery = first.keys() & {
            RetrievalRole.GALLERY_LABELS,
            RetrievalRole.GALLERY_CAMERAS,
            RetrievalRole.BASELINE_GALLERY,
        }
        if RetrievalRole.VECTORS not in first or (needs_gallery and RetrievalRole.GALLERY not in first):
            lacking = (
                "run"
                if RetrievalRole.QRELS in first
                else "vectors"
                if first.keys() - set(CONTENT_ROLES)
                else "run, or the vectors"
            )
            raise InputError(f"Loaded {listing(source.name for source in self.all)}. Now add the {lacking}.")
        if RetrievalRole.BASELINE in first and (RetrievalRole.GALLERY in first) != (
            RetrievalRole.BASELINE_GALLERY in first
        ):
            fact = f"{first[RetrievalRole.BASELINE].name} is from another model, so it cannot search the same gallery."
            raise InputError(fact, Fix("Give that model's gallery too", Option.BASELINE_GALLERY))

        def embeddings(vectors: Source, gallery: Source | None) -> Rankings:
            own = VectorFiles(vectors, first.get(RetrievalRole.LABELS), first.get(RetrievalRole.CAMERAS))
            other = (
                VectorFiles(gallery, first.get(RetrievalRole.GALLERY_LABELS), first.get(RetrievalRole.GALLERY_CAMERAS))
                if gallery
                else None
            )
            return read_embeddings(own, other, self.distance, limits, self.encoding)

        models = (
            (RetrievalRole.VECTORS, RetrievalRole.GALLERY),
            (RetrievalRole.BASELINE, RetrievalRole.BASELINE_GALLERY),
        )
        return [embeddings(first[vectors], first.get(gallery)) for vectors, gallery in models if vectors in first]


def _in_memory(source: Source, limits: Limits) -> io.BytesIO:
    return io.BytesIO(unpack(source, limits))


def _renamed(run: Rankings, name: str) -> Rankings:
    renamed = copy(run)
    renamed.name = name
    return renamed


def read_rankings(
    files: Sequence[Source],
    qrels: Source | None,
    limits: Limits,
    encoding: str | None = None,
    options_of: Callable[[str], RunOptions] = lambda file: RunOptions(),
) -> tuple[Rankings, ...]:
    """One Rankings for each run. Among several files, the judgments are recognised by their content."""
    if qrels is None and len(files) == 1:
        return _read_alone(files[0], limits, encoding, options_of(files[0].name))
    try:
        return _read_together(files, qrels, limits, encoding, options_of)
    except InputError:
        with suppress(InputError):  # each may need no judgments
            if qrels is None:
                return tuple(
                    run for file in files for run in _read_alone(file, limits, encoding, options_of(file.name))
                )
        raise


def _read_together(
    files: Sequence[Source],
    qrels: Source | None,
    limits: Limits,
    encoding: str | None,
    options_of: Callable[[str], RunOptions],
) -> tuple[Run, ...]:
    *runs, judgments = (
        pair_table(read_content(one, limits, encoding=encoding), limits) for one in (*files, qrels) if one
    )
    if qrels is None:
        found = list(map(pair_columns, (*runs, judgments)))
        likeliest, runner_up = sorted(found, key=lambda columns: columns.likeness)[:2]
        if likeliest.likeness >= Likeness.RUN:
            fact = f"{listing(source.name for source in files)} all look like runs, which need their judgments."
            raise InputError(fact, Fix("Add that file", Option.QRELS))
        if likeliest.likeness == runner_up.likeness or likeliest.likeness > Likeness.UNCLEAR:
            raise InputError(
                f"It is not clear which of {listing(source.name for source in files)} holds the judgments.",
                Fix("Give that file separately", Option.QRELS),
            )
        judgments, runs = likeliest, [columns for columns in found if columns is not likeliest]
    return tuple(judged_runs(runs, judgments, options_of))


def _label_lists(table: Table) -> Rankings | None:
    return (
        lists_of_table(table) if holds_lists(table) and not (is_bare_ranking(table) or names_vectors(table)) else None
    )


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


def _read_alone(source: Source, limits: Limits, encoding: str | None, options: RunOptions) -> tuple[Rankings, ...]:
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, Document) and (lists := lists_of_json(content)) is not None:
        return (lists,)
    try:
        return _judged_alone(content, limits, options)
    except InputError:
        if may_be_vectors(content, limits):
            raise InputError(
                f"{source.name} holds vectors, not rankings. Read it with ap-explorer embeddings."
            ) from None
        raise


def _judged_alone(content: Content, limits: Limits, options: RunOptions) -> tuple[Rankings, ...]:
    rows = _as_rows(content)
    table = pair_table(content, limits) if rows is None else as_table(rows, limits)
    if isinstance(table, Table) and (rankings := first_fit(LAYOUTS, table)):
        return (rankings,)
    columns = replace(pair_columns(table), options=options)
    if columns.grade is None or not (columns.score or columns.rank):
        if columns.likeness < Likeness.UNCLEAR and not is_bare_ranking(columns.table):
            raise InputError(f"{content.name} looks like judgments, which need a run. Add that file.")
        raise InputError(
            f"{content.name} looks like a run, which needs its judgments.", Fix("Add that file", Option.QRELS)
        )
    parts = by_system(columns)
    qrels = as_pairs(columns, "qrels") if columns.doc else None  # what one system found is relevant for all
    return tuple(run_of(part, qrels or as_pairs(part, "qrels")) for part in parts)


def typed_lists(text: str, limits: Limits) -> Rankings:
    """Lines such as ``cat: cat, dog, cat``, or ``cat (12): ...`` where 12 items are relevant; or JSON."""
    name = "The typed lists"
    if text.lstrip().startswith("{"):
        return _read_alone(Source(name, text.encode()), limits, None, RunOptions())[0]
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
