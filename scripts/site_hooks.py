"""MkDocs hooks, which generate the two reference pages and bring in the pages that lie outside ``docs``."""

import contextlib
import io
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import metrics
from metrics import cli

_ROOT = Path(__file__).resolve().parents[1]
_DOCS = _ROOT / "docs"
_OUTSIDE = {
    "index.md": _ROOT / "README.md",
    "changelog.md": _ROOT / "CHANGELOG.md",
    "contributing.md": _ROOT / "CONTRIBUTING.md",
    "licence.md": _ROOT / "LICENSE",
    "samples.md": _ROOT / "metrics" / "samples" / "README.md",
}
"""Where each such page of the site lies in the repository."""
_RELATIVE_LINK = re.compile(r"(?<=\]\()[^)#:]+(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the pages that lie outside ``docs``."""
    for name, path in _OUTSIDE.items():
        files.append(File.generated(config, name, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Point a page's links at the site, and add the body of a reference page."""
    name = page.file.src_uri
    folder = _OUTSIDE.get(name, _DOCS / name).parent
    markdown = _RELATIVE_LINK.sub(lambda link: _on_site(folder, link[0]), markdown)
    if name == "python-reference.md":
        return markdown + python_reference()
    if name == "command-reference.md":
        return markdown + command_reference()
    return markdown


def _on_site(folder: Path, link: str) -> str:
    """Return the site's name for what a link leads to. A link to anything else is left for MkDocs to report."""
    target = (folder / link).resolve()
    if target.is_relative_to(_DOCS):
        return target.relative_to(_DOCS).as_posix()
    names = {path: name for name, path in _OUTSIDE.items()}
    return names.get(target, link)


def python_reference() -> str:
    """Return a directive of mkdocstrings for each public name: the functions, and then the classes."""
    functions = [name for name in metrics.__all__ if name[0].islower()]
    classes = [name for name in metrics.__all__ if name[0].isupper()]
    return "".join(f"\n::: metrics.{name}\n" for name in functions + classes)


def command_reference() -> str:
    """Return the program's help, and then a section with each command's."""
    overview = _help()
    sections = [f"\n```text\n{overview}```\n"]
    for name in re.findall(r"(?m)^  (\w+) ", overview.partition("Commands:")[2]):
        sections.append(f"\n## {name}\n\n```text\n{_help(name)}```\n")
    return "".join(sections)


def _help(*command: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        cli.main([*command, "--help"])
    return printed.getvalue()
