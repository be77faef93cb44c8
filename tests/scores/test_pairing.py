"""Several models' own files, or one long table: when their rows are taken as the same samples."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics.core.doubts import AsIs
from metrics.core.notes import Option
from metrics.scores.read.roles import ScoreOptions
from tests.samples import exactly, scores_of

_rng = np.random.default_rng(3)
LABELS = _rng.random(1500) < 0.2
WEAK = pd.DataFrame({"id": [f"r{i}" for i in range(1500)], "label": LABELS * 1, "score": _rng.normal(LABELS)})
STRONG = WEAK.assign(score=WEAK.score + 0.08 * LABELS)


def files(*frames):
    return {f"{name}.csv": frame.to_csv(index=False) for name, frame in zip("ab", frames, strict=True)}


def ap(frame):
    return exactly(average_precision_score(frame.label, frame.score))


def aps(scores):
    return [series.every_ap()["step"] for series in scores.series]


@pytest.mark.parametrize(
    ("frames", "fact", "rows"),
    [
        ((WEAK[["label", "score"]], STRONG[["label", "score"]]), "the same labels in the same order", slice(None)),
        ((WEAK, STRONG[3:][::-1]), "share 1,497 of their 1,500 ids", slice(3, None)),
    ],
)
def test_shared_rows_are_paired_and_show_the_win(guest, frames, fact, rows):
    paired = scores_of(files(*frames))
    assert aps(paired) == [ap(WEAK[rows]), ap(STRONG[rows])]
    alone = scores_of(files(*frames), ScoreOptions(as_is=AsIs(everything=True)))
    assert (paired.paired, alone.paired) == (True, False)
    assert aps(alone) == list(map(ap, frames))
    assert [note.fixes[0].option for note in alone.notes if fact in note] == [Option.PAIR]
    visitor = guest("/compare").upload(*files(*frames).items()).sees(fact)
    assert "No clear difference" not in visitor.text
    visitor.click("Undo").sees("No clear difference")
    assert "No clear difference" not in visitor.click("Pair them").sees("the files paired").text


def test_different_labels_are_never_paired():
    scores = scores_of(files(WEAK, STRONG.assign(label=1 - STRONG.label)), ScoreOptions(pair=True))
    assert not scores.paired
    assert "disagree on the label" in " ".join(scores.notes)


def test_a_long_table_is_paired_by_id():
    table = pd.concat([WEAK.assign(model="weak"), STRONG.assign(model="strong")]).sample(frac=1, random_state=0)
    scores = scores_of({"long.csv": table[["model", "id", "label", "score"]].to_csv(index=False)})
    assert scores.paired
    assert dict(zip((s.name for s in scores.series), aps(scores), strict=True)) == {
        "weak": ap(WEAK),
        "strong": ap(STRONG),
    }


def test_identical_models_are_called_identical(guest):
    visitor = guest("/compare").upload(*files(WEAK, WEAK).items()).sees("are identical on this data")
    assert "No clear difference" not in visitor.text
