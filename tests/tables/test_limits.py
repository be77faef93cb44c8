import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.retrieval.read.files import read_rankings
from metrics.retrieval.read.vectors import VectorFiles, read_embeddings
from metrics.tables.forms import read_table
from metrics.tables.source import Source
from tests.samples import CSV, FRAME, TREC_QRELS, TREC_RUN, VECTORS, saved, workbook

FORMS = {  # 7 rows of 2 columns
    "csv": CSV.encode(),
    "json": FRAME.to_json(orient="records").encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "xlsx": workbook(S=FRAME),
    "parquet": saved(FRAME.to_parquet),
    "npy": saved(np.save, FRAME.to_numpy()),
}
CAPPED = """
import resource, sys
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.tables.forms import read_table
from metrics.tables.source import Source

resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
for path in sys.argv[1:]:
    try:
        read_table(Source.of_path(path), Limits(unpacked_mb=100))
    except InputError as error:
        print(error)
"""


def shared_text_workbook():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>a</t></si><si><t>{'x' * 2000}</t></si></sst>")
        book.writestr("xl/worksheets/sheet1.xml", '<row><c t="s"><v>1</v></c></row>' * 1000)
    return buffer.getvalue()


@pytest.mark.parametrize("form", FORMS)
def test_rows_columns_and_cells(form):
    source = Source("a", FORMS[form])
    assert len(read_table(source, Limits(rows=7, columns=2, cells=16))) == 7
    for limit, value in {"rows": 6, "columns": 1, "cells": 12}.items():
        with pytest.raises(InputError, match=rf"^a\b.*limit.* {value} {limit}"):
            read_table(source, Limits(**{limit: value}))


def test_upload_size():
    with pytest.raises(InputError, match=r"^a\b.*limit.* 1 MB.*upload.*ap-explorer command"):
        read_table(Source("a", b"1,0.5\n" * 200_000), Limits(upload_mb=1))


@pytest.mark.parametrize(
    "pack",
    [
        lambda values: saved(np.savez_compressed, values),
        lambda values: saved(pd.DataFrame({"a": values}).to_parquet, use_dictionary=False),
        lambda values: saved(pd.DataFrame({"a": ["x" * 2000] * 1000}).to_parquet),
        lambda values: shared_text_workbook(),
    ],
    ids=["npz", "parquet", "parquet with one long text repeated", "xlsx with one long text repeated"],
)
def test_unpacked_size(pack):
    with pytest.raises(InputError, match="limit of 1 MB once unpacked"):
        read_table(Source("a", pack(np.zeros(200_000))), Limits(unpacked_mb=1))


def test_json_nesting():
    with pytest.raises(InputError, match="limit of 20 levels of nesting"):
        read_table(Source("a", b"[" * 100_000), Limits())
    assert len(read_table(Source("a", json.dumps([{"text": "[" * 50, "score": 0.5}]).encode()), Limits())) == 1


def test_lists_in_cells_count_as_columns():
    with pytest.raises(InputError, match="limit of 3 columns"):
        read_table(Source("a", b"label,p\n1,[1 2 3 4]\n0,[1 2 3 4]\n"), Limits(columns=3))


@pytest.mark.parametrize("run", [TREC_RUN, json.dumps({"q1": list("abcde")})])
def test_rows_of_a_run(run):
    with pytest.raises(InputError, match=r"^r\b.*limit.* 4 rows"):
        read_rankings([Source("r", run.encode())], Source("q", TREC_QRELS.encode()), Limits(rows=4))


def test_pairs_of_embeddings():
    side = Source("v", saved(np.savez, x=VECTORS, labels=[0, 0, 1, 1, 0])), None
    with pytest.raises(InputError, match=r"^v\b.*5 × 5.*limit.* 24 pairs"):
        read_embeddings(VectorFiles(*side), None, "cosine", Limits(pairs=24))


def test_the_command_takes_any_number_of_rows_but_not_of_columns(command, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_ROWS", "2")
    assert command.json("ap a", {"a": CSV})["results"][0]["rows"] == 7
    monkeypatch.setenv("AP_EXPLORER_COLUMNS", "1")
    assert "AP_EXPLORER_COLUMNS set higher" in command.refusal("ap a")


def swollen_workbook():
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(FORMS["xlsx"])) as small,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            with large.open(name, "w") as member:
                member.write(small.read(name))
                for _ in range(110 if name.endswith("sheet1.xml") else 0):
                    member.write(b" " * 10**6)
    return buffer.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_small_files_that_unpack_hugely_are_refused_under_a_memory_cap(tmp_path):
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["ALL1000000"] = 1
    files = {
        "big.gz": gzip.compress(b"1,0.5\n" * 10**6) * 400,
        "big.xlsx": swollen_workbook(),
        "far.xlsx": saved(far.save),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = subprocess.run([sys.executable, "-c", CAPPED, *files], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [
        line.partition(".")[0] + line.partition(" limit of")[2].partition(".")[0] for line in done.stdout.splitlines()
    ] == [
        "big 100 MB once unpacked",
        "big 100 MB once unpacked",
        "far 100,000,000 cells",
    ]
