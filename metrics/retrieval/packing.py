"""Rankings in a link."""

import numpy as np
import polars as pl

from ..core.arrays import Json
from ..core.labels import label_key
from ..packing import TYPES, PayloadReader, PayloadWriter, require, typed, unpack_notes
from .embeddings import Embeddings, Vectors
from .hits import Rankings, RelevanceRules, RetrievalData
from .lists import LabelLists
from .runs import Run
from .texts import Texts

_TEXT_COLUMNS = ("id", "title", "text")
"""In the order in which a link stores them."""


def pack_retrieval(writer: PayloadWriter, data: RetrievalData) -> Json:
    """Writes the runs' columns, and returns each run's JSON part. Any texts go with the first; images never go."""
    parts = [_pack_rankings(writer, run) for run in data.runs]
    if data.texts:
        parts[0]["texts"] = [_pack_texts(writer, data.texts.queries), _pack_texts(writer, data.texts.documents)]
    if data.query_columns.width:
        parts[0]["query_columns"] = {column.name: writer.column(column.fill_null("")) for column in data.query_columns}
    return parts


def link_format(data: RetrievalData) -> int:
    """The first version of a link's data that can hold these rankings.

    An earlier release would pass over cameras, or over a lack of counts, and so give another number.
    """
    if data.query_columns.width or not all(run.is_counted for run in data.runs):
        return 3
    vectors = [run for run in data.runs if isinstance(run, Embeddings)]
    if len(vectors) > 1 or any(run.cameras is not None for run in vectors):
        return 2
    return 1


def unpack_retrieval(reader: PayloadReader, parts: Json) -> RetrievalData:
    """The data that ``pack_retrieval`` wrote, checked as any input is."""
    runs = tuple(_unpack_rankings(reader, part) for part in parts)
    require(len({run.name for run in runs}) == len(runs))
    sides = [_unpack_texts(reader, positions) for positions in parts[0].get("texts", ())]
    columns = {name: reader.text(position) for name, position in typed(parts[0].get("query_columns", {}), dict).items()}
    require(len({len(column) for column in columns.values()}) <= 1 and len(columns) in (0, 2))
    return RetrievalData(runs, Texts(*sides), query_columns=pl.DataFrame(columns))


def _pack_texts(writer: PayloadWriter, rows: pl.DataFrame) -> Json:
    return [writer.column(rows[name]) for name in _TEXT_COLUMNS]


def _pack_vectors(writer: PayloadWriter, side: Vectors) -> Json:
    part = {
        "name": side.name,
        "values": writer.column(side.values),
        "labels": writer.column(list(map(str, side.labels))),
        "ids": writer.column(side.ids),
    }
    if side.cameras is not None:
        part["cameras"] = writer.column(list(map(str, side.cameras)))
    return part


def _pack_pairs(writer: PayloadWriter, rows: pl.DataFrame) -> Json:
    return [writer.column(rows[name]) for name in ("query", "doc", "value")]


def _pack_rankings(writer: PayloadWriter, run: Rankings) -> Json:
    part: Json = {"name": run.name, "notes": run.notes}
    if isinstance(run, Embeddings):
        sides = [_pack_vectors(writer, side) for side in (run.own, run.other) if side]
        return part | {"kind": "embeddings", "sides": sides}
    part["queries"] = writer.column(run.queries)
    if isinstance(run, Run):
        return part | {
            "kind": "run",
            "ranked": _pack_pairs(writer, run.ranked),
            "qrels": _pack_pairs(writer, run.qrels),
        }
    assert isinstance(run, LabelLists)
    arrays = {
        "labels": writer.column(run.labels),
        "items": writer.column(run.items),
        "lengths": writer.column(run.lengths),
        "relevant": writer.column(run.relevant),
    }
    if not run.is_counted:
        part["uncounted"] = True
    return part | {"kind": "lists", "classes": writer.column(run.class_names), **arrays}


def _unpack_texts(reader: PayloadReader, positions: list[int]) -> pl.DataFrame:
    return pl.DataFrame({name: reader.text(position) for name, position in zip(_TEXT_COLUMNS, positions, strict=True)})


def _unpack_vectors(reader: PayloadReader, part: Json, notes: tuple[str, ...]) -> Vectors:
    labels = reader.text(part["labels"]).to_numpy()
    ids = None
    if part["ids"] is not None:
        ids = reader.text(part["ids"]).to_list()
        require(len(set(ids)) == len(ids) == len(labels))
    cameras = None
    if "cameras" in part:
        cameras = reader.text(part["cameras"]).to_numpy()
    values = reader.numbers(part["values"], *TYPES).reshape(len(labels), -1)
    return Vectors(typed(part["name"], str), values, labels=labels, ids=ids, notes=notes, cameras=cameras)


def _unpack_pairs(reader: PayloadReader, positions: list[int], queries: int) -> pl.DataFrame:
    query = reader.numbers(positions[0], "i", low=0, high=queries - 1).astype(np.uint32)
    rows = pl.DataFrame({"query": query, "doc": reader.text(positions[1]), "value": reader.numbers(positions[2], "f")})
    require(not rows.select("query", "doc").is_duplicated().any())
    return rows


def _unpack_rankings(reader: PayloadReader, part: Json) -> Rankings:
    name = typed(part["name"], str)
    notes = unpack_notes(part)
    if part["kind"] == "embeddings":
        sides = [_unpack_vectors(reader, side, notes) for side in part["sides"]]
        reader.limits.check("pairs", len(sides[0].values) * len(sides[-1].values), "This link's data")
        gallery = sides[1] if len(sides) > 1 else None
        return Embeddings(name, own=sides[0], other=gallery, distance="dot", key=label_key)
    queries = reader.text(part["queries"]).to_list()
    require(queries and len(set(queries)) == len(queries))
    if part["kind"] == "run":
        ranked = _unpack_pairs(reader, part["ranked"], len(queries))
        require(len(ranked["query"].rle()) == ranked["query"].n_unique())  # each query's rows are together
        qrels = _unpack_pairs(reader, part["qrels"], len(queries))
        return Run(name, queries, ranked=ranked, qrels=qrels, notes=notes)
    classes = reader.text(part["classes"]).to_list()
    labels = reader.numbers(part["labels"], "i", low=0, high=len(classes) - 1)
    items = reader.numbers(part["items"], "i", low=0, high=len(classes) - 1)
    lengths = reader.numbers(part["lengths"], "i", low=0, high=len(items))
    relevant = reader.numbers(part["relevant"], "i", low=0, high=2**53 / 10)
    require(len(labels) == len(lengths) == len(relevant) == len(queries) and lengths.sum() == len(items))
    lists = LabelLists(
        name=name,
        queries=queries,
        class_names=classes,
        labels=labels,
        items=items,
        lengths=lengths,
        relevant=relevant,
        notes=notes,
        is_counted="uncounted" not in part,
    )
    hits = next(lists.blocks(RelevanceRules()))
    require((hits.count <= relevant).all())
    return lists
