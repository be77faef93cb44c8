"""Ordinary inputs whose plain reading is wrong, with the right numbers from scikit-learn or from fractions."""

import json

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

_RNG = np.random.default_rng(3)
_LABEL = (_RNG.random(300) < 0.3).astype(int)
ROWS = pd.DataFrame({"label": _LABEL, "score": (1 / (1 + np.exp(-_RNG.normal(2 * _LABEL - 1)))).round(6)})
WEAK = (1 / (1 + np.exp(-_RNG.normal(0.3 * _LABEL)))).round(6)
WEIGHTS = np.where(_LABEL, 1, 9)
COIN = _RNG.integers(2, size=300)
KEYS = _RNG.choice(90_000, 300, replace=False) + 10_000
ORDER = _RNG.permutation(300)


def ap(rows=ROWS, **options):
    return average_precision_score(rows["label"], rows["score"], **options)


def csv(frame, **columns):
    return frame.assign(**columns).to_csv(index=False)


def detections(change=lambda entry: entry):
    """Each of 30 objects is found exactly, so the right mAP is 1."""
    return json.dumps([change({**entry, "score": 1 - entry["image_id"] / 50}) for entry in _OBJECTS])


_OBJECTS = [{"image_id": n, "category_id": (1, 2, 5)[n % 3], "bbox": [200 + 5 * n, 300 - n, 60, 90]} for n in range(30)]
TRUTH = json.dumps(
    {
        "images": [{"id": n, "width": 1280, "height": 720} for n in range(30)],
        "categories": [{"id": 1, "name": "ant"}, {"id": 2, "name": "bee"}, {"id": 5, "name": "moth"}],
        "annotations": _OBJECTS,
    }
)


def run(line):
    """Twelve queries of four results. ``line`` writes a document, its rank and its score."""
    return "".join(f"q{q} Q0 {line(f'd{q}{rank}', rank)} r\n" for q in range(12) for rank in range(1, 5))


QRELS = "".join(f"q{q} 0 d{q}2 1\n" for q in range(12))
"""The second result of each query, so the right mAP is a half."""
