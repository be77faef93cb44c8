"""How users' text stays text in charts and terminals."""

import html
import re
from collections.abc import Iterable

from ..core.text import distinct_names


def chart_names(names: Iterable[str], most: int) -> list[str]:
    """Return labels of about ``most`` characters that can be told apart, however long the names are."""
    return [chart_text(name, 2 * most) for name in distinct_names(list(names), most)]


def chart_text(text: str, most: int = 40) -> str:
    """Return text, shortened and escaped for a Plotly label, which would otherwise read tags, templates and TeX."""
    short = text if len(text) <= most else text[: most - 1] + "…"
    return html.escape(short, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def printable(text: str) -> str:
    """Return the text without control characters, by which a file could command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
