"""Label lists as a table, or as JSON: for each query, its class and the classes retrieved."""

import re
from dataclasses import replace

from ...core.errors import InputError, listing
from ...core.labels import label_key
from ...tables import names
from ...tables.join import id_columns
from ...tables.json_files import Document
from ...tables.table import Column, Table
from ..hits import Rankings
from ..ids import holds_sets, lists_of_ids
from ..lists import LabelLists, label_lists

_RANKED = frozenset(
    ("top", "rank", "pred", "preds", "prediction", "predictions", "retrieved", "result", "results", "nn", "r", "k")
)


def lists_of_json(document: Document) -> Rankings | None:
    """``{"predictions": [[...], ...], "labels": [...]}``, or None if it is something else."""
    if not isinstance(document.value, dict):
        return None
    fields = {names.folded(key): value for key, value in document.value.items()}
    predictions = next((fields[key] for key in ("predictions", "preds", "retrieved") if key in fields), None)
    labels = next((fields[key] for key in ("labels", "label", "targets") if key in fields), None)
    if predictions is None or (
        labels is None and any(holds_sets(v) for v in fields.values() if isinstance(v, list) and v is not predictions)
    ):
        return None
    if labels is None:
        raise InputError(f'{document.name} has predictions but no labels. Add "labels", with each query\'s class.')
    if isinstance(labels, list) and holds_sets(labels):
        return lists_of_ids(document.name, predictions, labels)
    return label_lists(predictions, labels, fields.get("relevant"), document.name, label_key)


def _is_fraction(column: Column) -> bool:
    return column.is_numeric and not column.is_whole


def holds_lists(table: Table) -> bool:
    """Whether it has a row for each query, rather than one for each retrieved document."""
    classes = [column for column in table.columns if not _is_fraction(column)]
    if not table.headed:
        return len(classes) == len(table.columns) > 1
    headers = [column.header for column in classes]
    if any(names.folded(column.header) in ("rank", "score") for column in table.columns):
        return False
    if sum(names.says(header, _RANKED) or header.isdigit() for header in headers) > 1:
        return True
    is_long = any(names.says(header, names.DOC) for header in headers) or len(classes) < len(table.columns)
    return not is_long and any(names.says(header, names.LABEL | names.CLASS) for header in headers)


def lists_of_table(table: Table) -> LabelLists:
    """A row for each query: its label, then the classes retrieved, in columns or in one cell."""
    headed = table.headed
    ids = [c for c in id_columns(table) if headed and (names.is_index(c.header) or names.says(c.header, names.ID))]
    ids += [column for column in table.columns if names.folded(column.header) in ("query", "qid")]
    counts = next((c for c in table.columns if names.words(c.header)[-1:] == ("relevant",)), None)
    columns = [column for column in table.columns if column not in ids and column is not counts]
    unranked = [column for column in columns if not names.says(column.header, _RANKED)]
    named = [column for column in unranked if names.says(column.header, names.LABEL | names.CLASS)]
    if not unranked and ids and names.folded(ids[-1].header) == "query":
        unranked = [ids.pop()]
    if not unranked:
        raise InputError(f"{table.name} has no column of each query's class among {listing(table.names)}. Add 'label'.")
    label = (named or unranked)[0]
    others = [column for column in columns if column is not label]
    ranked = [column for column in others if not names.says(column.header, names.SCORE) and not _is_fraction(column)]
    numbers = {column: int(found[0]) for column in ranked if (found := re.findall(r"\d{1,9}", column.header))}
    ranked = sorted(numbers, key=lambda column: numbers[column]) or ranked
    if not ranked:
        raise InputError(f"{table.name} has no retrieved classes. Put them after the label, as top1, top2 and so on.")
    notes = list(table.notes)
    if unused := [column.name for column in others if column not in ranked]:
        notes.append(f"These columns are not the class at a rank, and are not used: {listing(unused)}.")
    if not named:
        notes.append(
            f"{table.name} is read as label lists: the first column is each query's class, and the rest its results."
        )
    rows = _rows(ranked, set(label.text.unique()))
    if len(ranked) == 1 and not numbers:
        items = ranked[0].items
        rows = [split_items(row[0]) if row else [] for row in rows] if items is None else items.fill_null([]).to_list()
    has_ids = ids and not ids[-1].text.null_count() and ids[-1].text.is_unique().all()
    queries = ids[-1].text.to_list() if has_ids else None
    relevant = None if counts is None else counts.complete_numbers()
    lists = label_lists(rows, label.complete_text().to_list(), relevant, table.name, label_key, queries)
    return replace(lists, notes=(*notes, *lists.notes))


def _rows(ranked: list[Column], classes: set[str]) -> list[list[str]]:
    """Each query's classes. A short list leaves its last cells empty."""
    rows = [list(row) for row in zip(*(column.text.to_list() for column in ranked), strict=True)]
    for index, row in enumerate(rows):
        while row and (row[-1] is None or row[-1] in {"NA", "NaN", "nan"} - classes):
            row.pop()
        if None in row:
            raise InputError(
                f"{ranked[row.index(None)].where(index)}: the class is missing, but later ranks have one. Fill it in."
            )
    return rows


def split_items(text: str) -> list[str]:
    inner = text.strip().strip("[]")
    items = re.split("[,;|]" if re.search("[,;|]", inner) else r"\s+", inner)
    return [item.strip(" '\"") for item in items if item.strip()]
