"""The texts of queries and documents: from files of their own, a block at a time, or from a run's other columns."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import msgspec
import polars as pl

from ...core.cancellation import checkpoint
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import listing
from ...tables import names
from ...tables.forms import Content, as_table, read_content
from ...tables.json_files import JsonDocument
from ...tables.source import Source, utf8
from ...tables.table import Column, Table
from ..texts import SCHEMA, Texts, entries

QUERIES = names.vocabulary("queries query topics topic questions question")
CORPUS = names.vocabulary("corpus collection docs doc documents passages")
"""In a file's name."""
_BLOCK = 1 << 23
_IDS = ("id", "docid", "docno", "documentid", "corpusid", "pid", "passageid", "qid", "queryid", "questionid", "topicid")
_ASKED = names.vocabulary("query question topic prompt")
_TOPIC = names.vocabulary("topic")
"""TREC calls a query a topic, and others mean its subject."""
_LETTER = r"[\p{L}--[TZ]]"
"""Any but the two that a timestamp holds."""
_TITLE = names.vocabulary("title headline heading")
_BODY = names.vocabulary("text contents content passage body abstract snippet description chunk context doc document")
_NUMBER = re.compile(r"[-+.\de]*+")
Row = tuple[str, str, str]
"""An id, a title and a text."""
Places = tuple[int, int | None, int | None]
"""The positions of the id, the title and the text among a row's fields."""
_LineReader = Callable[[str, Iterable[tuple[int, str]], Collection[str]], Iterator[Row]]


def _places(headers: Iterable[str]) -> Places | None:
    """Where the headers put the id, the title and the text; None without an id and one of the other two."""
    words = [names.words(header) for header in headers]
    key = next((place for place, own in enumerate(words) if "".join(own) in _IDS), None)
    if key is None:
        return None

    def first(known: frozenset[str]) -> int | None:
        return next((place for place, own in enumerate(words) if place != key and own and own[-1] in known), None)

    title = first(_TITLE)
    text = first(_BODY)
    if text is None:
        text = first(_ASKED)
    if title is None and text is None:
        return None
    return key, title, text


def _places_without_header(count: int) -> Places:
    """Among this many fields, the id is first, the text last, and any title just before the text."""
    if count == 1:
        return 0, None, None
    if count == 2:
        return 0, None, 1
    return 0, count - 2, count - 1


def id_and_texts(table: Table) -> tuple[Column, list[Column]]:
    """A table's column of ids, which is the first unless one is so named; and any of its titles and texts."""
    key, *texts = _places(table.names) or (0,)
    named = [column for column in table.columns if "".join(names.words(column.header)) in _IDS]
    return (*named, table.columns[key])[0], [table.columns[place] for place in texts if place is not None]


def has_no_texts(table: Table) -> bool:
    """Whether a table with a header gives its ids only such things as a topic or a date.

    Texts are known by their header, or else by being words that mostly differ from one id to the next.
    """
    ids, named = id_and_texts(table)
    is_id_named = "".join(names.words(ids.header)) in (*_IDS, "query")
    if not is_id_named or not all(column.header for column in table.columns):
        return False  # what looks like a header may be a first row
    for column in named:
        is_ambiguous = names.says(column.header, _TOPIC)
        if column.text.is_not_null().any() and not is_ambiguous:
            return False
    others = [column.text for column in table.columns if column is not ids]
    wordings = [cells.filter(cells.str.contains(_LETTER)).n_unique() for cells in others]
    return bool(others) and 2 * max(wordings) <= ids.text.n_unique()


def _no_texts(name: str, headers: Iterable[str]) -> InputError:
    return InputError(f"{name} has {listing(headers)}. Texts need an 'id', and a 'text' or a 'title'. Name them so.")


def _lines(name: str, blocks: Iterable[bytes], encoding: str | None) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number in the file."""
    start = 1
    for block in blocks:
        checkpoint()
        lines = utf8(name, block, encoding)[0].decode().removesuffix("\n").split("\n")
        yield from ((number, line) for number, line in enumerate(lines, start) if line.strip())
        start += len(lines)


def _json_rows(name: str, lines: Iterable[tuple[int, str]], wanted: Collection[str]) -> Iterator[Row]:
    """The wanted rows of JSON Lines."""
    decoder = msgspec.json.Decoder(dict)
    places_by_keys: dict[tuple[str, ...], Places | None] = {}
    for number, line in lines:
        try:
            record = decoder.decode(line)
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"{name}, line {number}, is not a JSON object. Correct it, or delete the line.") from None
        keys = tuple(record)
        if keys not in places_by_keys:
            if len(places_by_keys) >= 100:  # every record could have keys of its own
                places_by_keys.clear()
            places_by_keys[keys] = _places(keys)
        places = places_by_keys[keys]
        if places is None:
            raise _no_texts(f"{name}, line {number},", keys)
        key = str(record[keys[places[0]]])
        if key in wanted:
            values = list(record.values())
            yield key, _text_at(values, places[1]), _text_at(values, places[2])


def _text_at(values: Sequence[object], place: int | None) -> str:
    """The value at this place as text, which is empty if there is none."""
    if place is None or place >= len(values):
        return ""
    return str(values[place] or "")


def _cell(text: str) -> str:
    """The text without the quotation marks that a spreadsheet puts around it. A passage's own are left alone."""
    text = text.strip()
    if re.fullmatch(r'"(?:[^"]++|"")*+"', text):
        return text[1:-1].replace('""', '"')
    return text


def _tab_rows(name: str, lines: Iterable[tuple[int, str]], wanted: Collection[str]) -> Iterator[Row]:
    """The wanted rows of tab-separated text, whose header may be on any of its first five lines."""
    header = None
    for count, (number, line) in enumerate(lines):
        cells = line.rstrip().split("\t")
        if header is None and count < 5 and len(line) < 200:
            header = _places(map(_cell, cells))
            if header:
                continue
        if len(cells) < 2 and count >= 5 and " " in line.strip():
            raise InputError(f"{name}, line {number}, has no tab after its id. Put each text on one line.")
        key_place, title_place, text_place = header or _places_without_header(len(cells))
        if key_place >= len(cells):
            continue
        key = _cell(cells[key_place])
        if key in wanted:
            yield key, _cell(_text_at(cells, title_place)), _cell(_text_at(cells, text_place))


def table_with_ids(content: Content, limits: Limits) -> Table:
    """The content as a table. A JSON object of records gives a row for each, with its key as the id."""
    if isinstance(content, JsonDocument) and isinstance(content.value, dict):
        records = content.value.items()
        if all(isinstance(record, dict) for _, record in records):
            content = JsonDocument(content.name, [{**record, "id": key} for key, record in records])
    return as_table(content, limits)


def _table_rows(source: Source, limits: Limits, encoding: str | None) -> Iterable[Row]:
    """Every row of a file in any other format, which is read whole."""
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, JsonDocument) and isinstance(content.value, dict):
        texts = content.value.items()
        if all(isinstance(text, str) for _, text in texts):
            return [(key, "", text) for key, text in texts]
    table = table_with_ids(content, limits)
    places = _places(table.names)
    if places is None and len(table.columns) in (2, 3):
        places = _places_without_header(len(table.columns))
    if places is None:
        raise _no_texts(source.name, table.names)

    def texts_at(place: int | None) -> Iterable[str]:
        if place is None:
            return [""] * len(table)
        return table.columns[place].text.fill_null("")

    key_place, title_place, text_place = places
    return zip(texts_at(key_place), texts_at(title_place), texts_at(text_place), strict=True)


def _line_reader(name: str, first_block: bytes, encoding: str | None) -> _LineReader | None:
    """The reader for a file that starts so, if it can be read line by line."""
    is_binary_or_blank = re.match(rb"PK|PAR1|ARROW1|FEA1|\xd0\xcf|\s*+$", first_block)
    if is_binary_or_blank:
        return None
    start = [line for _, line in islice(_lines(name, [first_block], encoding), 9)]
    if start and re.fullmatch(r"\s*+\{.*\}\s*+", start[0]) and (len(start) > 1 or re.search(r'id"\s*+:', start[0])):
        return _json_rows
    if 2 * sum("\t" in line.strip() for line in start) > len(start):
        return _tab_rows
    return None


def read_texts(
    name: str, stream: io.BufferedIOBase, wanted: Collection[str], limits: Limits, encoding: str | None = None
) -> pl.DataFrame:
    """The id, title and text of each wanted id in the file.

    JSON Lines and tab-separated text are never in memory whole.
    """
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")  # each ends with a whole line
    first = next(blocks, b"")
    reader = _line_reader(name, first, encoding)
    if reader:
        lines = _lines(name, chain([first], blocks), encoding)
        rows = list(reader(name, lines, wanted))
    else:
        source = Source(name, b"".join([first, *blocks]))
        rows = [row for row in _table_rows(source, limits, encoding) if row[0] in wanted]
    frame = pl.DataFrame(rows, SCHEMA, orient="row")
    return entries(frame["id"], title=frame["title"], text=frame["text"])


def holds_texts(source: Source) -> bool:
    """Whether the file's first lines hold an id and words, with no score or grade."""
    lines = source.data[:20_000].removeprefix(b"\xef\xbb\xbf").decode(errors="replace").splitlines()[:20]
    if not lines:
        return False
    if lines[0].lstrip().startswith("{"):
        fields = re.findall(r'"([^"\\]{1,40})"\s*+:', lines[0].partition('"metadata"')[0])
    else:
        fields = re.split(r"[\t,;]", lines[0].replace('"', ""))
    if _places(fields):
        keys = [field for field in fields if "".join(names.words(field)) in _IDS]
        is_judged = any(names.says(field, names.SCORE | names.LABEL | {"rank", "grade", "rel"}) for field in fields)
        asks = any(names.says(field, _ASKED | {"qid"}) for field in fields)
        names_documents = any(names.says(field, names.DOC | {"retrieved", "results"}) for field in fields)
        return len(keys) == 1 and not is_judged and not (asks and names_documents)
    rows = [line.split("\t") for line in lines[: max(len(lines) - 1, 1)] if line.strip()]
    is_prose = (len(row) in (2, 3, 4) and not _NUMBER.fullmatch(row[-1].replace(" ", "")) for row in rows)
    wordy = sum(len(re.findall(r"\b[^\W\d]++ ", row[-1])) >= 2 for row in rows)
    is_named = names.says(source.name.rpartition("/")[2], QUERIES | CORPUS)
    return all(is_prose) and (is_named or 2 * wordy > len(rows)) and 0 < len(rows) == len({row[0] for row in rows})


def texts_beside(
    table: Table, taken: Collection[Column], queries: pl.Series, docs: pl.Series | None
) -> tuple[Texts, list[str]]:
    """The texts in the spare columns of a run or judgments; and the names of any text columns that are still unused."""
    spare = [c for c in table.columns if c not in taken and c.header and not c.is_numeric and c.items is None]
    asked = next((c for c in spare if names.says(c.header, _ASKED) and not names.says(c.header, names.ID)), None)
    spare = [column for column in spare if column is not asked and not names.says(column.header, names.ID)]
    title = next((column for column in spare if names.says(column.header, _TITLE)), None)
    body = next((column for column in spare if column is not title and names.says(column.header, _BODY)), None)
    texts = Texts()
    if asked:
        texts = Texts(entries(queries, title=None, text=asked.text))
    if docs is not None and (title or body):
        titles = title.text if title else None
        bodies = body.text if body else None
        texts = Texts(texts.queries, entries(docs, title=titles, text=bodies))
    unused = (c for c in spare if c not in (title, body) and c.text.head(200).str.contains(r"\S \S+ \S").any())
    return texts, [column.name for column in unused]
