import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from streamlit.testing.v1 import AppTest

from tests.command import Command

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def need():
    """Gives the path of a program or a folder. Without it, the test skips, except in CI."""

    def check(path, name):
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not here")
        return str(path)

    return check


@pytest.fixture(scope="session")
def shared(need):
    """Public data and acceptance cases, which are kept beside the project rather than in it."""
    folder = ROOT.parent / "shared"
    return Path(need((folder / "public").is_dir() and folder, "the folder of public test files, ../shared,"))


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def store_url(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'shares.sqlite'}"
    monkeypatch.setenv("AP_EXPLORER_STORE_URL", url)
    return url


@pytest.fixture
def open_page(store_url):
    """Runs a page without a browser, from a query or from a visit in progress."""

    def run(slug="", visit=None, **query):
        app = AppTest.from_file(ROOT / "streamlit_app.py", default_timeout=60)
        app.switch_page(f"pages/{slug}.py" if slug else "streamlit_app.py")
        app.query_params.update(query)
        if visit is not None:
            app.session_state["visit"] = visit
        app.run()
        assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
        return app

    return run
