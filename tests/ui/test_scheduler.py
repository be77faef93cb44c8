"""No visitor's work holds up another's without bound."""

import threading
import time
from concurrent.futures import wait
from contextlib import ExitStack
from itertools import count

import pytest

from metrics.core.cancellation import checkpoint
from metrics.core.errors import InputError, ServerBusy
from metrics.core.limits import Limits
from metrics.tables.source import Source
from tests.samples import CSV, FRAME, scores_file, scores_of, workbook
from ui.shell import jobs, scheduler


@pytest.mark.parametrize(
    "file", [{"a.csv": CSV}, {"a.xlsx": workbook(one=FRAME)}, {"a.json": FRAME.to_json()}], ids=len
)
def test_reading_has_a_deadline_and_gives_its_lane_back(monkeypatch, file):
    monkeypatch.setattr(scheduler, "time", type("Clock", (), {"monotonic": count(0, 100).__next__}))
    for _ in range(3):  # one more than the lane holds
        with pytest.raises(InputError, match=r"Reading a took longer .* 120 seconds"), scheduler.reading("a", "upload"):
            scores_of(file)


def test_links_and_small_files_do_not_queue_behind_uploads(guest, monkeypatch):
    link = guest().upload(scores_file(2000)).link(store=True)
    monkeypatch.setenv("AP_EXPLORER_READING_SECONDS", "1")
    with ExitStack() as others:
        for _ in range(2):
            scheduler._LANES["upload"].acquire()
            others.callback(scheduler._LANES["upload"].release)
        with pytest.raises(ServerBusy, match="too busy to read c"), scheduler.reading("c", "upload"):
            pytest.fail("a third upload was read")
        assert guest(link).sees("scores.csv").callouts("error") == []
        guest("/table?convention=step").upload(("a.csv", CSV)).sees("AP is 0.7222")


def endless(data, ended):
    try:
        while True:
            checkpoint()
            time.sleep(0.001)
    finally:
        ended.set()


def brief(data, steps):
    for _ in range(steps):
        checkpoint()
        time.sleep(0.01)
    return data.name


def test_jobs_take_turns_and_end_when_dropped():
    data, ended = Source("a", b""), [threading.Event() for _ in range(3)]
    long = [jobs.Job(endless, data, event) for event in ended]
    assert jobs.Job(brief, data, 30).future.result(30) == "a"
    assert not wait([job.future for job in long], 0).done
    for job in long:
        job.drop()
    assert all(event.wait(30) for event in ended)


def test_a_job_ends_when_nobody_asks_after_it(monkeypatch):
    monkeypatch.setattr(jobs, "_PATIENCE", 0)
    jobs.Job(endless, Source("a", b""), ended := threading.Event())
    assert ended.wait(30)


def test_removing_data_drops_its_job(guest):
    visitor = guest().upload(("a.csv", CSV))
    visitor.visit.job = jobs.Job(endless, Source("a", b""), ended := threading.Event())
    visitor.click("Remove")
    assert ended.wait(30)


def test_limits_fit_the_host_unless_it_sets_them(monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_HOST_MB", "64000")
    assert Limits.of_app() == Limits()
    monkeypatch.setenv("AP_EXPLORER_HOST_MB", "690")
    assert (Limits.of_app().upload_mb, Limits.of_app().memory_mb) == (360 / 36, 360 / 3)
    monkeypatch.setenv("AP_EXPLORER_UPLOAD_MB", "25")
    assert Limits.of_app().upload_mb == 25


def test_slow_pages_do_not_keep_another_from_being_drawn():
    drawn = threading.Event()

    def draw():
        with scheduler.pages.drawing():
            drawn.set()

    with scheduler.pages.drawing(), scheduler.pages.drawing(), scheduler.pages.drawing():
        threading.Thread(target=draw, daemon=True).start()
        assert drawn.wait(30)


def test_a_third_page_waits_until_one_of_two_is_drawn(monkeypatch):
    monkeypatch.setattr(scheduler, "_PAGE_TURN", 1000.0)  # so that neither loses its place for being slow
    pages = scheduler._Pages()
    drawn = threading.Event()

    def draw():
        with pages.drawing():
            drawn.set()

    with pages.drawing():
        with pages.drawing():
            threading.Thread(target=draw, daemon=True).start()
            assert not drawn.wait(0.3)
        assert drawn.wait(30)
