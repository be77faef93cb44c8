"""A visitor's data through a reload, and their edits through a change of data."""

from dataclasses import replace

import numpy as np

from metrics.scores.kind import SCORES
from tests.samples import CSV, scores_file
from ui.scores import edits
from ui.shell import keeping


def edit(visitor, labels):
    series = visitor.visit.kind_state(SCORES).last[1].series[0]
    edits.record(visitor.visit, series, replace(series, positive=np.array(labels, bool)))
    return visitor.run()


def test_only_the_cookie_resumes_a_visit(guest, cookies):
    first = guest("/table?convention=step").upload(("a.csv", CSV))
    address = f"/table?{first.address}"
    assert first.visit.key not in address
    assert "0.7222" not in guest(address).sees("does not hold that data").text
    cookies["ap_visit"] = first.visit.key
    assert "a.csv" not in guest("/table?n=5").text  # somebody's link, in the same browser
    second = guest(address).sees("AP is 0.7222").click("Remove")
    assert "a.csv" not in second.text
    first.run().sees("AP is 0.7222")


def test_the_data_goes_after_the_stated_time(guest, cookies, monkeypatch):
    visitor = guest().upload(("a.csv", CSV))
    keeping.sweep()
    assert visitor.visit.key in keeping._recent
    later = keeping.time.monotonic() + 30 * 60
    monkeypatch.setattr(keeping, "time", type("Clock", (), {"monotonic": lambda: later}))
    keeping.sweep()
    assert visitor.visit.key not in keeping._recent


def test_a_host_can_keep_nothing(guest, cookies, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_KEEP_MINUTES", "0")
    visitor = guest().upload(("a.csv", CSV))
    cookies["ap_visit"] = visitor.visit.key
    assert "a.csv" not in guest(f"/?{visitor.address}").text


def test_edits_return_with_their_rows_and_are_undone_one_at_a_time(guest, cookies):
    visitor = guest("/?n=5&convention=step")
    order = np.argsort(np.argsort(-visitor.visit.kind_state(SCORES).last[1].series[0].score))
    edit(visitor, order == 1).sees("With your edits AP is 0.5000")
    edit(visitor, order == 3).sees("With your edits AP is 0.2500")
    assert "your edits" not in visitor.type("Rows", 6).text
    visitor.type("Rows", 5).sees("With your edits AP is 0.2500")
    cookies["ap_visit"] = f"{visitor.visit.key}.left"
    visitor = guest(f"/?{visitor.address}").sees("With your edits AP is 0.2500")
    visitor.click("Undo").sees("With your edits AP is 0.5000")
    assert "your edits" not in visitor.click("Undo").text


def test_removing_a_file_takes_its_edits_and_no_others(guest):
    visitor = edit(guest("/?n=5"), [1] * 5)
    edit(visitor.upload(("a.csv", CSV)), [0] * 7)
    assert "change of" not in visitor.sees("With your edits AP is undefined").text
    visitor.click("Remove").click("Random data").sees("With your edits AP is 1.0000")
    assert len(visitor.visit.edits) == 1


def test_a_browser_lists_and_deletes_what_it_stored(guest, cookies):
    owner = guest().upload(scores_file(2000))
    link = owner.link(store=True)
    assert "Stored by this browser" not in guest().share().text
    cookies["ap_owner"] = "0" * 32
    assert "Stored by this browser" not in guest().share().text
    cookies["ap_owner"] = owner.visit.owner
    later = guest().share().sees("Stored by this browser")
    later.app.session_state["share"] = True
    later.click("Delete")
    guest(link).sees("is not on this server")
