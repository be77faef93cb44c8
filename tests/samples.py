"""Small data sets whose results are known as fractions, and ways to save them."""

import io
import zipfile
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from metrics.core.limits import Limits
from metrics.kind import MAIN
from metrics.scores.read.files import ScoreFiles
from metrics.scores.read.roles import ScoreOptions
from metrics.tables.source import Source

LABELS = [0, 1, 1, 0, 0, 1, 0]
SCORES = [0.45, 0.93, 0.27, 0.81, 0.06, 0.58, 0.39]
FRAME = pd.DataFrame({"label": LABELS, "score": SCORES})
AP = float((1 + Fraction(2, 3) + Fraction(3, 6)) / 3)  # the positives rank 1, 3 and 6

RUN = [("q1", "a", 1, 9.5), ("q1", "b", 2, 7.25), ("q1", "c", 3, 2.5), ("q2", "d", 1, 8.5), ("q2", "a", 2, 4.5)]
QRELS = [("q1", "a", 2), ("q1", "b", 1), ("q1", "c", 0), ("q1", "z", 1), ("q2", "a", 1)]
MAP = float((Fraction(2, 3) + Fraction(1, 2)) / 2)

VECTORS = np.array([[1.5, 0.1], [1.1, 0.9], [0.9, 1.1], [-0.2, 1.3], [1.7, 0.4]])  # at 4, 39, 51, 99 and 13 degrees
CLASSES = ["ant", "ant", "bee", "bee", "ant"]
VECTOR_MAP = float((1 + (Fraction(1, 2) + Fraction(2, 3)) / 2 + Fraction(1, 4) + 1 + 1) / 5)


def exactly(value):
    return pytest.approx(value, abs=1e-12)


def rows(template, negative=0, positive=1):
    """A line for each sample: {y} is its label, {s} its score, {c} that with a decimal comma, and {r} 1 - score."""
    return "".join(
        template.format(
            i=i,
            n=i + 1,
            y=(negative, positive)[y],
            s=s,
            c=str(s).replace(".", ","),
            r=round(1 - s, 2),
            p=round(100 * s),
        )
        + "\n"
        for i, (y, s) in enumerate(zip(LABELS, SCORES, strict=True))
    )


def lines(template, records):
    return "".join(template.format(*record) + "\n" for record in records)


def saved(save, *arguments, **options):
    """The bytes that a function such as numpy.save writes."""
    buffer = io.BytesIO()
    save(buffer, *arguments, **options)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return buffer.getvalue()


CSV = "label,score\n" + rows("{y},{s}")
TREC_RUN = lines("{0} Q0 {1} {2} {3} tag", RUN)
TREC_QRELS = lines("{0} 0 {1} {2}", QRELS)


def scores_file(rows):
    rng = np.random.default_rng(rows)
    label = rng.integers(2, size=rows)
    models = {name: (rng.random(rows) * 0.7 + label * 0.2).round(6) for name in ("Forest", "Naive Bayes")}
    table = pd.DataFrame({"label": label, **models, "Nucleus size": rng.choice(["s", "l"], rows), "unused": "secret"})
    return "scores.csv", table.to_csv(index=False)


def run_files(queries):
    rng = np.random.default_rng(queries)
    run = "".join(f"q{q} Q0 d{d} {d} {rng.random():.6f} x\n" for q in range(queries) for d in range(12))
    qrels = "".join(f"q{q} 0 d{d} {rng.integers(3)}\n" for q in range(queries) for d in range(0, 12, 2))
    return ("run.txt", run), ("qrels.txt", qrels)


def scores_of(files, options=None):
    """``files`` has each one's content by its name."""
    sources = tuple(Source(name, data.encode() if isinstance(data, str) else data) for name, data in files.items())
    return ScoreFiles({MAIN: sources}, options=options or ScoreOptions()).read(Limits())


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


CUSTOMERS = """id,day,split,region,age,bought,new,old,note
a,2024-01-01,validation,north,21,1,0.9,0.8,
b,2024-01-01,validation,south,22,0,0.1,0.3,
c,2024-01-01,validation,north,23,0,0.7,0.9,
d,2024-02-01,validation,south,24,1,0.8,0.4,
e,2024-02-01,validation,north,25,1,0.6,0.6,
f,2024-02-01,validation,south,26,0,0.3,0.2,
g,2024-03-01,test,north,27,1,0.95,0.3,
h,2024-03-01,test,north,28,0,0.85,0.2,=SUM(A1)
i,2024-03-01,test,north,29,0,0.2,0.8,
j,2024-04-01,test,south,30,1,0.45,0.1,<b>Late</b> payer
k,2024-04-01,test,south,31,1,0.15,0.7,1/2
l,2024-04-01,test,south,32,0,0.05,0.1,
"""
"""On the validation rows, the best F1 of the new model is at 0.6."""
