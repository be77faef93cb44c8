"""The grid of pages: each kind of data has a first page of its own, and shares the pages of the other questions."""

from collections.abc import Mapping
from typing import NamedTuple

PAGES = {
    "": "Curve",
    "detection": "Detection",
    "retrieval": "Retrieval",
    "table": "Table",
    "conventions": "Conventions",
    "threshold": "Threshold",
    "mistakes": "Mistakes",
    "classes": "Classes",
    "compare": "Compare",
    "tour": "Tour",
}


class Section(NamedTuple):
    """The pages of one kind of data."""

    title: str
    kind: str
    """The key of its kind of data."""
    home: str
    questions: tuple[str, ...]

    @property
    def pages(self) -> tuple[str, ...]:
        return self.home, *self.questions, "tour"


SECTIONS = {
    "scores": Section("Scores", "scores", "", ("table", "conventions", "threshold", "mistakes", "classes", "compare")),
    "detection": Section(
        "Detection", "boxes", "detection", ("table", "conventions", "threshold", "mistakes", "classes", "compare")
    ),
    "search": Section("Search", "runs", "retrieval", ("table", "conventions", "mistakes", "classes", "compare")),
}
"""By the value of the query parameter ``kind``."""


class Place(NamedTuple):
    """A page, and the kind of data that it shows."""

    slug: str
    kind: str = "scores"

    @classmethod
    def of(cls, slug: str, query: Mapping[str, str]) -> "Place":
        """The address alone decides, so that Back and Forward work. Older links choose search with ``compare``."""
        asked = query.get("kind") or ("search" if query.get("compare") == "runs" else "scores")
        kinds = [kind for kind, section in SECTIONS.items() if slug in section.pages] or ["scores"]
        return cls(slug, asked if asked in kinds else kinds[0])

    @property
    def script(self) -> str:
        return f"pages/{self.slug}.py" if self.slug else "streamlit_app.py"

    @property
    def query(self) -> dict[str, str]:
        return {} if self.kind == "scores" or self.slug == SECTIONS[self.kind].home else {"kind": self.kind}

    def in_section(self, kind: str) -> "Place":
        """The same question, if that kind has it."""
        section = SECTIONS[kind]
        return Place(self.slug if self.slug in section.questions else section.home, kind)
