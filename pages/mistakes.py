"""What goes wrong?"""

from ui.detection.mistakes import show_mistakes
from ui.scores.mistakes import show_rows
from ui.shell.frame import frame

with frame("mistakes") as page:
    {"scores": show_rows, "detection": show_mistakes}[page.place.kind](page)
