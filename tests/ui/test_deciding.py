"""From a file with columns of its own to a threshold, its mistakes and the brief."""

import io
import zlib
from base64 import urlsafe_b64decode
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from metrics.scores.read.roles import ScoreOptions
from tests.samples import CUSTOMERS
from tests.ui.helpers import with_scores
from ui.shell.places import SECTIONS

SPLIT = {"choose_on": "split=validation", "rule": "f"}
CONFIRMED = "At a threshold of 0.6 the model flags 2 of 6 rows. It finds 1 of the 3 positives"


def customers(guest, slug="threshold", file=CUSTOMERS, **view):
    return guest(f"/{slug}", with_scores(file, view, options=ScoreOptions(("bought",), ("new", "old"))))


def carried(link):
    data = parse_qs(urlsplit(link).query)["d"][0][2:]
    return link + zlib.decompress(urlsafe_b64decode(data + "==")).decode()


def test_from_the_files_own_split_to_its_rows(guest):
    visitor = customers(guest).sees(CONFIRMED)
    assert "flatters" not in visitor.text
    visitor.choose("Segments", "region").sees("No segment of 'region' has more of its positives missed")
    visitor.click("2 missed").sees("Misses: 2 rows").sees("<b>Late</b> payer")
    assert "<b>Late" not in "".join(visitor.shown()) + visitor.report()
    assert pd.read_csv(io.BytesIO(visitor.download("All of these, as CSV")))["id"].tolist() == ["k", "j"]


def test_searching_and_sorting(guest):
    visitor = customers(guest, "mistakes", threshold=0.6).sees("Mistakes: 4 rows")
    listed = lambda: pd.read_csv(io.BytesIO(visitor.download("All of these, as CSV")))["id"].tolist()  # noqa: E731
    visitor.choose("Sort by", "age").type("The other way round", True)
    assert listed() == ["k", "j", "h", "c"]
    visitor.type("Search", "NORTH")
    assert listed() == ["h", "c"]
    visitor.type("Search", "sum(").sees("1 row with 'sum('").type("Search", "nobody").sees("0 rows")


def test_what_the_new_model_mends_and_breaks(guest):
    """With 6 alerts at most, the old model flags a, c, e, i and k, and the new one a, c, d, e, g and h."""
    visitor = customers(guest, "mistakes", threshold=0.6)
    visitor.sees("with no more alerts, 'new' fixes 2 mistakes and makes 2 new ones").click("Broken")
    assert pd.read_csv(io.BytesIO(visitor.download("All of these, as CSV")))["id"].tolist() == ["k", "h"]


def test_which_classes_are_confused(guest):
    rows = "label,p_a,p_b,p_c,text\na,0.7,0.2,0.1,one\nb,0.6,0.3,0.1,two\nb,0.8,0.1,0.1,three\nc,0.1,0.2,0.7,four\n"
    visitor = guest("/mistakes", with_scores(rows)).sees("a wrong class in 2 of 4 rows")
    visitor.sees("2 rows of the class 'b' scored best as 'a'")
    assert pd.read_csv(io.BytesIO(visitor.download("All of these, as CSV")))["text"].tolist() == ["three", "two"]
    assert guest(visitor.link()).shown() == visitor.shown()


def test_a_pinned_threshold_survives_a_segment_and_a_file(guest):
    visitor = customers(guest, by="region", where="split=validation").sees("At a threshold of 0.6,")
    visitor.choose("Group", "south").sees("pinned at 0.6").sees("At a threshold of 0.6 ")
    visitor.upload(("next.csv", "label,score\n1,0.3\n0,0.7\n1,0.8\n")).sees(
        "At a threshold of 0.6 the model flags 2 of 3"
    )
    visitor.click("Unpin").sees("At a threshold of 0.3,").click("Pin it").go("").sees("pinned at 0.3")


def test_a_second_file_confirms(guest):
    head, *rows = CUSTOMERS.splitlines()
    visitor = customers(guest, file="\n".join([head, *rows[:6]]))
    visitor.upload(("later.csv", "\n".join([head, *rows[6:]])), role="confirming").sees(CONFIRMED)
    guest(visitor.link()).sees(CONFIRMED).sees("Confirmed on the second file")


@pytest.mark.parametrize("slug", SECTIONS["scores"].pages[:-1])
def test_only_the_columns_and_rows_in_use_reach_a_link_or_report(guest, slug):
    rows = CUSTOMERS.replace("note", "secret").replace("2024-04", "2031-07").replace("\nl,", "\nzz9,")
    view = {"by": "region", "bins": True, "unit": "id", "where": "age<32", "shown": "age\n", "having": "", **SPLIT}
    visitor = customers(guest, slug, rows, **view)
    link = visitor.link()
    for text in (carried(link), visitor.report()):
        assert [word for word in ("secret", "payer", "2031", "zz9") if word in text] == []
    visitor.share().sees("the columns 'split', 'region', 'age', and a number for each value of 'id'. Your other")
    assert guest(link).shown() == guest(f"/{slug}", visitor.visit).shown()


def test_row_ids_leave_only_from_a_page_that_shows_them(guest):
    rows = CUSTOMERS.replace("\nl,", "\nzz9,")
    visitors = [customers(guest, slug, rows) for slug in ("", "threshold", "table")]
    assert ["zz9" in carried(one.link()) + one.report() for one in visitors] == [False, False, True]


def test_repeated_ids_are_the_unit_until_the_visitor_says_each_row(guest):
    visitor = customers(guest, "", CUSTOMERS + CUSTOMERS.partition("\n")[2]).sees("grouped by 'id'")
    visitor.go("compare").sees("drawing the rows in groups by 'id', the same for every model")
    visitor.click("No grouping").sees("24 rows have only 12 values").sees("drawing the same rows")
    assert "values of" not in visitor.go("").report()
    visitor.click("Group the rows by it").sees("grouped by 'id'").sees("under 30 groups with positives")


def test_a_setting_that_the_data_does_not_suit_is_named_and_dropped(guest):
    visitor = customers(guest, where="age>99", unit="nobody", choose_on="split=dev").sees("of 6 rows")
    assert len(visitor.callouts("warning")) == 3


def test_the_brief(guest):
    view = SPLIT | {"rule": "cost", "rows": "customers", "positives": "buyers", "by": "region", "baseline": "old"}
    visitor = customers(guest, **view).click("One-page brief")
    page = visitor.download("Download it, to print").decode().replace("&#x27;", "'")
    for sentence in (
        "Flag the customers that the model 'new' scores 0.6 or more. That finds 33.3% of the buyers",
        "if a false alarm costs 1 and a miss 5",
        "Its mistakes cost 1,833 in every 1,000 customers, against 2,500 for flagging none and 500 for flagging all.",
        "6 customers that had no part in choosing",
        "Does it beat 'old'?",
        "No segment of 'region' has more of its buyers missed than chance explains",
    ):
        assert sentence in page
        visitor.sees(sentence)
    assert "<script" not in page
    assert guest(visitor.link()).shown() == visitor.shown()


def test_another_prevalence_is_reported_only_if_asked(guest):
    visitor = customers(guest)
    assert "If 1% of" not in visitor.report()
    assert "If 1% of" in visitor.type("Positives will be rarer or commoner than in this data", True).report()
