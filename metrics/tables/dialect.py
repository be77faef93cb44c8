"""How a text table is laid out: its separator and its width, judged from the first lines."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

PREAMBLE = 200
"""How many lines are looked at."""
ONE_COLUMN = "\x1f"
_QUOTED = rb'(?<![^\n\t;,| ])"(?:[^"]++|"")*+"(?![^\n\t;,| ])'
_RECORD = re.compile(rb'(?=\S)(?:[^\n"]++|%s|")++' % _QUOTED)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?%?")
_BLOCK = 1 << 18


@dataclass(frozen=True)
class Dialect:
    separator: str
    fields: dict[int, int]
    """How many each of the first lines has, by its number."""

    @property
    def width(self) -> int:
        return max(self.fields.values(), default=1)


def first_lines(text: bytes) -> dict[int, str]:
    """The first lines that are not blank, by their number. A quoted cell is one word, whatever it holds."""
    lines, number, end = {}, 1, 0
    for match in islice(_RECORD.finditer(text), PREAMBLE):
        number += text.count(b"\n", end, match.start())
        end = match.start()
        lines[number] = re.sub(_QUOTED, b"_", text[text.rfind(b"\n", 0, end) + 1 : match.end()]).decode()
    return lines


def choose_separator(lines: list[str]) -> str:
    """The first of tab, semicolon, comma and bar that splits all lines alike; else, of those and spaces, most lines."""
    lines = [line.strip(" ") for line in lines]
    body = lines[len(lines) // 3 :]

    def splits_most(separator: str) -> bool:
        return 2 * sum(separator in line for line in body) > len(body)

    def commas_are_decimal() -> bool:
        if not all(_DECIMAL_COMMA.fullmatch(word) for line in lines for word in line.split() if "," in word):
            return False
        named = any(re.search(r"[^\W\d]", line) for line in lines[: len(lines) // 3 + 1])
        fractions = all(re.fullmatch(r"-?0,\d+|1,0+|[01]", line) for line in body)
        return splits_most(" ") or ((named or fractions) and not all(re.fullmatch(r"[01],[01]", line) for line in body))

    possible = [mark for mark in "\t;,| " if splits_most(mark) and not (mark == "," and commas_are_decimal())]
    even = [mark for mark in possible if mark != " " and len({line.count(mark) for line in lines}) == 1]
    return (even or possible or [ONE_COLUMN])[0]


def find_dialect(text: bytes, separator: str | None = None) -> Dialect:
    lines = first_lines(text)
    stated = re.match(rb"sep=([\t;,|])", text)  # as Excel reads it
    separator = separator or (stated[1].decode() if stated else choose_separator(list(lines.values())))
    if separator == " ":
        lines = {number: " ".join(re.findall(r"[^ \t]+", line)) for number, line in lines.items()}
    return Dialect(separator, {number: line.count(separator) + 1 for number, line in lines.items()})


def without_fences(text: bytes) -> bytes:
    """Without the code fence that is often copied with a table. Lines keep their numbers."""
    return re.sub(rb"(?m)^```\w*$", b"", text) if b"`" in text else text


def single_spaced(text: bytes) -> bytes:
    """Runs of spaces and tabs become one space, and none is left at either end of a line."""
    if b"\t" in text:
        text = text.replace(b"\t", b" ")
    codes = np.frombuffer(text, np.uint8)
    blanks = (codes[start : start + _BLOCK + 1] <= ord(" ") for start in range(0, len(codes), _BLOCK))
    if not text.startswith(b" ") and not any((blank[:-1] & blank[1:]).any() for blank in blanks):
        return text
    lines = pl.read_lines(text).to_series().str.strip_chars(" ").str.replace_all(" {2,}", " ")
    return lines.str.join("\n").item().encode() + b"\n"
