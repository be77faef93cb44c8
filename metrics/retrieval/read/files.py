"""Files of retrieval results, read as Rankings: label lists, embeddings, or runs with their judgments."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import polars as pl

from ...core.doubts import for_file
from ...core.errors import InputError
from ...core.labels import label_key
from ...core.limits import Limits
from ...core.notes import Fix, Option
from ...core.text import listing, quoted
from ...kind import MAIN, Admit, Files
from ...tables import names
from ...tables.forms import Content, as_table, read_content, read_table
from ...tables.json_files import JsonDocument
from ...tables.layouts import Layout, first_fit
from ...tables.members import Member, members_of, of_folder
from ...tables.source import Source, streamed, unpack
from ...tables.table import Table, unique_names
from ..hits import Rankings, RetrievalData
from ..ids import holds_sets
from ..judging import judged_runs_of, with_more_judgments
from ..lists import as_list, label_lists
from ..options import ChunkMap, RunOptions
from ..privacy import numbered
from ..runs import Run
from ..settling import with_options
from .content import TextSource, with_result_content
from .extras import chunk_map_of, filled_in, more_judgments, query_columns_of
from .layouts import is_bare_ranking, judged_runs, pair_columns, pair_table
from .lists import holds_lists, lists_of_json, lists_of_table, split_items
from .pairs import RunLikeness, as_pairs, by_system, run_of
from .rows import retrieved_and_relevant
from .texts import has_no_texts, table_with_ids
from .vectors import VectorFiles, may_be_vectors, names_vectors, read_embeddings


class RetrievalRole(StrEnum):
    """What a file is for, other than the main role of holding rankings."""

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
    IMAGES = "images"
    CHUNK_MAP = "chunk_map"
    MORE_QRELS = "more_judgments"


CONTENT_ROLES = (RetrievalRole.QUERIES, RetrievalRole.CORPUS, RetrievalRole.IMAGES, RetrievalRole.MORE_QRELS)
"""Those of files that add to a collection, and stay while it does."""
_GALLERY_ROLES = (RetrievalRole.GALLERY_LABELS, RetrievalRole.GALLERY_CAMERAS, RetrievalRole.BASELINE_GALLERY)
"""Files that mean nothing without a gallery."""


@dataclass(frozen=True, eq=False)
class RetrievalFiles(Files[RetrievalData]):
    """The files of a search by role, with the choices on how to read them."""

    distance: str = "dot"
    """Any vector has a dot product, so the app reads with that, and applies the visitor's choice afterwards."""
    on_disk: Mapping[str, Path] = field(default_factory=dict)
    """By role: texts and images that may be too large for memory."""
    options: RunOptions = field(default_factory=RunOptions)
    numbers_texts: bool = True
    """Whether ids that are texts are numbered at once, as in the app, where any page may be shared."""

    reads_query_columns: bool = True
    """Whether the queries' other columns are wanted. Those of a file on disk are then read whole."""

    @cached_property
    def _chunk_map(self) -> ChunkMap | None:
        maps = self.of(RetrievalRole.CHUNK_MAP)
        return chunk_map_of(read_table(maps[-1], Limits.of_command(), None, self.encoding)) if maps else None

    def options_of(self, file: str) -> RunOptions:
        """The general options, overridden by the user's answers about this file."""
        return replace(self.options, chunk_map=self._chunk_map, **self.answers.get(file, {}))

    def answered(self, file: str, choice: Fix) -> Self:
        if not file:
            return replace(self, options=replace(self.options, **self.options.changes_for(choice)))
        return self.with_options(file, **self.options_of(file).changes_for(choice))

    def _with_own_answers(self, run: Rankings) -> Rankings:
        """The run with its file's options applied, and its doubts addressed to that file.

        The name of one of several systems begins with the name of its file.
        """
        owners = (one.name for one in self.all if run.name == one.name or run.name.startswith(f"{one.name}: "))
        file = next(owners, self.all[0].name)
        settled = with_options(run, self.options_of(file))
        settled.notes = tuple(for_file(file, note) for note in settled.notes)
        return settled

    def role(self, source: Source, data: RetrievalData | None) -> str:
        if source not in self.of(MAIN):
            role = next(role for role, sources in self.sources.items() if source in sources)
            if role == RetrievalRole.QRELS:
                return "judgments"
            return role.replace("_", " ")
        if data is None:
            return ""
        run = data.runs[0]
        if not isinstance(run, Run):
            return "label lists"
        if source.name == run.judged_by and len(self.of(MAIN)) > 1:
            return "judgments"
        other_names = {other.name for other in self.of(MAIN) if other is not source}
        if self.of(RetrievalRole.QRELS) or run.judged_by in other_names:
            return "run"
        return "run and judgments"

    def read(self, limits: Limits, admit: Admit | None = None) -> RetrievalData:
        runs: Sequence[Rankings] = [self._with_own_answers(run) for run in self._runs(limits)]
        for source in self.of(RetrievalRole.MORE_QRELS):
            more = more_judgments(source, limits, self.encoding)
            runs = [with_more_judgments(run, source.name, more) for run in judged_runs_of(RetrievalData(tuple(runs)))]
        images = self._images(limits)
        run_names = unique_names(run.name for run in runs)
        query_tables = self._query_tables(limits)
        without_texts = {table.name for table in query_tables if has_no_texts(table)}
        data = with_result_content(
            [_renamed(run, name) for run, name in zip(runs, run_names, strict=True)],
            queries=[one for one in self._text_sources(RetrievalRole.QUERIES, limits) if one.name not in without_texts],
            corpus=self._text_sources(RetrievalRole.CORPUS, limits),
            images=images,
            limits=limits,
            encoding=self.encoding,
        )
        with_columns = (columns for columns in map(query_columns_of, query_tables) if columns.width)
        data = replace(data, query_columns=next(with_columns, pl.DataFrame()))
        return numbered(data) if self.numbers_texts else data

    def _query_tables(self, limits: Limits) -> list[Table]:
        """The queries' files, if their columns are wanted. One that is no table, as bare lines are not, is left out."""
        path = self.on_disk.get(RetrievalRole.QUERIES)
        tables = []
        if self.reads_query_columns:
            for source in [Source.of_path(path)] if path else self.of(RetrievalRole.QUERIES):
                with suppress(InputError):
                    content = read_content(source, limits, encoding=self.encoding)
                    tables.append(table_with_ids(content, limits))
        return tables

    def _text_sources(self, role: RetrievalRole, limits: Limits) -> list[TextSource]:
        path = self.on_disk.get(role)
        if path:
            return [TextSource(path.name, partial(streamed, path))]
        return [TextSource(source.name, partial(_in_memory, source, limits)) for source in self.of(role)]

    def _images(self, limits: Limits) -> Iterable[Member]:
        folder = self.on_disk.get(RetrievalRole.IMAGES)
        if not folder:
            return [member for source in self.of(RetrievalRole.IMAGES) for member in members_of(source, limits)]
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder of images. Check the path.")
        return of_folder(folder)

    def _runs(self, limits: Limits) -> Sequence[Rankings]:
        """The rankings in typed lists, or else in the main files, or else those of each model's vectors."""
        by_role = {role: sources[0] for role, sources in self.sources.items() if sources}
        if RetrievalRole.TYPED in by_role:
            return [typed_lists(by_role[RetrievalRole.TYPED].data.decode(), limits)]
        if MAIN in by_role:
            qrels = by_role.get(RetrievalRole.QRELS)
            return read_rankings(self.of(MAIN), qrels, limits, encoding=self.encoding, options_of=self.options_of)
        self._check_vector_roles(by_role)

        def embeddings(vectors: Source, gallery: Source | None) -> Rankings:
            query_files = VectorFiles(vectors, by_role.get(RetrievalRole.LABELS), by_role.get(RetrievalRole.CAMERAS))
            gallery_files = None
            if gallery:
                labels = by_role.get(RetrievalRole.GALLERY_LABELS)
                gallery_files = VectorFiles(gallery, labels, by_role.get(RetrievalRole.GALLERY_CAMERAS))
            return read_embeddings(
                query_files, gallery_files, distance=self.distance, limits=limits, encoding=self.encoding
            )

        runs = [embeddings(by_role[RetrievalRole.VECTORS], by_role.get(RetrievalRole.GALLERY))]
        if RetrievalRole.BASELINE in by_role:
            runs.append(embeddings(by_role[RetrievalRole.BASELINE], by_role.get(RetrievalRole.BASELINE_GALLERY)))
        return runs

    def _check_vector_roles(self, by_role: Mapping[str, Source]) -> None:
        """Raises an error that says which file to add, unless these are enough to search vectors."""
        has_gallery = RetrievalRole.GALLERY in by_role
        needs_gallery = any(role in by_role for role in _GALLERY_ROLES)
        if RetrievalRole.VECTORS not in by_role or (needs_gallery and not has_gallery):
            if RetrievalRole.QRELS in by_role:
                lacking = "run"
            elif by_role.keys() - set(CONTENT_ROLES):
                lacking = "vectors"
            else:
                lacking = "run, or the vectors"
            raise InputError(f"Loaded {listing(source.name for source in self.all)}. Now add the {lacking}.")
        baseline = by_role.get(RetrievalRole.BASELINE)
        if baseline is not None and has_gallery != (RetrievalRole.BASELINE_GALLERY in by_role):
            fact = f"{baseline.name} is from another model, so it cannot search the same gallery."
            raise InputError(fact, Fix("Give that model's gallery too", Option.BASELINE_GALLERY))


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
        return _read_together(files, qrels, limits, encoding=encoding, options_of=options_of)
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
    """The runs among the files, judged by ``qrels`` or else by the file that looks most like judgments."""
    sources = list(files)
    if qrels is not None:
        sources.append(qrels)
    *runs, judgments = [pair_table(read_content(source, limits, encoding=encoding), limits) for source in sources]
    if isinstance(judgments, Table):
        judgments = filled_in(judgments)
    if qrels is None:
        found = list(map(pair_columns, (*runs, judgments)))
        likeliest, runner_up = sorted(found, key=lambda columns: columns.likeness)[:2]
        if likeliest.likeness >= RunLikeness.RUN:
            fact = f"{listing(source.name for source in files)} all look like runs, which need their judgments."
            raise InputError(fact, Fix("Add that file", Option.QRELS))
        if likeliest.likeness == runner_up.likeness or likeliest.likeness > RunLikeness.UNCLEAR:
            raise InputError(
                f"It is not clear which of {listing(source.name for source in files)} holds the judgments.",
                Fix("Give that file separately", Option.QRELS),
            )
        judgments = likeliest
        runs = [columns for columns in found if columns is not likeliest]
    return tuple(judged_runs(runs, judgments, options_of))


def _label_lists(table: Table) -> Rankings | None:
    if not holds_lists(table) or is_bare_ranking(table) or names_vectors(table):
        return None
    return lists_of_table(table)


LAYOUTS: tuple[Layout[Table, Rankings], ...] = (
    Layout("retrieved and relevant ids", retrieved_and_relevant),
    Layout("label lists", _label_lists),
)
"""Of a file that needs no judgments."""


def _as_rows(content: Content) -> Content | None:
    """A JSON object that holds columns, records or just one record; None if it holds each query's documents."""
    if not isinstance(content, JsonDocument):
        return None
    value = content.value
    if not isinstance(value, dict) or not value:
        return None
    retrieved_words = names.vocabulary("retrieved recommended predicted")
    retrieved = [inner for key, inner in value.items() if names.says(key, retrieved_words)]
    if retrieved:
        is_column = isinstance(retrieved[0], dict) or holds_sets(as_list(retrieved[0], content.name))
        if is_column:
            return content
        return replace(content, value=[value])  # just one record
    record = next(iter(value.values()))
    if isinstance(record, list) and record:
        record = record[0]
    if isinstance(record, dict) and any(isinstance(inner, list) for inner in record.values()):
        return content
    return None


def _read_alone(source: Source, limits: Limits, encoding: str | None, options: RunOptions) -> tuple[Rankings, ...]:
    """The rankings in a file that says itself what is relevant."""
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, JsonDocument):
        lists = lists_of_json(content)
        if lists is not None:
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
    if isinstance(table, Table):
        rankings = first_fit(LAYOUTS, table)
        if rankings:
            return (rankings,)
    columns = replace(pair_columns(table), options=options)
    if columns.grade is None or not (columns.score or columns.rank):
        if columns.likeness < RunLikeness.UNCLEAR and not is_bare_ranking(columns.table):
            raise InputError(f"{content.name} looks like judgments, which need a run. Add that file.")
        raise InputError(
            f"{content.name} looks like a run, which needs its judgments.", Fix("Add that file", Option.QRELS)
        )
    parts = by_system(columns)
    if not columns.doc:
        return tuple(run_of(part, as_pairs(part, "qrels")) for part in parts)
    qrels = as_pairs(columns, "qrels")  # what one system found is relevant for all
    return tuple(run_of(part, qrels) for part in parts)


def typed_lists(text: str, limits: Limits) -> Rankings:
    """Reads lines such as ``cat: cat, dog, cat``, or ``cat (12): ...`` where 12 items are relevant; or JSON."""
    name = "The typed lists"
    if text.lstrip().startswith("{"):
        return _read_alone(Source(name, text.encode()), limits, None, RunOptions())[0]
    labels = []
    rows = []
    counts = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        label, colon, items = line.partition(":")
        label = label.strip()
        if not colon or not label:
            raise InputError(
                f"{name}, line {number}: {quoted(line)} needs the query's class and a colon, as in 'cat: cat, dog'."
            )
        count = re.search(r"\((\d{1,12})\)$", label)
        if count:
            label = label[: count.start()].strip()
            counts.append(int(count[1]))
        labels.append(label)
        rows.append(split_items(items))
    return label_lists(rows, labels, relevant=counts or None, name=name, key=label_key)
