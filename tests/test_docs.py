"""The README's example runs, and the manual's links and settings are real."""

import doctest
import re
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from metrics.core.limits import Limits

ROOT = Path(__file__).resolve().parent.parent


def test_the_readmes_example():
    result = doctest.testfile(str(ROOT / "README.md"), module_relative=False)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    links = [page.parent / link for link in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    paths = [ROOT / path for path in re.findall(r"`((?:ui|tests|pages|metrics)/[a-z][\w/.]*)`", text)]
    assert [path for path in links + paths if not path.exists()] == []


def test_the_limits_for_a_small_host(monkeypatch):
    settings = tomllib.loads(
        (ROOT / "docs/sharing-and-hosting.md").read_text("utf-8").split("```toml")[1].split("```")[0]
    )
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    assert settings.items() <= {f"AP_EXPLORER_{name.upper()}": v for name, v in asdict(Limits.of_app()).items()}.items()
