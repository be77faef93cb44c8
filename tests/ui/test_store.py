"""The share store, on SQLite and on a real PostgreSQL."""

import contextlib
import glob
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from metrics.core.errors import InputError
from tests.browser.driver import free_port
from tests.ui.helpers import ROOT
from ui.share import store as module
from ui.share.store import Receipt, Store


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.url = f"postgresql://test@127.0.0.1:{self.port}/postgres"
        self.user = (
            "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        )  # the server refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "-U", "test", "-A", "trust", "--no-sync").wait()

    def run(self, program, *options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(
            [self.programs / program, "-D", self.folder, *options], user=self.user, cwd="/", **quiet
        )

    def start(self):
        self.process = self.run("postgres", "-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        ready = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        while subprocess.run(ready, check=False).returncode:
            assert self.process.poll() is None, "PostgreSQL stopped"
            time.sleep(0.1)

    def kill(self):
        children = psutil.Process(self.process.pid).children()
        self.process.kill()
        self.process.wait()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(children, timeout=3)


@pytest.fixture(scope="module")
def postgres(need):
    initdb = need(
        shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None), "PostgreSQL"
    )
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(initdb).resolve().parent, folder)
        server.start()
        yield server
        server.kill()


def execute(url, statement):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        result = connection.execute(sa.text(statement))
        return result.all() if result.returns_rows else None


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, store_url):
    if request.param == "sqlite":
        return store_url
    url = request.getfixturevalue("postgres").url
    execute(url, "DROP TABLE IF EXISTS ap_explorer_shares, ap_explorer_schema")
    return url


def test_only_the_key_deletes(url):
    receipt = Store(url).put(1, b"\0data\xff")
    with pytest.raises(InputError, match="Nothing was deleted"):
        Store(url).delete(Receipt(receipt.id, receipt.id))
    assert Store(url).get(receipt.id) == (1, b"\0data\xff")
    assert receipt.key not in str(execute(url, "SELECT * FROM ap_explorer_shares"))
    Store(url).delete(receipt)
    with pytest.raises(InputError, match="was deleted"):
        Store(url).get(receipt.id)


def test_concurrent_writers_fill_the_quota_exactly_and_evict_nothing(url):
    def write(index):
        try:
            return Store(url, quota_mb=1).put(1, bytes([index]) * 99_000)  # each also races to make the tables
        except InputError as error:
            return str(error)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(write, range(16)))
    kept = {index: result for index, result in enumerate(results) if isinstance(result, Receipt)}
    assert len(kept) == 10
    assert sum("store is full" in str(result) and "report" in str(result) for result in results) == 6
    assert all(Store(url).get(receipt.id)[1] == bytes([index]) * 99_000 for index, receipt in kept.items())


def test_expiry_applies_only_to_what_was_promised_one(url, monkeypatch):
    lasting, passing = Store(url).put(1, b"a"), Store(url, days=2).put(1, b"b")
    assert Store(url).expiry(lasting.id) is None
    later = Store(url).expiry(passing.id)
    assert later == pytest.approx(time.time() + 2 * 86_400, abs=600)
    monkeypatch.setattr(module.time, "time", lambda: later)
    with pytest.raises(InputError, match="expired"):
        Store(url).get(passing.id)
    Store(url, days=2).put(1, b"c")
    assert sorted(bytes(row.data) for row in execute(url, "SELECT data FROM ap_explorer_shares")) == [b"a", b"c"]


def test_a_newer_schema_is_left_alone(url):
    Store(url).put(1, b"a")
    execute(url, "UPDATE ap_explorer_schema SET version = 2")
    with pytest.raises(InputError, match="newer version"):
        Store(url).put(1, b"b")
    assert len(execute(url, "SELECT id FROM ap_explorer_shares")) == 1


WRITER = """
import sys
from ui.share.store import Store
store = Store(sys.argv[1], quota_mb=10_000)
for index in range(256):
    print(store.put(1, bytes([index]) * 3_000_000).id, flush=True)
"""


def write_until(url, kill):
    """Ids handed out by a process that does nothing but write, up to a kill in the middle of it."""
    command = [sys.executable, "-c", WRITER, url]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as writer:
        ids = [writer.stdout.readline().strip() for _ in range(4)]
        time.sleep(0.02)
        kill(writer)
        ids += writer.stdout.read().split()
    assert writer.returncode
    return ids


def check_whole(url, ids):
    assert all(Store(url).get(id) == (1, bytes([index]) * 3_000_000) for index, id in enumerate(ids))
    assert set(execute(url, "SELECT length(data) FROM ap_explorer_shares")) == {(3_000_000,)}
    assert Store(url).get(Store(url).put(1, b"again").id) == (1, b"again")


def test_killing_the_app_during_a_write_loses_no_link(url):
    check_whole(url, write_until(url, subprocess.Popen.kill))


@pytest.mark.parametrize("url", ["postgres"], indirect=True)
def test_killing_postgres_during_a_write_loses_no_link(url, postgres):
    ids = write_until(url, lambda writer: postgres.kill())
    with pytest.raises(InputError, match="cannot be reached"):
        Store(url).get(ids[0])
    postgres.start()
    check_whole(url, ids)


def test_the_default_is_in_the_users_data_directory(monkeypatch, tmp_path):
    monkeypatch.setattr(module.platformdirs, "user_data_path", lambda name, appauthor: tmp_path / name)
    receipt = Store().put(1, b"a")
    assert Store(f"sqlite:///{tmp_path}/ap-explorer/shares.sqlite").get(receipt.id) == (1, b"a")


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg2"])
def test_addresses_as_hosts_hand_them_out(postgres, scheme):
    execute(postgres.url, "DROP TABLE IF EXISTS ap_explorer_shares, ap_explorer_schema")
    store = Store(postgres.url.replace("postgresql", scheme) + "?pgbouncer=true")
    assert store.get(store.put(1, b"data").id) == (1, b"data")


@pytest.mark.parametrize(("query", "seconds"), [("", "5"), ("?connect_timeout=17", "17")])
def test_an_address_keeps_its_own_timeout(postgres, query, seconds):
    execute(postgres.url, "DROP TABLE IF EXISTS ap_explorer_shares, ap_explorer_schema")
    with Store(postgres.url + query)._transaction(writing=False) as connection:
        assert connection.connection.driver_connection.info.get_parameters()["connect_timeout"] == seconds


def test_a_wrong_address_does_not_say_to_try_again(postgres):
    for url in ("nonsense", "unknown://127.0.0.1/x", f"{postgres.url}?no_such_option=1"):
        with pytest.raises(InputError, match="set up wrongly"):
            Store(url).put(1, b"data")
