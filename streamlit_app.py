"""The home page: the curve, AP and a live threshold."""

from ui.scores.overview import show_overview
from ui.shell.frame import frame

with frame("") as page:
    show_overview(page)
