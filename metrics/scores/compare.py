"""Models compared by resampling their rows."""

from dataclasses import replace

import numpy as np

from ..core.bootstrap import Resampling, resampled_ap
from ..core.compare import Comparison, winner_remark
from ..core.conventions import CONVENTIONS, Counting
from ..core.errors import InputError
from ..core.limits import MOST_MODELS
from ..core.memo import memoize
from ..core.notes import Fix, Option
from .data import Scores


def compare_models(scores: Scores, how: Resampling) -> dict[str, Comparison]:
    """A comparison under each convention. Each knows the others, so that its verdict can say where they differ."""
    return _compared(scores, replace(how, conventions=tuple(CONVENTIONS)))


@memoize()
def _compared(scores: Scores, how: Resampling) -> dict[str, Comparison]:
    models = scores.series
    if len(models) > MOST_MODELS:
        raise InputError(
            f"There are {len(models)} models, and the limit for a comparison is {MOST_MODELS}.",
            Fix("Choose fewer", Option.SCORE),
        )
    if scores.paired:
        draws = resampled_ap(models, how)
    else:
        parts = [resampled_ap([model], replace(how, seed=how.seed + index)) for index, model in enumerate(models)]
        draws = np.concatenate(parts, axis=1)
    weakest = min(models, key=lambda model: model.positive_rows)
    if scores.paired:
        sharing = "the same for every model"
    else:
        sharing = "for each model separately"
    drawing = f"{weakest.drawn}, {sharing}" if weakest.unit else ""
    each = {
        key: Comparison(
            names=list(scores.named),
            values=np.array([model.every_ap(how.counting)[key] for model in models]),
            draws=draws[:, :, index],
            evidence=weakest.positive_rows,
            unit=weakest.evidence,
            paired=scores.paired,
            drawing=drawing,
            measure=f"AP ({convention.short})",
        )
        for index, (key, convention) in enumerate(CONVENTIONS.items())
    }
    titled = {CONVENTIONS[key].short: comparison for key, comparison in each.items() if not CONVENTIONS[key].is_rare}
    return {key: replace(comparison, alternatives=titled) for key, comparison in each.items()}


def model_remark(scores: Scores, counting: Counting) -> str | None:
    """A remark if the conventions disagree on which model is best."""
    aps = {series.name: series.every_ap(counting) for series in scores.series}
    usual = [convention for convention in CONVENTIONS.values() if not convention.is_rare]
    return winner_remark({one.short: {name: aps[name][one.key] for name in aps} for one in usual})
