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
from .texts import SCHEMA, Texts


def pack_search(writer: PayloadWriter, search: RetrievalData) -> Json:
    """Any texts go with the first run. Pictures never go."""
    first, *others = (_pack_rankings(writer, run) for run in search.runs)
    sides = search.texts.queries, search.texts.documents
    texts = {"texts": [list(map(writer.column, side.get_columns())) for side in sides]} if search.texts else {}
    return [first | texts, *others]


def link_format(search: RetrievalData) -> int:
    """An earlier release would pass over cameras, or over a lack of counts, and so give another number."""
    if not all(run.is_counted for run in search.runs):
        return 3
    vectors = [run for run in search.runs if isinstance(run, Embeddings)]
    return 2 if len(vectors) > 1 or any(run.cameras is not None for run in vectors) else 1


def unpack_search(reader: PayloadReader, parts: Json) -> RetrievalData:
    runs = tuple(_unpack_rankings(reader, part) for part in parts)
    require(len({run.name for run in runs}) == len(runs))
    sides = (pl.DataFrame(dict(zip(SCHEMA, map(reader.text, side), strict=True))) for side in parts[0].get("texts", ()))
    return RetrievalData(runs, Texts(*sides))


def _pack_vectors(writer: PayloadWriter, side: Vectors) -> Json:
    return {
        "name": side.name,
        "values": writer.column(side.values),
        "labels": writer.column(list(map(str, side.labels))),
        "ids": writer.column(side.ids),
    } | ({} if side.cameras is None else {"cameras": writer.column(list(map(str, side.cameras)))})


def _pack_rankings(writer: PayloadWriter, run: Rankings) -> Json:
    common: Json = {"name": run.name, "notes": run.notes}
    if isinstance(run, Embeddings):
        return common | {"kind": "embeddings", "sides": [_pack_vectors(writer, s) for s in (run.own, run.other) if s]}
    common["queries"] = writer.column(run.queries)
    if isinstance(run, Run):
        ranked, qrels = (
            [writer.column(t[name]) for name in ("query", "doc", "value")] for t in (run.ranked, run.qrels)
        )
        return common | {"kind": "run", "ranked": ranked, "qrels": qrels}
    assert isinstance(run, LabelLists)
    parts = {name: writer.column(getattr(run, name)) for name in ("labels", "items", "lengths", "relevant")}
    common |= {} if run.is_counted else {"uncounted": True}
    return common | {"kind": "lists", "classes": writer.column(run.class_names), **parts}


def _unpack_vectors(reader: PayloadReader, part: Json, notes: tuple[str, ...]) -> Vectors:
    labels = reader.text(part["labels"]).to_numpy()
    ids = None if part["ids"] is None else reader.text(part["ids"]).to_list()
    require(ids is None or len(set(ids)) == len(ids) == len(labels))
    cameras = reader.text(part["cameras"]).to_numpy() if "cameras" in part else None
    values = reader.numbers(part["values"], *TYPES).reshape(len(labels), -1)
    return Vectors(typed(part["name"], str), values, labels, ids, notes, cameras)


def _unpack_pairs(reader: PayloadReader, positions: list[int], queries: int) -> pl.DataFrame:
    query = reader.numbers(positions[0], "i", low=0, high=queries - 1).astype(np.uint32)
    rows = pl.DataFrame({"query": query, "doc": reader.text(positions[1]), "value": reader.numbers(positions[2], "f")})
    require(not rows.select("query", "doc").is_duplicated().any())
    return rows


def _unpack_rankings(reader: PayloadReader, part: Json) -> Rankings:
    name, notes = typed(part["name"], str), unpack_notes(part)
    if part["kind"] == "embeddings":
        sides = [_unpack_vectors(reader, side, notes) for side in part["sides"]]
        reader.limits.check("pairs", len(sides[0].values) * len(sides[-1].values), "This link's data")
        return Embeddings(name, sides[0], sides[1] if len(sides) > 1 else None, "dot", label_key)
    queries = reader.text(part["queries"]).to_list()
    require(queries and len(set(queries)) == len(queries))
    if part["kind"] == "run":
        ranked = _unpack_pairs(reader, part["ranked"], len(queries))
        require(len(ranked["query"].rle()) == ranked["query"].n_unique())
        return Run(name, queries, ranked, _unpack_pairs(reader, part["qrels"], len(queries)), notes)
    classes = reader.text(part["classes"]).to_list()
    labels, items = (reader.numbers(part[key], "i", low=0, high=len(classes) - 1) for key in ("labels", "items"))
    lengths = reader.numbers(part["lengths"], "i", low=0, high=len(items))
    relevant = reader.numbers(part["relevant"], "i", low=0, high=2**53 / 10)
    require(len(labels) == len(lengths) == len(relevant) == len(queries) and lengths.sum() == len(items))
    lists = LabelLists(
        name, queries, classes, labels, items, lengths, relevant, notes, is_counted="uncounted" not in part
    )
    require((next(lists.blocks(RelevanceRules())).count <= relevant).all())
    return lists
