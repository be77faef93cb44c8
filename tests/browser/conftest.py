import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, QUIET, ROOT, Server, Visitor, new_context


@pytest.fixture(scope="session")
def browser(need):
    path = need(CHROMIUM, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    """The app as a user installs it: from the built wheel, started by its command."""
    target = tmp_path_factory.mktemp("wheel")
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    with Server(tmp_path_factory.mktemp("app"), installed=target) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="session")
def warm(browser):
    """A context whose cache halves the time to open the app. Each tab in it is still a session of its own."""
    return new_context(browser)


@pytest.fixture
def visit(browser, warm):
    """Opens an address as a new visitor. Afterwards, checks that no page asked another host or hit an error."""
    visitors = []

    def arrive(url, stranger=False, **options):
        visitors.append(Visitor(browser, None if stranger or options else warm, **options))
        return visitors[-1].open(url)

    yield arrive
    for visitor in visitors:
        (visitor.page if visitor.context is warm else visitor.context).close()
    assert not [error for visitor in visitors for error in visitor.errors]
    own = ("http://127.0.0.1:", "blob:", "data:")
    assert not [url for visitor in visitors for url in visitor.requests if not url.startswith(own)]
