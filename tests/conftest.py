import os
from pathlib import Path
from urllib.parse import urlencode

import pytest
import streamlit as st
from hypothesis import HealthCheck, settings

from tests.command import Command
from tests.ui.guest import Guest, downloads
from ui.shell import keeping

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def need():
    """Gives the path of a program. Without it, the test skips, except in CI."""

    def check(path, name):
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not here")
        return str(path)

    return check


@pytest.fixture(scope="session")
def shared():
    """Public data and acceptance cases, which are kept beside the project. A checkout that lacks them skips."""
    folder = ROOT.parent / "shared"
    if not (folder / "public").is_dir():
        pytest.skip("the folder of public test files, ../shared, is not here")
    return folder


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def store_url(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'shares.sqlite'}"
    monkeypatch.setenv("AP_EXPLORER_STORE_URL", url)
    return url


@pytest.fixture
def guest(store_url, monkeypatch):
    """Opens a link as a new visitor, without a browser."""
    button = st.download_button

    def recorded(label, make, *arguments, **options):
        downloads.append((label, make))
        return button(label, make, *arguments, **options)

    monkeypatch.setattr(st, "download_button", recorded)
    yield Guest
    downloads.clear()


@pytest.fixture
def cookies(monkeypatch):
    """Those of the browser that every guest of the test uses."""
    jar = {}
    monkeypatch.setattr(keeping, "_cookie", lambda name: jar.get(name, ""))
    return jar


@pytest.fixture
def open_page(guest):
    """Runs a page from a query, or from a visit in progress."""
    return lambda slug="", visit=None, **query: guest(f"/{slug}?{urlencode(query)}", visit).app


@pytest.fixture(autouse=True)
def without_plotly_js(monkeypatch):
    """Only the report that Chromium opens needs its 5 MB, and the app's own process makes that one."""
    monkeypatch.setattr("plotly.offline.get_plotlyjs", str)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker, and so one browser and one server, takes all the browser tests, and starts on them at once."""
    items.sort(key=lambda item: item.path.parent.name != "browser")
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("browser" if item.path.parent.name == "browser" else str(item.path.stem))
        )


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on every test's id, and an archive's bytes hold the time at which it was made."""
    return argname if isinstance(val, bytes) else None
