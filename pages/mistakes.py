"""What goes wrong?"""

from ui.detection.mistakes import show_mistakes
from ui.shell.frame import frame

with frame("mistakes") as page:
    show_mistakes(page)
