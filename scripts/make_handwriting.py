"""Makes the sample for detection: ``python -m scripts.make_handwriting``. Needs scikit-learn.

Real digits are laid out on pages. Each detector is a small network that judges every window of a page, and it is
trained on pages of other digits than those that it is then run on.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from metrics.core.arrays import Array
from metrics.samples.handwriting import BOX, FOUND_FILE, HEIGHT, TRUTH_FILE, WIDTH, ink

DIGITS = load_digits().target
BACKGROUND = 10
NETWORKS = {"Smaller digit finder": 14, "Digit finder": 40}
"""The hidden units of each."""


def lay_out(rng: np.random.Generator, pictures: Array, pages: int) -> list[pl.DataFrame]:
    """Three to six digits on each page, each in a sixth of it."""
    rows, unused, room = [], iter(rng.permutation(pictures).tolist()), np.array([WIDTH / 3, (HEIGHT - 30) / 2])
    for page in range(pages):
        for place in rng.permutation(6)[: rng.integers(3, 7)]:
            size, picture = rng.uniform(32, 128) * np.array([rng.uniform(0.62, 0.88), 1]), next(unused)
            corner = (0, 20) + room * (place % 3, place // 3) + (room - size) * rng.uniform(0.15, 0.85, 2)
            rows.append((page, picture, int(DIGITS[picture]), *map(round, (*corner, *size))))
    return pl.DataFrame(rows, ["page", "picture", "digit", *BOX], orient="row").partition_by("page")


def windows(page: pl.DataFrame) -> tuple[Array, Array]:
    """The cells and the box of each window with ink. A box is 6 by 8 cells, and its window one more all round."""
    cells, boxes, picture = [], [], ink(page)
    for half in np.geomspace(33, 128, 10) / 16:
        fine = np.asarray(picture.resize((round(WIDTH / half), round(HEIGHT / half)), Image.Resampling.BOX)) / 255
        coarse = sliding_window_view(fine.astype(np.float32), (2, 2)).mean(axis=(2, 3))
        every = sliding_window_view(coarse, (19, 15))[..., ::2, ::2]
        top, left = np.nonzero(every[..., 1:-1, 1:-1].sum(axis=(2, 3)) > 4)
        cells.append(every[top, left].reshape(len(top), 80))
        boxes.append(np.column_stack([left + 2, top + 2, np.full((len(top), 2), (12, 16))]) * half)
    return np.vstack(cells), np.vstack(boxes)


def shared(some: Array, others: Array) -> Array:
    """The area that each pair of boxes has in common."""
    a, b = some[:, None], others[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return sides.clip(0).prod(axis=2)


def examples(rng: np.random.Generator, page: pl.DataFrame) -> tuple[Array, Array]:
    cells, boxes = windows(page)
    common = shared(boxes, truth := page[BOX].to_numpy())
    overlap = common / (boxes[:, 2:].prod(axis=1)[:, None] + truth[:, 2:].prod(axis=1) - common)
    best = overlap.max(axis=1)
    label = np.where(best > 0.75, page["digit"].to_numpy()[overlap.argmax(axis=1)], BACKGROUND)
    kept = (best > 0.75) | ((best < 0.55) & (rng.random(len(best)) < 0.08))
    return cells[kept], label[kept]


def detect(network: MLPClassifier, page: pl.DataFrame) -> Iterator[tuple[float, ...]]:
    """The most confident windows. Each suppresses those that share much of the smaller one's area with it."""
    cells, boxes = windows(page)
    chances = network.predict_proba(cells)[:, :BACKGROUND]
    digit, score, area = chances.argmax(axis=1), chances.max(axis=1), boxes[:, 2:].prod(axis=1)
    left = np.argsort(-score, kind="stable")[: (score > 0.005).sum()]
    while len(left):
        best = left[0]
        yield page["page"][0], int(digit[best]), *boxes[best].round(1).tolist(), round(float(score[best]), 4)
        smaller = np.minimum(area[left], area[best])
        left = left[shared(boxes[left], boxes[[best]])[:, 0] < 0.4 * smaller]


def main() -> None:
    rng = np.random.default_rng(0)
    training, shown = lay_out(rng, np.arange(900), 150), lay_out(rng, np.arange(900, len(DIGITS)), 80)
    cells, labels = map(np.concatenate, zip(*(examples(rng, page) for page in training), strict=True))
    rows = []
    for name, units in NETWORKS.items():
        network = MLPClassifier(
            [units], alpha=0.08, learning_rate_init=0.003, early_stopping=True, tol=0.001, random_state=0
        )
        network.fit(cells, labels)
        rows += [(name, *found) for page in shown for found in detect(network, page)]
    pl.concat(shown).write_csv(TRUTH_FILE)
    pl.DataFrame(rows, ["detector", "page", "digit", *BOX, "score"], orient="row").write_csv(FOUND_FILE)


if __name__ == "__main__":
    main()
