"""The texts of queries and documents: from files of their own, a block at a time, or from a run's other columns."""

import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

import msgspec
import polars as pl

from ...core.cancellation import checkpoint
from ...core.errors import InputError, listing
from ...core.limits import Limits
from ...tables import names
from ...tables.forms import as_table, read_content
from ...tables.json_files import Document
from ...tables.source import Source, utf8
from ...tables.table import Column, Table
from ..texts import SCHEMA, Texts, entries

QUERIES = names.vocabulary("queries query topics topic questions question")
CORPUS = names.vocabulary("corpus collection docs doc documents passages")
"""In a file's name."""
_BLOCK = 1 << 23
_IDS = ("id", "docid", "docno", "documentid", "corpusid", "pid", "passageid", "qid", "queryid", "questionid", "topicid")
_ASKED = names.vocabulary("query question topic prompt")
_TITLE = names.vocabulary("title headline heading")
_BODY = names.vocabulary("text contents content passage body abstract snippet description chunk context doc document")
_NUMBER = re.compile(r"[-+.\de]*+")
Row = tuple[str, str, str]
Places = tuple[int, int | None, int | None]
"""Of the id, the title and the text."""


def _places(headers: Iterable[str]) -> Places | None:
    words = [names.words(header) for header in headers]
    key = next((place for place, own in enumerate(words) if "".join(own) in _IDS), None)

    def first(known: frozenset[str]) -> int | None:
        return next((n for n, own in enumerate(words) if n != key and own and own[-1] in known), None)

    title, text = first(_TITLE), first(_BODY) if first(_BODY) is not None else first(_ASKED)
    return None if key is None or (title is None and text is None) else (key, title, text)


def _no_texts(name: str, headers: Iterable[str]) -> InputError:
    return InputError(f"{name} has {listing(headers)}. Texts need an 'id', and a 'text' or a 'title'. Name them so.")


def _lines(name: str, blocks: Iterable[bytes], encoding: str | None) -> Iterator[tuple[int, str]]:
    start = 1
    for block in blocks:
        checkpoint()
        lines = utf8(name, block, encoding)[0].decode().removesuffix("\n").split("\n")
        yield from ((number, line) for number, line in enumerate(lines, start) if line.strip())
        start += len(lines)


def _json_rows(name: str, lines: Iterable[tuple[int, str]], wanted: Collection[str]) -> Iterator[Row]:
    decoder, known = msgspec.json.Decoder(dict), dict[tuple[str, ...], Places | None]()
    for number, line in lines:
        try:
            record = decoder.decode(line)
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"{name}, line {number}, is not a JSON object. Correct it, or delete the line.") from None
        if (keys := tuple(record)) not in known:
            known = (known if len(known) < 100 else {}) | {keys: _places(keys)}
        if (places := known[keys]) is None:
            raise _no_texts(f"{name}, line {number},", keys)
        if (key := str(record[keys[places[0]]])) in wanted:
            title, text = ("" if place is None else str(record[keys[place]] or "") for place in places[1:])
            yield key, title, text


def _cell(text: str) -> str:
    """A spreadsheet puts quotation marks around some cells. A passage's own are left alone."""
    text = text.strip()
    return text[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]++|"")*+"', text) else text


def _tab_rows(name: str, lines: Iterable[tuple[int, str]], wanted: Collection[str]) -> Iterator[Row]:
    """Without a header: an id, then any title, then the text."""
    header = None
    for count, (number, line) in enumerate(lines):
        cells = line.rstrip().split("\t")
        if header is None and count < 5 and (header := _places(map(_cell, cells)) if len(line) < 200 else None):
            continue
        if len(cells) < 2 and count >= 5 and " " in line.strip():
            raise InputError(f"{name}, line {number}, has no tab after its id. Put each text on one line.")
        places = header or (0, len(cells) - 2 if len(cells) > 2 else None, len(cells) - 1 or None)
        if places[0] < len(cells) and (key := _cell(cells[places[0]])) in wanted:
            title, text = ("" if place is None or place >= len(cells) else _cell(cells[place]) for place in places[1:])
            yield key, title, text


def _table_rows(source: Source, limits: Limits, encoding: str | None) -> Iterable[Row]:
    content = read_content(source, limits, encoding=encoding)
    if isinstance(content, Document) and isinstance(content.value, dict):
        if all(isinstance(text, str) for text in content.value.values()):
            return [(key, "", text) for key, text in content.value.items()]
        if all(isinstance(record, dict) for record in content.value.values()):
            content = Document(content.name, [{**record, "id": key} for key, record in content.value.items()])
    table = as_table(content, limits)
    count = len(table.columns)
    places = _places(table.names) or ((0, 1 if count == 3 else None, count - 1) if count in (2, 3) else None)
    if places is None:
        raise _no_texts(source.name, table.names)
    parts = ([""] * len(table) if place is None else table.columns[place].text.fill_null("") for place in places)
    return zip(*parts, strict=True)


def read_texts(
    name: str, stream: io.BufferedIOBase, wanted: Collection[str], limits: Limits, encoding: str | None = None
) -> pl.DataFrame:
    """Only those with a wanted id are kept. JSON Lines and tab-separated text are never in memory whole."""
    blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
    first, reader = next(blocks, b""), None
    if not re.match(rb"PK|PAR1|ARROW1|FEA1|\xd0\xcf|\s*+$", first):
        start = [line for _, line in zip(range(9), (line for _, line in _lines(name, [first], encoding)), strict=False)]
        if start and re.fullmatch(r"\s*+\{.*\}\s*+", start[0]) and (len(start) > 1 or re.search(r'id"\s*+:', start[0])):
            reader = _json_rows
        elif 2 * sum("\t" in line.strip() for line in start) > len(start):
            reader = _tab_rows
    if reader:
        rows: Iterable[Row] = reader(name, _lines(name, chain([first], blocks), encoding), wanted)
    else:
        rows = (
            row for row in _table_rows(Source(name, b"".join([first, *blocks])), limits, encoding) if row[0] in wanted
        )
    return entries(*pl.DataFrame(list(rows), SCHEMA, orient="row").get_columns())


def holds_texts(source: Source) -> bool:
    """Judged by its first lines: an id and words, with no score or grade."""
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
    """From a run's or judgments' other columns; and the names of any text columns that are still not used."""
    spare = [c for c in table.columns if c not in taken and c.header and not c.is_numeric and c.items is None]
    asked = next((c for c in spare if names.says(c.header, _ASKED) and not names.says(c.header, names.ID)), None)
    spare = [column for column in spare if column is not asked and not names.says(column.header, names.ID)]
    title = next((column for column in spare if names.says(column.header, _TITLE)), None)
    body = next((column for column in spare if column is not title and names.says(column.header, _BODY)), None)
    texts = Texts(entries(queries, None, asked.text)) if asked else Texts()
    if docs is not None and (title or body):
        texts = Texts(texts.queries, entries(docs, title.text if title else None, body.text if body else None))
    unused = (c for c in spare if c not in (title, body) and c.text.head(200).str.contains(r"\S \S+ \S").any())
    return texts, [column.name for column in unused]
