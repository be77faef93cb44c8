"""Decoding JSON, with errors that name the entry."""

import re
from typing import TypeVar

import msgspec

from ....core.errors import InputError
from ....core.text import quoted

T = TypeVar("T")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+")|-?(?:NaN|nan|Infinity)')


def decode(name: str, text: bytes, form: type[T]) -> T:
    """The text as ``form``. NaN and Infinity, which Python writes though JSON lacks them, count as null."""
    try:
        try:
            return msgspec.json.decode(text, type=form, strict=False)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # Strings are matched too, and kept, so that a NaN inside one is left alone.
            text = _STRING_OR_NAN.sub(lambda match: match[1] or b"null", text)
            return msgspec.json.decode(text, type=form, strict=False)
    except msgspec.ValidationError as error:
        raise _wrong_value(name, text, str(error)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise _invalid(name, text, str(error)) from None


def _wrong_value(name: str, text: bytes, message: str) -> InputError:
    """From one of msgspec's messages, such as "Expected `float`, got `str` - at `$.annotations[3].score`"."""
    fault, _, path = message.replace("`", "'").partition(" - at ")
    long_box = None if path else re.search(rb'"bbox"\s*+:\s*+\[([^,\[\]]*+,){4}', text)
    if long_box:  # the one fault whose place msgspec omits
        earlier_boxes = text.count(b'"bbox"', 0, long_box.start())
        path = f"$[{earlier_boxes}].bbox"
    place = name
    entry = re.search(r"(?<!\w)(\w*+)\[(\d+)\]\.?(\w*)", path)
    if entry:
        list_name, index, key = entry.groups()
        place += f", entry {int(index) + 1:,}"
        if list_name:
            place += f" of {list_name!r}"
        if key:
            place += f", in {key!r}"
    hint = " A box is four numbers: left, top, width and height." if "bbox" in path + fault else ""
    return InputError(f"{place}: {fault}. Correct it.{hint}")


def _invalid(name: str, text: bytes, message: str) -> InputError:
    """Return the error for text that is not JSON, with the line of the byte that msgspec's message names."""
    byte = re.search(r"byte (\d+)", message)
    at = int(byte[1]) if byte else len(text)
    line = text.count(b"\n", 0, at) + 1
    near = text[max(at - 30, 0) : at + 10].decode(errors="replace")
    return InputError(
        f"{name}, line {line:,}, is not valid JSON near {quoted(near)}. "
        "Save it again in full, without comments or trailing commas."
    )


def is_json_lines(text: bytes) -> bool:
    """Return whether the text starts with an object on one line, and then another."""
    return bool(re.match(rb"\s*+\{[^\n]*\}[ \t]*+\n\s*+\{", text[:100_000]))
