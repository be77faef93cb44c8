"""How is AP worked out?"""

from ui.detection.working import show_working
from ui.retrieval.overview import show_query
from ui.scores.worked import show_table
from ui.shell.frame import frame

BODIES = {"scores": show_table, "detection": show_working, "search": show_query}

with frame("table") as page:
    BODIES[page.place.kind](page)
