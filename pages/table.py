"""How is AP worked out?"""

from ui.detection.working import show_working
from ui.scores.worked import show_table
from ui.shell.frame import frame

with frame("table") as page:
    {"scores": show_table, "detection": show_working}[page.place.kind](page)
