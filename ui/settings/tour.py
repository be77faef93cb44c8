"""The settings of the tour."""

import math
from dataclasses import dataclass

from ui.settings.fields import choice, number


@dataclass(frozen=True)
class TourView:
    """The step, and the one thing that moves in each."""

    step: int = number(1, 1, 7, int)
    tour_threshold: float = number(0.5, -math.inf, math.inf)
    tour_rarity: str = choice("4", ("4", "10", "100", "1000"))
    tour_drawn: float = number(0.87, -math.inf, math.inf)
    tour_voc: str = choice("voc10", ("voc07", "voc10"))
    tour_k: int = number(7, 1, 10, int)
    tour_x: int = number(385, 0, 490, int)
    tour_y: int = number(60, 0, 190, int)
