"""The quick reader of results, against Python's own JSON decoder."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.detection.read.formats import uniform_json

LAYOUTS = [{}, {"separators": (",", ":")}, {"indent": 2}, {"indent": "\t", "sort_keys": True}]
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-1000, 1000)
RECORDS = st.builds(
    lambda number, box, score: {"id": number, "bbox": box, "score": score},
    st.integers(-(2**63), 2**63 - 1),
    st.lists(NUMBERS, min_size=4, max_size=4),
    NUMBERS,
)
USUAL = '{"id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}'


def read(text):
    fields = uniform_json.read_fields(text.encode(), whole=["id"])
    return fields and {key: numbers.T.tolist() for key, numbers in fields.items()}


def decoded(text):
    records = json.loads(text)
    return {key: [np.ravel(record[key]).tolist() for record in records] for key in records[0]}


@given(st.lists(RECORDS, min_size=2, max_size=6), st.sampled_from(LAYOUTS), st.integers(1, 300), st.booleans())
def test_every_digit_is_read_in_any_layout_wherever_the_blocks_end(records, layout, block, from_windows):
    text = json.dumps(records, **layout) + "\n"
    if from_windows:
        text = text.replace("\n", "\r\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uniform_json, "_BLOCK", block)
        assert read(text) == decoded(text)


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize(
    "odd",
    [
        '{"id": 1, "score": 0.5, "bbox": [1, 2, 3, 4]}',
        '{"id": 1, "bbox": [1, 2, 3, 4], "other": 0.5}',
        '{"id": 1, "bbox": [1, 2, 3, 4, 0.5]}',
        '{"id": 1, "bbox": [1, 2, 3], "w": 4, "score": 0.5}',
        '{"id": 1, "bbox": [1, 2, 3, 4]}',
        '{"id": 1, "bbox": [1, 2, 3, 4], "score": 0.5, "more": 1}',
        '{"id": 1, "bbox": [1, 2, 3, 4], "score": 0.5, "more": {"a": 1}}',
        '{"id": 1, "bbox": [1, NaN, 3, 4], "score": 0.5}',
        '{"id": 1, "bbox": [1, , 3, 4], "score": 0.5}',
        '{"id": 1, "bbox": [1, 2, 3, 4], "score": 1e999}',
        '{"id": 1, "bbox": [1, 2, 3, 4], "score": null}',
        '{"id": "007", "bbox": [1, 2, 3, 4], "score": 0.5}',
        '{"id": 1.5, "bbox": [1, 2, 3, 4], "score": 0.5}',
        '{"id": 9223372036854775808, "bbox": [1, 2, 3, 4], "score": 0.5}',
        "{}",
        "7",
    ],
)
def test_one_odd_record_leaves_the_file_to_the_ordinary_decoder(odd, position):
    records = [USUAL, USUAL]
    records.insert(position, odd)
    assert read(f"[{', '.join(records)}]") is None


@pytest.mark.parametrize(
    "text",
    [
        f"[{USUAL}, {USUAL}",
        f"[{USUAL}, {USUAL}, {USUAL[:20]}",
        f"[{USUAL}, {USUAL}] [{USUAL}]",
        '[{"id": 1, "id": 2}, {"id": 1, "id": 2}]',
        '[{"id": [[1], [2]]}, {"id": [[1], [2]]}]',
    ],
)
def test_other_texts_are_left_to_it_too(text):
    assert read(text) is None
