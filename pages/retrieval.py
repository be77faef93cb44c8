"""mAP, recall@k and hit rate for a search, with any query's results."""

from ui.retrieval.overview import show_overview
from ui.shell.frame import frame

with frame("retrieval") as page:
    show_overview(page)
