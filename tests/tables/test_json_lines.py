"""Plain JSON Lines are read in bulk, and must give what a list of the same records gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics import InputError
from metrics.core.limits import Limits
from metrics.tables.forms import read_table
from metrics.tables.source import Source

CELLS = st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.text('a:"\\é{', max_size=3)


def read(text):
    return read_table(Source("a.jsonl", text.encode()), Limits.of_command())


@given(st.lists(st.fixed_dictionaries({"a:": CELLS}, optional={"b": CELLS}), min_size=2, max_size=5))
def test_the_cells_are_those_of_a_list(records):
    lines, whole = read("\n\n".join(map(json.dumps, records))), read(json.dumps(records))
    assert [c.text.to_list() for c in lines.columns] == [c.text.to_list() for c in whole.columns]
    assert lines.columns[0].origin.lines.tolist() == list(range(1, 2 * len(records), 2))


def test_every_line_of_a_long_file_and_every_digit_of_a_long_id():
    ids = [2**63 - 20_000 + number for number in range(40_000)]
    assert read("".join(f'{{"id": {id}}}\n' for id in ids)).column("id").text.to_list() == list(map(str, ids))


@pytest.mark.parametrize("value", ["1", '"x:y"', '"\\u003a"'])
def test_a_key_that_appears_twice(value):
    with pytest.raises(InputError, match="the key 'b' twice"):
        read(f'{{"a": {value}, "b": 1}}\n{{"a": 1, "b": 2, "b": 3}}\n')
