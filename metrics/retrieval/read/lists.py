"""Label lists as a table, or as JSON: for each query, its class and the classes retrieved."""

import re
from dataclasses import replace

from ...core.arrays import Json
from ...core.errors import InputError
from ...core.labels import label_key
from ...core.text import listing
from ...tables import names
from ...tables.join import id_columns
from ...tables.json_files import JsonDocument
from ...tables.table import Column, Table
from ..hits import Rankings
from ..ids import holds_sets, lists_of_ids
from ..lists import LabelLists, label_lists

_RANKED = frozenset(
    ("top", "rank", "pred", "preds", "prediction", "predictions", "retrieved", "result", "results", "nn", "r", "k")
)


def _first_field(fields: dict[str, Json], keys: tuple[str, ...]) -> Json:
    """The value of the first of these keys that is there, or None."""
    for key in keys:
        if key in fields:
            return fields[key]
    return None


def lists_of_json(document: JsonDocument) -> Rankings | None:
    """The rankings in ``{"predictions": [[...], ...], "labels": [...]}``, or None if the JSON is something else."""
    if not isinstance(document.value, dict):
        return None
    fields = {names.folded(key): value for key, value in document.value.items()}
    predictions = _first_field(fields, ("predictions", "preds", "retrieved"))
    labels = _first_field(fields, ("labels", "label", "targets"))
    if predictions is None:
        return None
    if labels is None:
        other_lists = [value for value in fields.values() if isinstance(value, list) and value is not predictions]
        is_one_record = bool(other_lists) and isinstance(predictions, list) and not holds_sets(predictions)
        if is_one_record or any(map(holds_sets, other_lists)):  # relevant ids under another name are read as a table
            return None
        raise InputError(f'{document.name} has predictions but no labels. Add "labels", with each query\'s class.')
    if isinstance(labels, list) and holds_sets(labels):
        return lists_of_ids(document.name, predictions, labels)
    return label_lists(predictions, labels, relevant=fields.get("relevant"), name=document.name, key=label_key)


def _is_fraction(column: Column) -> bool:
    return column.is_numeric and not column.is_whole


def holds_lists(table: Table) -> bool:
    """Whether the table has a row for each query, rather than one for each retrieved document."""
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
    """Reads a table with a row for each query: its label, then the classes retrieved, in columns or in one cell."""
    ids = _query_id_columns(table)
    counts = next((column for column in table.columns if names.words(column.header)[-1:] == ("relevant",)), None)
    columns = [column for column in table.columns if column not in ids and column is not counts]

    unranked = [column for column in columns if not names.says(column.header, _RANKED)]
    named_labels = [column for column in unranked if names.says(column.header, names.LABEL | names.CLASS)]
    if named_labels:
        label = named_labels[0]
    elif unranked:
        label = unranked[0]
    elif ids and names.folded(ids[-1].header) == "query":
        label = ids.pop()  # nothing else could be the class, so 'query' holds it rather than an id
    else:
        raise InputError(f"{table.name} has no column of each query's class among {listing(table.names)}. Add 'label'.")

    others = [column for column in columns if column is not label]
    ranked = [column for column in others if not names.says(column.header, names.SCORE) and not _is_fraction(column)]
    numbered = _in_numbered_order(ranked)
    if numbered:
        ranked = numbered
    if not ranked:
        raise InputError(f"{table.name} has no retrieved classes. Put them after the label, as top1, top2 and so on.")

    notes = list(table.notes)
    unused = [column.name for column in others if column not in ranked]
    if unused:
        notes.append(f"These columns are not the class at a rank, and are not used: {listing(unused)}.")
    if not named_labels:
        notes.append(
            f"{table.name} is read as label lists: the first column is each query's class, and the rest its results."
        )

    rows = _retrieved_classes(ranked, set(label.text.unique()))
    if len(ranked) == 1 and not numbered:
        rows = _split_single_column(ranked[0], rows)
    queries = _query_names(ids)
    relevant = None if counts is None else counts.complete_numbers()
    labels = label.complete_text().to_list()
    lists = label_lists(rows, labels, relevant=relevant, name=table.name, key=label_key, queries=queries)
    return replace(lists, notes=(*notes, *lists.notes))


def _query_id_columns(table: Table) -> list[Column]:
    """The columns whose headers say that they identify the query. The likeliest is last."""
    ids = []
    for column in id_columns(table):
        if table.headed and (names.is_index(column.header) or names.says(column.header, names.ID)):
            ids.append(column)
    return ids + [column for column in table.columns if names.folded(column.header) in ("query", "qid")]


def _query_names(ids: list[Column]) -> list[str] | None:
    """The texts of the last id column, if every row has one of its own."""
    if not ids:
        return None
    text = ids[-1].text
    if text.null_count() or not text.is_unique().all():
        return None
    return text.to_list()


def _in_numbered_order(columns: list[Column]) -> list[Column]:
    """The columns with a number in their header, such as top1 and top2, in the order of that number."""
    numbers = {}
    for column in columns:
        digits = re.search(r"\d{1,9}", column.header)
        if digits:
            numbers[column] = int(digits[0])
    return sorted(numbers, key=lambda column: numbers[column])


def _split_single_column(column: Column, rows: list[list[str]]) -> list[list[str]]:
    """Each query's classes, where one cell holds them all. ``rows`` has that cell's text, or nothing if it is empty."""
    if column.items is not None:
        return column.items.fill_null([]).to_list()
    return [split_items("".join(row)) for row in rows]


def _retrieved_classes(ranked: list[Column], classes: set[str]) -> list[list[str]]:
    """Each query's classes, from a column for each rank. A short list leaves its last cells empty."""
    padding = {"NA", "NaN", "nan"} - classes
    rows = [list(row) for row in zip(*(column.text.to_list() for column in ranked), strict=True)]
    for index, row in enumerate(rows):
        while row and (row[-1] is None or row[-1] in padding):
            row.pop()
        if None in row:
            raise InputError(
                f"{ranked[row.index(None)].where(index)}: the class is missing, but later ranks have one. Fill it in."
            )
    return rows


def split_items(text: str) -> list[str]:
    """The items of a list written as text, parted by commas, semicolons or bars if it has any, and else by spaces."""
    inner = text.strip().strip("[]")
    separator = "[,;|]" if re.search("[,;|]", inner) else r"\s+"
    items = re.split(separator, inner)
    return [item.strip(" '\"") for item in items if item.strip()]
