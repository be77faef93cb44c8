"""Data comes out of a link as it went in, and a damaged link is refused."""

import contextlib
import json
import random
import re
import zlib

import numpy as np
import pytest

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.detection.data import Detectors
from metrics.detection.kind import DETECTION
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.overview import Overview
from metrics.retrieval.evaluation import RetrievalSettings, evaluate
from metrics.retrieval.kind import RETRIEVAL
from metrics.scores.data import SharedParts
from metrics.scores.kind import SCORES
from metrics.scores.read.roles import ScoreOptions
from metrics.scores.working import worked_table
from metrics.share_payload import SharePayload, inline, pack, unpack
from tests.detection.scenes import data_of, scenes
from tests.ui.helpers import with_rankings, with_scores, words
from ui.shell import links


def scores_parcel(text, by="", **reading):
    return SharePayload(
        SCORES,
        with_scores(text, **reading)
        .kind_state(SCORES)
        .files["upload"]
        .read(Limits())
        .carrying(SharedParts(frozenset([by]), True)),
    )


def search_parcel(**files):
    return SharePayload(
        RETRIEVAL, next(iter(with_rankings(**files).kind_state(RETRIEVAL).files.values())).read(Limits())
    )


LONG = "label,score\n" + "".join(f"{index % 3 // 2},{index * 7919 % 1000 / 1000}\n" for index in range(5000))
PARCELS = {
    "models": scores_parcel(
        "id,label,score_a,score_b,w,town,secret\né,1,inf,0.2,1.5,x,hidden\nb,0,0.1,0.30000000000000004,2,,hidden\n",
        "town",
        options=ScoreOptions(weight="w", lower_is_better=True),
    ),
    "long": scores_parcel(LONG, totals="4000"),
    "classes": scores_parcel("label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.1,0.8,0.1\nc,0.5,0.2,0.3\n"),
    "counts": scores_parcel("score,positives,negatives\n0.9,3,1\n0.2,1,5\n"),
    "run": search_parcel(runs=["a Q0 x 1 2.5 t\na Q0 y 2 2.5 t\nb Q0 x 1 1.5 t\n", "a 0 y 1\nb 0 x 2\nc 0 x 1\n"]),
    "lists": search_parcel(runs=['{"predictions": [["a", "b"], []], "labels": ["b", "a"]}']),
    "boxes": SharePayload(DETECTION, Detectors((data_of(*scenes(2)),))),
    "embeddings": search_parcel(vectors=["label,a,b\nx,1,0.5\nX,1.5,0\n"], gallery=["label,a,b\ny,1,0.1\nx,0.5,1\n"]),
}


def contents(payload):
    found = []
    if payload.kind is SCORES:
        scores = payload.data
        found += [scores.name, scores.kind, scores.notes, scores.paired, scores.totals]
        found += [scores.series[0].columns.text(name).to_list() for name in scores.columns]
        for series in scores.series:
            found += [series.name, series.row_names(np.arange(len(series.score))), series.rows, series.score.tolist()]
            found.append(worked_table(series.curve(), "step").to_csv())
    for run in payload.data.runs if payload.kind is RETRIEVAL else ():
        result = evaluate(run, RetrievalSettings(cuts=(1,)))
        found += [
            run.name,
            run.classes,
            result.notes,
            result.per_query.to_csv(),
            run.ranking(0, RetrievalSettings().rules).to_csv(),
        ]
    for boxes in payload.data.models if payload.kind is DETECTION else ():
        summary = Overview(boxes, DetectionSettings())
        found += [summary.heading(), repr(summary.numbers()), summary.notes(), summary.judged_image()]
    return found


@pytest.mark.parametrize("name", PARCELS)
def test_round_trip(name):
    assert contents(unpack(PARCELS[name].format, pack(PARCELS[name], 10), 10)) == contents(PARCELS[name])


def test_data_takes_the_earliest_format_that_holds_it():
    formats = {name: inline(payload).partition(".")[0] for name, payload in PARCELS.items()}
    assert {name: format for name, format in formats.items() if format != "1"} == {"boxes": "2", "lists": "3"}


def test_only_the_columns_in_use_are_packed():
    content = zlib.decompress(pack(PARCELS["models"], 1))
    assert b"town" in content
    assert b"hidden" not in content


def test_every_cut_and_changed_character_is_refused_or_harmless():
    text, whole = inline(PARCELS["models"]), contents(PARCELS["models"])
    for place in range(len(text)):
        with pytest.raises(InputError, match="cut short or altered"):
            links.open_token({"d": text[:place]})
        with contextlib.suppress(InputError):
            assert contents(links.open_token({"d": text[:place] + "7" + text[place + 1 :]})) == whole


def paths(value, path=()):
    yield path
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inner:
        yield from paths(item, (*path, key))


@pytest.mark.parametrize("name", [name for name in PARCELS if name != "long"])
def test_a_forged_parcel_is_refused_or_usable(name):
    original, rng = zlib.decompress(pack(PARCELS[name], 1)), random.Random(0)
    strange = [None, -1, 0, 1, 2, 10**30, 0.5, float("nan"), "", "x", "\ud800", [], [[]], {}, True]
    refused = 0
    for _ in range(150):
        head = json.loads(original)
        *route, last = rng.choice(list(paths(head))[1:])
        parent = head
        for key in route:
            parent = parent[key]
        parent[last] = rng.choice(strange)
        try:
            payload = unpack(PARCELS[name].format, zlib.compress(json.dumps(head).encode() + b"\n"), 1)
        except InputError:
            refused += 1
        else:
            contents(payload)
    assert refused > 50


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"d": "1.eNqrVg"}, "cut short or altered"),
        ({"d": "9.eNqrVg"}, "newer version"),
        ({"s": "0" * 32}, "not on this server"),
        ({"s": "\0é"}, "not on this server"),
        ({"data": "upload"}, "does not hold that data"),
    ],
)
def test_a_faulty_link_gives_a_message_and_a_working_page(open_page, query, message):
    text = words(open_page("table", **query))
    assert message in text
    assert "How is AP worked out?" in text
    assert re.search(r"AP is 0\.\d{4}", text)


def test_a_link_that_unpacks_past_the_limit():
    with pytest.raises(InputError, match="unpacks past the limit of 1 MB"):
        unpack(1, zlib.compress(bytes(5_000_000)), 1)


def test_everything_else_works_when_the_store_is_down(open_page, monkeypatch, tmp_path):
    monkeypatch.setenv("AP_EXPLORER_STORE_URL", f"sqlite:///{tmp_path}/no/such/folder/shares.sqlite")
    assert "is set up wrongly" in words(open_page(s="0" * 32))
    assert "scores.csv · 3 rows" in words(open_page(d=inline(PARCELS["classes"])).run()).replace(": a", "")
