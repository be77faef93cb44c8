import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics import random_scores, samples
from metrics.cli import main


def report(tmp_path, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, arguments), "--report", str(tmp_path / "report.html")])
    assert not stop.value.code
    return (tmp_path / "report.html").read_text("utf-8").split("<script>")[0]


def test_its_size_does_not_grow_with_the_rows(tmp_path):
    sizes = []
    for rows in (10_000, 100_000):
        labels, scores = random_scores(rows, prevalence=0.1)
        pd.DataFrame({"label": labels, "score": scores}).to_parquet(tmp_path / "rows.parquet")
        text = report(tmp_path, "ap", tmp_path / "rows.parquet")
        assert f"here {average_precision_score(labels, scores):.4f}" in text
        sizes.append(len(text))
    assert sizes[1] < 1.15 * sizes[0]


def test_a_comparison(tmp_path):
    models = samples.tumours().series
    pd.DataFrame({"label": models[0].positive} | {f"score {m.name}": m.score for m in models}).to_csv(
        tmp_path / "m.csv"
    )
    text = report(tmp_path, "ap", tmp_path / "m.csv", "--baseline", "score Decision tree")
    gap = np.subtract(*(average_precision_score(models[i].positive, models[i].score) for i in (1, 3)))
    assert re.search(rf"Random forest[^.<]* better [^.<]*Decision tree[^.<]* \+{gap:.4f}", text)


def test_retrieval(tmp_path):
    (tmp_path / "lists.json").write_text('{"predictions": [[1, 0, 1], [0, 0, 2]], "labels": [1, 2]}')
    text = report(tmp_path, "retrieval", tmp_path / "lists.json", "-k", 2)
    assert "0.5833" in text  # (5/6 + 1/3) / 2
    assert "AP = (1/3) / 1" in text
