"""The app keeps what the visitor did, whatever they do next."""

import io
import sqlite3
from urllib.parse import parse_qsl

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics.detection.read.formats.declaration import FileBatch
from metrics.scores.kind import SCORES
from tests.samples import CLASSES, CSV, CUSTOMERS, VECTORS, scores_file, zipped
from ui.scores import edits
from ui.scores.what_if import edited_series
from ui.share import store


def edit(visitor, series=0, **changes):
    original = visitor.visit.kind_state(SCORES).last[1].series[series]
    changes = {"edited_rows": {}, "deleted_rows": [], "added_rows": []} | changes
    edits.record(visitor.visit, original, edited_series(edits.latest(visitor.visit, original), changes))
    return visitor.run()


def customers(guest, slug, rows=CUSTOMERS, name="c.csv"):
    visitor = guest(f"/{slug}?convention=step&v=3").upload((name, rows))
    return visitor.answer("Each of") if "How should this be read?" in visitor.text else visitor


def test_a_reload_before_the_last_has_told_the_browser_anything(guest, cookies):
    first = guest("/table?convention=step").upload(("a.csv", CSV))
    first.visit.shares_texts = True
    cookies["ap_visit"] = f"{first.visit.key}.left"
    address = f"/table?{first.address}"
    for _ in range(3):
        assert guest(address).sees("AP is 0.7222").visit.shares_texts
    assert "a.csv" not in guest("/").text
    guest(address).sees("AP is 0.7222")


def stored(guest):
    owner = guest("/table").upload(scores_file(2000))
    return owner, owner.link(store=True)


def test_a_deleted_link_shows_its_data_to_nobody(guest, cookies):
    owner, link = stored(guest)
    reader = guest(link).sees("2,000 rows")
    store.configured().delete(owner.visit.receipts[0])
    for visitor in (reader.go("threshold").share(), reader):
        assert "2,000 rows" not in visitor.text
        assert "Store the data" not in [button.label for button in visitor.app.button]
    cookies["ap_visit"] = owner.visit.key
    again = guest(link).sees("is not on this server")
    assert "2,000 rows" not in again.text
    again.choose("Source", "Your files").sees("2,000 rows")


def test_stored_data_is_named_in_its_list_and_before_it_is_deleted(guest):
    owner, _ = stored(guest)
    name = "'scores.csv: Forest' ("
    assert name in owner.share().text
    guest(owner.app.get_by_key("sharing").code[1].value).sees(f"from the server: {name}")


def test_a_read_only_store_opens_links_and_says_why_it_takes_none(guest, store_url, monkeypatch):
    _, link = stored(guest)
    path = store_url.removeprefix("sqlite:///")
    monkeypatch.setenv("AP_EXPLORER_STORE_URL", f"sqlite:///file:{path}?mode=ro&uri=true")
    with pytest.raises(sqlite3.OperationalError):
        sqlite3.connect(f"file:{path}?mode=ro", uri=True).execute("DELETE FROM ap_explorer_shares")
    guest(link).sees("2,000 rows")
    visitor = guest("/table").upload(scores_file(2000)).share()
    visitor.widget("Store the data and make a link", "button").click()
    visitor.share().sees("only its host can change that")


def test_a_value_from_before_the_server_changed_it_is_no_input(guest):
    visitor = guest("/detection")
    before = visitor.widget("Confidence threshold", "slider")
    shown = before.value
    visitor.widget("IoU threshold", "slider").set_value(0.85)
    after = visitor.run().widget("Confidence threshold", "slider")
    assert (after.value != shown, after.id != before.id) == (True, True)
    assert (visitor.visit.view.confidence, visitor.visit.view.picture) == (None, "")


def test_an_edit_reaches_every_page(guest):
    frame = pd.read_csv(io.StringIO(CUSTOMERS))
    visitor = customers(guest, "table")
    edit(visitor, edited_rows={"0": {"Score": 0.001}})
    frame.loc[0, "new"] = 0.001
    visitor.visit.change(choose_on="split=validation", confirm_on="")
    visitor.go("threshold").sees("Chosen on rows where 'split' is 'validation'")
    assert "region" in "".join(visitor.go("mistakes").shown())
    by_region = frame.groupby("region").apply(lambda rows: average_precision_score(rows["bought"], rows["new"]))
    visitor.go("classes").choose("Segments", "region").sees(f"Macro mAP {by_region.mean():.4f}")
    visitor.go("compare").sees(f"{average_precision_score(frame['bought'], frame['new']):.4f}")


def test_a_new_file_with_the_same_columns_keeps_the_split_and_the_filter(guest):
    visitor = customers(guest, "threshold")
    visitor.visit.change(where="age>20", choose_on="split=test", confirm_on="")
    view = visitor.run().upload(("d.csv", CUSTOMERS + CUSTOMERS.splitlines()[1])).sees("d.csv").visit.view
    assert (view.where, view.choose_on) == ("age>20", "split=test")


def test_opening_a_curve_keeps_a_typed_threshold(guest):
    assert guest("/classes?data=digits&threshold=0.3").click("Open its curve").visit.view.threshold == 0.3


PASTED = "label\tscore\nant\t0.9\nbee\t0.4\nant\t0.3\n"
PASTE = "Labels and scores, from a spreadsheet"


def test_an_added_row_keeps_the_positive_label(guest):
    visitor = guest("/table?convention=step").choose("Source", "Pasted rows").type(PASTE, PASTED)
    visitor.choose("Positive value", "ant").sees(f"AP is {(1 + 2 / 3) / 2:.4f}")
    visitor.type(PASTE, f"{PASTED}bee\t0.95\n").sees(f"AP is {(1 / 2 + 2 / 4) / 2:.4f}")


def test_a_refused_paste_leaves_no_numbers_under_its_name(guest):
    visitor = guest("/table").choose("Source", "Pasted rows").type(PASTE, CSV).type(PASTE, CSV + "1,oops\n")
    assert visitor.callouts("error")
    assert "The pasted text ·" not in visitor.text


@pytest.mark.parametrize("role", ["runs", "vectors"])
def test_a_second_set_of_vectors_is_compared_with_the_first(guest, role):
    def table(vectors):
        return pd.DataFrame(vectors, columns=["x0", "x1"]).assign(label=CLASSES).to_csv(index=False)

    visitor = guest("/retrieval").upload(("v.csv", table(VECTORS)), role="runs")
    visitor.upload(("w.csv", table(VECTORS[::-1])), role=role).sees("w.csv ·")
    report = visitor.go("compare").sees("2 runs").report()
    assert "Similarity" in report


def collection(name, queries, docs):
    run = "".join(f"{query} Q0 {doc} {rank} {9 - rank} r\n" for query in queries for rank, doc in enumerate(docs, 1))
    return (f"{name}.run", run), (f"{name}.qrels", "".join(f"{query} 0 {docs[1]} 1\n" for query in queries))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("queries", ["12", "78"])
def test_a_second_collection_a_file_at_a_time(guest, order, queries):
    texts = "queries.jsonl", "\n".join(f'{{"_id": "{query}", "text": "about owls"}}' for query in "1278")
    visitor = guest("/retrieval").upload(*collection("a", "12", ["d1", "d2"]), texts, role="runs").sees("about owls")
    for file in collection("b", queries, ["x7", "x8", "x9"])[::order]:
        visitor.upload(file, role="runs")
    assert (visitor.callouts("error"), "about owls" in visitor.text) == ([], False)
    visitor.sees("b.run · 2 queries").sees("mAP 0.5000")


@pytest.mark.parametrize(("setting", "words"), [("FILES", "limit of 20 files"), ("ROWS", "limit of 20 rows")])
def test_too_many_labels_are_refused_before_any_is_parsed(guest, monkeypatch, setting, words):
    monkeypatch.setenv(f"AP_EXPLORER_{setting}", "20")
    monkeypatch.setattr(FileBatch, "files", None)
    labels = zipped({f"labels/{image}.txt": "0 0.5 0.5 0.1 0.1\n" for image in range(30)})
    guest("/detection").upload(("labels.zip", labels), role="boxes").sees(words)


def test_back_returns_to_the_earlier_source_but_a_stale_address_does_not(guest):
    visitor = guest("/").upload(("a.csv", CSV))
    earlier = dict(parse_qsl(visitor.address))
    visitor.choose("Source", "Sample: tumours").app.query_params.update(earlier)
    assert visitor.run().visit.view.data == "tumours"
    visitor.app.query_params.update(earlier | {"back": "1"})
    assert "back" not in visitor.run().sees("a.csv ·").address
