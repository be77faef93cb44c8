"""Every download, read back with pandas, against the page that it came from."""

import io
import re

import pandas as pd
import pytest

from metrics.core.conventions import CONVENTIONS
from metrics.present.downloads import csv_bytes
from tests.ui.guest import downloads

TEXT = {"", "Name", "Model", "Run", "Class", "Query", "Item", "Convention", "Verdict", "Let in"}


def read(data):
    return pd.read_csv(io.BytesIO(data))


@pytest.mark.parametrize(
    "link",
    [
        "/table?n=9",
        "/compare",
        "/compare?compare=runs",
        "/classes",
        "/retrieval?search=example",
        "/retrieval",
        "/conventions?convention=step",
    ],
)
def test_downloads_hold_plain_numbers_and_name_their_convention(guest, link):
    guest(link)
    tables = {label: read(make()) for label, make in dict(downloads).items() if label != "Template"}
    assert tables
    for label, table in tables.items():
        for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
            assert name in TEXT or not column.dropna().str.contains(r"\d").any(), (label, name)
        named = "Convention" in table or {c.short for c in CONVENTIONS.values()} <= set(table)
        assert named or list(table) == ["label", "score"], label


@pytest.mark.parametrize("link", ["/compare", "/compare?compare=runs"])
def test_a_comparison_reads_back_as_the_numbers_on_screen(guest, link):
    visitor = guest(link)
    table = read(visitor.download("CSV"))
    shown = next(body for body in visitor.shown() if "<table" in body and "Baseline" in body)
    for (_, row), line in zip(table.select_dtypes("number").iterrows(), shown.split("<tr")[2:], strict=True):
        numbers = re.findall(r"[-+]?\d\.\d+", line.replace("−", "-"))
        assert row.dropna().tolist() == list(map(float, numbers))
    assert table.select_dtypes("number").shape[1] == 6


def test_the_worked_table_reads_back_as_its_fractions(guest):
    table = read(guest("/table?convention=step").upload(("a.csv", "label,score\n1,3\n0,2\n1,1\n")).download("CSV"))
    assert table["Precision"].tolist()[1:] == pytest.approx([1, 1 / 2, 2 / 3])
    assert set(table["Convention"]) == {CONVENTIONS["step"].title}


def test_the_classes_download_has_the_means(guest):
    visitor = guest("/classes")
    table = read(visitor.download("CSV")).set_index("Class")["VOC 2010+"]
    assert table["mAP, macro"] == pytest.approx(table.iloc[:10].mean())
    for value in table.iloc[10:]:
        visitor.sees(f"{value:.4f}")


def test_text_for_the_eye_becomes_numbers_and_users_text_stays_text():
    table = {
        "Name": ["=1+1", "-1"],
        "Gap": ["+0.0881", "−0.5"],
        "Range": ["−0.1 to +0.2", "undefined"],
        "P": ["1/4", "1"],
    }
    back = read(csv_bytes(pd.DataFrame(table))).fillna(9).to_dict("list")
    assert back == {
        "Name": ["'=1+1", "-1"],
        "Gap": [0.0881, -0.5],
        "Range, low": [-0.1, 9],
        "Range, high": [0.2, 9],
        "P": [0.25, 1],
    }
