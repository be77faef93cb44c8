"""What Streamlit does not promise to keep is used in one folder, for one tested release."""

import re

import streamlit
from packaging.requirements import Requirement
from packaging.version import Version

from tests.ui.helpers import ROOT

INTERNAL = re.compile(r"streamlit\.(runtime|web|proto|elements)|data-testid|[.]st[A-Z][a-z]+")


def test_only_one_folder_uses_streamlits_internal_names():
    files = [path for folder in ("ui", "pages", "metrics") for path in (ROOT / folder).rglob("*")]
    sources = [path for path in files if path.suffix in (".py", ".js", ".css", ".html")]
    folders = {path.parent.name for path in sources if INTERNAL.search(path.read_text("utf-8"))}
    assert folders == {"streamlit_internals"}


def test_no_later_streamlit_than_the_tested_one_is_allowed():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    allowed = next(Requirement(line.partition("#")[0]) for line in lines if line.startswith("streamlit")).specifier
    tested = Version(streamlit.__version__)
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed
    assert f"streamlit=={tested}" in (ROOT / "constraints.txt").read_text("utf-8").splitlines()
