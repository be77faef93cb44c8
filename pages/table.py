"""How is AP worked out?"""

from ui.detection.working import show_working
from ui.retrieval.searching import show_query
from ui.scores.worked import show_table
from ui.shell.frame import frame

with frame("table") as page:
    {"scores": show_table, "detection": show_working, "search": show_query}[page.place.kind](page)
