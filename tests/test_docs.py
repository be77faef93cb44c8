"""The README's example runs, the manual's links and settings are real, and the release is in the changelog."""

import doctest
import re
from pathlib import Path

import pytest

from metrics.core.limits import Limits
from metrics.version import __version__

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def test_the_readmes_example():
    result = doctest.testfile(str(ROOT / "README.md"), module_relative=False)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    links = [page.parent / link for link in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    paths = [ROOT / path for path in re.findall(r"`((?:ui|tests|pages|metrics)/[a-z][\w/.]*)`", text)]
    assert [path for path in links + paths if not path.exists()] == []


def test_the_changelog_has_this_version():
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_the_limits_for_a_small_host(monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_HOST_MB", "690")
    limits, page = Limits.of_app(), " ".join((ROOT / "docs/sharing-and-hosting.md").read_text("utf-8").split())
    for figure in (f"uploads of {limits.upload_mb} MB", f"{limits.rows:,} rows", f"{limits.memory_mb} MB of loaded"):
        assert figure in page
