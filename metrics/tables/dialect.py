"""How a text table is laid out: its separator and its width, judged from the first lines."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

SAMPLED_LINES = 200
"""How many of the first lines are looked at, not counting blank ones."""
ONE_COLUMN = "\x1f"
_QUOTED = rb'(?<![^\n\t;,| ])"(?:[^"]++|"")*+"(?![^\n\t;,| ])'
_RECORD = re.compile(rb'(?=\S)(?:[^\n"]++|%s|")++' % _QUOTED)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?%?")
_BLOCK = 1 << 18


@dataclass(frozen=True)
class Dialect:
    """A text table's separator, and the widths of its first lines."""

    separator: str
    field_counts: dict[int, int]
    """How many fields each of the first lines has, by line number."""

    @property
    def width(self) -> int:
        return max(self.field_counts.values(), default=1)


def first_lines(text: bytes) -> dict[int, str]:
    """The first lines that are not blank, by their number. A quoted cell is one word, whatever it holds."""
    lines = {}
    number = 1
    counted_to = 0
    for match in islice(_RECORD.finditer(text), SAMPLED_LINES):
        number += text.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        line_start = text.rfind(b"\n", 0, match.start()) + 1
        lines[number] = re.sub(_QUOTED, b"_", text[line_start : match.end()]).decode()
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
    if even:
        return even[0]
    return possible[0] if possible else ONE_COLUMN


def find_dialect(text: bytes, separator: str | None = None) -> Dialect:
    """The text's dialect, with the separator that is given, or else that it states, or else that fits best."""
    lines = first_lines(text)
    stated = re.match(rb"sep=([\t;,|])", text)  # as Excel reads it
    if not separator:
        if stated:
            separator = stated[1].decode()
        else:
            separator = choose_separator(list(lines.values()))
    if separator == " ":
        lines = {number: " ".join(re.findall(r"[^ \t]+", line)) for number, line in lines.items()}
    return Dialect(separator, {number: line.count(separator) + 1 for number, line in lines.items()})


def without_fences(text: bytes) -> bytes:
    """The text without the code fence that is often copied with a table. Lines keep their numbers."""
    if b"`" not in text:
        return text
    return re.sub(rb"(?m)^```\w*$", b"", text)


def single_spaced(text: bytes) -> bytes:
    """The text with each run of spaces and tabs as one space, and none at either end of a line."""
    if b"\t" in text:
        text = text.replace(b"\t", b" ")
    # Most files need no change, which shows in having no two blanks side by side. The blocks overlap by a byte.
    codes = np.frombuffer(text, np.uint8)
    blanks = (codes[start : start + _BLOCK + 1] <= ord(" ") for start in range(0, len(codes), _BLOCK))
    if not text.startswith(b" ") and not any((blank[:-1] & blank[1:]).any() for blank in blanks):
        return text
    lines = pl.read_lines(text).to_series().str.strip_chars(" ").str.replace_all(" {2,}", " ")
    return lines.str.join("\n").item().encode() + b"\n"
