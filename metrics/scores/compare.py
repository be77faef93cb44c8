"""Models compared by resampling their rows."""

from dataclasses import replace

import numpy as np

from ..core.bootstrap import Resampling, resampled_ap
from ..core.compare import Comparison, winner_remark
from ..core.conventions import CONVENTIONS, Counting
from ..core.errors import Cure, InputError, Option
from ..core.limits import MOST_MODELS
from ..core.memo import remembered
from .data import Scores


@remembered()
def compare_models(scores: Scores, how: Resampling) -> dict[str, Comparison]:
    """A comparison under each convention."""
    models = scores.series
    if len(models) > MOST_MODELS:
        raise InputError(
            f"There are {len(models)} models, and the limit for a comparison is {MOST_MODELS}.",
            Cure("Choose fewer", Option.SCORE),
        )
    if scores.paired:
        draws = resampled_ap(models, how)
    else:
        parts = [resampled_ap([model], replace(how, seed=how.seed + index)) for index, model in enumerate(models)]
        draws = np.concatenate(parts, axis=1)
    evidence = min(model.positive_rows for model in models)
    aps = {key: np.array([model.every_ap(how.counting)[key] for model in models]) for key in how.conventions}
    return {
        key: Comparison(list(scores.named), aps[key], draws[:, :, index], evidence, "positives", scores.paired)
        for index, key in enumerate(how.conventions)
    }


def model_remark(scores: Scores, counting: Counting) -> str | None:
    aps = {series.name: series.every_ap(counting) for series in scores.series}
    return winner_remark({c.short: {name: aps[name][key] for name in aps} for key, c in CONVENTIONS.items()})
