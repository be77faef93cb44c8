"""Where each kind's data can come from, and which settings belong to that data."""

from typing import NamedTuple

SCORE_SOURCES = {
    "tutorial": "Tutorial data",
    "simulated": "Simulated model",
    "tumours": "Sample: four models",
    "digits": "Sample: ten classes",
    "upload": "Your files",
    "paste": "Pasted rows",
    "link": "From the shared link",
}
SEARCH_SOURCES = {
    "images": "Sample: image search",
    "example": "Worked example",
    "generated": "Generated rankings",
    "typed": "Typed label lists",
    "upload": "Your run or label lists",
    "embeddings": "Your embeddings",
    "link": "From the shared link",
}
BOX_SOURCES = {
    "simulated": "Simulated detector",
    "handwriting": "Sample: handwriting",
    "upload": "Your files",
    "link": "From the shared link",
}
OWN = ("upload", "paste", "typed", "embeddings", "link")
"""The sources whose data a URL's settings cannot make again."""


class KindSettings(NamedTuple):
    source: str
    """The setting that names the kind's source."""
    names: tuple[str, ...]
    """Those that mean nothing once its data is different, and that could give away some of it."""


COLUMN_SETTINGS = ("by", "bins", "where", "unit", "choose_on", "confirm_on")
LIST_SETTINGS = ("shown", "having", "sort", "descending", "pair", "rows_page")
KIND_SETTINGS = {
    "scores": KindSettings("data", ("model", "group", "threshold", "row", "find", *COLUMN_SETTINGS, *LIST_SETTINGS)),
    "runs": KindSettings("search", ("query", "run", "find_map", "query_class", "first_class", "query_page")),
    "boxes": KindSettings(
        "boxes",
        (
            "detector",
            "label",
            "picture",
            "box",
            "confidence",
            "actual",
            "said",
            "error_page",
            "cell_page",
            "find_boxes",
        ),
    ),
}
OWN_WORDS = ("title", "titled", "rows", "positives")
DATA_SETTINGS = {"baseline", "rival", *(name for own in KIND_SETTINGS.values() for name in own.names)}
