import gc
import weakref

import pytest

from metrics.core.errors import InputError
from metrics.retrieval.kind import RETRIEVAL
from metrics.scores.kind import SCORES
from metrics.tables.source import Source
from tests.samples import run_files, scores_file
from ui.shell import memory
from ui.shell.places import PAGES


def test_the_budget_refuses_and_then_frees(monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_MEMORY_MB", "10")
    monkeypatch.setattr(memory, "_claims", type(memory._claims)())
    first, second = (Source(name, b"") for name in ("a.csv", "b.csv"))
    memory.claim(first, 6e6)
    memory.claim(first, 6e6)  # the same value is not counted twice
    with pytest.raises(InputError, match=r"no room for b\.csv.*10 MB"):
        memory.claim(second, 6e6)
    del first
    assert memory.claim(second, 6e6) is second


def test_a_refusal_for_want_of_room_is_not_remembered(guest, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_MEMORY_MB", "10")
    monkeypatch.setattr(memory, "_claims", type(memory._claims)())
    other = memory.claim(Source("other", b""), 9.5e6)
    visitor = guest("/table").upload(("a.csv", "label,score\n" + "1,0.5\n0,0.5\n" * 10_000)).sees("Try again")
    del other
    assert visitor.run().sees("AP is 0.5000").callouts("error") == []


@pytest.mark.parametrize("role", ["scores", "runs"])
def test_nothing_holds_data_that_was_replaced_or_removed(guest, role):
    kind, home = (SCORES, "") if role == "scores" else (RETRIEVAL, "retrieval")
    visitor = guest(f"/{home}")
    data = type(None)
    for size in (40, 41):
        visitor.upload(*([scores_file(size)] if role == "scores" else run_files(size)), role=role)
        gc.collect()
        assert data() is None
        data = weakref.ref(visitor.visit.kind_state(kind).last[1])
        for slug in (*PAGES, home):
            visitor.go(slug).link()
    visitor.click("Remove" if role == "scores" else "Remove all")
    gc.collect()
    assert data() is None
