"""What goes wrong?"""

from ui.detection.mistakes import show_mistakes
from ui.retrieval.mistakes import show_worst
from ui.scores.mistakes import show_rows
from ui.shell.frame import frame

BODIES = {"scores": show_rows, "detection": show_mistakes, "search": show_worst}

with frame("mistakes") as page:
    BODIES[page.place.kind](page)
