import html
import re
from pathlib import Path

from metrics.kind import MAIN
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.read.files import RetrievalFiles
from metrics.scores.kind import SCORES
from metrics.scores.read.files import ScoreFiles
from metrics.tables.source import Source
from ui.settings.view import View
from ui.shell.visit import Visit

ROOT = Path(__file__).resolve().parents[2]


def words(app):
    """The text of a page that AppTest has run."""
    parts = (
        element.proto.body for element in app.get("html") if not element.proto.body.startswith(("<style", "<script"))
    )
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", " ".join(parts))).split())


def with_scores(text, view=None, **reading):
    visit = Visit(View(data="upload", **view or {}))
    visit.kind_state(SCORES).files["upload"] = ScoreFiles({MAIN: (Source("scores.csv", text.encode()),)}, **reading)
    return visit


def with_rankings(view=None, **files):
    sources = {
        role.replace("runs", MAIN): tuple(
            Source(f"{role}{index}.txt", text.encode()) for index, text in enumerate(texts)
        )
        for role, texts in files.items()
    }
    visit = Visit(View(search="embeddings" if "vectors" in files else "upload", **view or {}))
    visit.kind_state(RETRIEVAL).files[visit.view.search] = RetrievalFiles(sources)
    return visit
