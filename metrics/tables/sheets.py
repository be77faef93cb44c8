"""A program that parses the workbook on its standard input, and writes each sheet's filled rows.

The parser lays out every cell of a sheet's rectangle, and aborts if memory runs out. In a process of
its own it can be capped and stopped, and takes nobody else with it. Its one argument is the cap in bytes.
"""

import io
import marshal
import sys
from contextlib import suppress

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def _filled_rows(sheet: CalamineSheet) -> dict[int, list[str]] | int:
    """The rows that hold anything, by their number, from column A; or the number of a row with an impossible time."""
    if not sheet.start:
        return {}
    rows = {}
    number = 0
    margin = [""] * sheet.start[1]
    try:
        for number, row in enumerate(sheet.iter_rows(), 1):
            if row.count("") < len(row):
                rows[number] = [*margin, *map(_text, row)]
    except OverflowError:
        return number + 1
    return rows


def main() -> None:
    """Caps this process's memory, parses the workbook, and writes its sheets' rows by title, marshalled."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the cap that this process inherited is lower
            resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]), int(sys.argv[1])))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    titles = [entry.name for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    marshal.dump({title: _filled_rows(book.get_sheet_by_name(title)) for title in titles}, sys.stdout.buffer)


if __name__ == "__main__":
    main()
