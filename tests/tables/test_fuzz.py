"""Damaged files end in a result or in our own error, and never in anything else."""

import gzip
import io
import random
import re
import zipfile

import pytest

import metrics
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.kind import MAIN
from metrics.retrieval.evaluation import RetrievalSettings, evaluate
from metrics.retrieval.read.files import read_rankings
from metrics.retrieval.read.vectors import VectorFiles, read_embeddings
from metrics.scores.read.files import ScoreFiles
from metrics.scores.read.roles import ScoreOptions
from metrics.scores.read.streaming import count_files
from metrics.tables.source import Source
from tests.retrieval.test_layouts import IDS
from tests.retrieval.test_retrieval_files import EMBEDDINGS, JUDGMENTS, LISTS, RUNS
from tests.samples import TREC_QRELS, TREC_RUN
from tests.scores.test_class_files import MULTI_CLASS, MULTI_LABEL
from tests.scores.test_layouts import BINARY, CLASSES, is_workbook
from tests.scores.test_score_files import FORMS, TWO_FILES, WITH_A_NOTE

ROUNDS = 100
LIMITS = Limits(unpacked_mb=20, rows=10_000, cells=100_000)
PIECES = [
    *(bytes([code]) for code in b',;\t| \n\r"#%-.01[]{}:\\\0\xff\x1f'),
    *b"nan inf 1e999 null true label score id query rank TP total [] {} 99999999999999999999 \\ud800".split(),
    *"é ² ٣ \ufeff \u00a0 \u2028".encode().split(b" "),
    b"",
]


def damaged(data, chance):
    if data.startswith(b"\x1f\x8b") and chance.random() < 0.5:
        return gzip.compress(damaged(gzip.decompress(data), chance), mtime=0)
    if data.startswith(b"PK") and chance.random() < 0.8:
        return damaged_inside(data, chance)
    is_binary = data.startswith((b"PK", b"PAR1", b"\x93NUMPY", b"\x1f\x8b"))
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        move = 0 if is_binary and chance.random() < 0.9 else chance.randrange(1, 7)
        lines = data.splitlines(keepends=True) or [b""]
        words = re.findall(rb"[\w.]+", data) or [b"x"]
        if move == 0:
            data = data[:start] + chance.randbytes(1) + data[start + 1 :]
        elif move == 1:
            data = data[:start]
        elif move == 2:
            data = b"".join(chance.choices(lines, k=chance.randint(1, len(lines) + 1)))
        elif move in (3, 4):
            data = data.replace(chance.choice(words), chance.choice(PIECES), chance.choice([1, -1]))
        else:
            data = data[:start] + chance.choice(PIECES) + data[start + chance.randrange(4) :]
    return data


def damaged_inside(data, chance):
    """A sound archive with one damaged member, which gets past the checksum."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        target = chance.choice(
            [name for name in old.namelist() if re.search("sheet|workbook|Strings|npy|csv|parquet", name)]
        )
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), chance) if name == target else old.read(name))
    return buffer.getvalue()


def scores(first, second=None, *, chance, **_):
    options = ScoreOptions(drop_missing=chance.random() < 0.5)
    sources = {MAIN: (first,), "labels": (second,) if second else ()}
    found = ScoreFiles(sources, options=options, finds_classes=chance.random() < 0.5).read(LIMITS)
    return [series.every_ap()["step"] for series in found.series if series.positives]


def rankings(first, second=None, **_):
    return [evaluate(run, RetrievalSettings(cuts=(2,))).mean["map"] for run in read_rankings([first], second, LIMITS)]


def embeddings(first, second=None, **_):
    return [
        evaluate(
            read_embeddings(VectorFiles(first, second), None, "cosine", LIMITS), RetrievalSettings(cuts=(2,))
        ).mean["map"]
    ]


def counts(source, *, folder, **_):
    (folder / source.name).write_bytes(source.data)
    table, _ = count_files([folder / source.name], "label", "score", None, lambda share: None).table(None, None)
    assert table["score"].is_unique().all()
    return [metrics.Curve.from_counts(*table).ap()] if table["positives"].sum() else []


def forms(*prefixes):
    return [(content,) for name, content in FORMS.items() if name.startswith(prefixes)]


TEXTS = [(content,) for name, content in FORMS.items() if isinstance(content, str) and not name.startswith("json")]
KINDS = {
    "text": (scores, TEXTS + [entry[:1] for entry in WITH_A_NOTE.values()]),
    "json": (scores, forms("json")),
    "xlsx": (scores, forms("xlsx")),
    "parquet": (scores, [*forms("parquet"), (MULTI_CLASS["lists in parquet"],)]),
    "layouts": (scores, [(entry[0],) for entry in {**BINARY, **CLASSES}.values() if not is_workbook(entry[0])]),
    "id lists": (rankings, [tuple(filter(None, entry[:2])) for entry in IDS.values()]),
    "numpy": (scores, forms("np")),
    "gzip": (scores, forms("gzip")),
    "two files": (scores, list(TWO_FILES.values())),
    "classes": (scores, [(c,) for c in MULTI_CLASS.values()] + [tuple(f.values()) for f in MULTI_LABEL.values()]),
    "runs": (rankings, [(run, TREC_QRELS) for run in RUNS.values()] + [(TREC_RUN, q) for q in JUDGMENTS.values()]),
    "lists": (rankings, [(content,) for content in LISTS.values()]),
    "embeddings": (embeddings, [tuple(filter(None, files)) for files in EMBEDDINGS.values()]),
    "counts": (counts, forms("csv", "gzip", "parquet", "semicolons", "line breaks", "printed")),
}


def read(kind, files, chance, folder):
    return KINDS[kind][0](*map(Source, ("one.dat", "two.dat"), files), chance=chance, folder=folder)


def attempt(kind, seed, folder):
    """The results for one damaged sample, or the message that refused it."""
    chance = random.Random(f"{kind} {seed}")
    files = [content.encode() if isinstance(content, str) else content for content in chance.choice(KINDS[kind][1])]
    target = chance.randrange(len(files))
    files[target] = damaged(files[target], chance)
    try:
        return read(kind, files, chance, folder)
    except InputError as error:
        return str(error)
    except BaseException as error:
        error.add_note(f"seed {seed}: {files}")
        raise


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_files(kind, tmp_path):
    outcomes = [
        attempt(kind, seed, tmp_path)
        for seed in range(
            {"parquet": 3 * ROUNDS, "layouts": 4 * ROUNDS, "id lists": 3 * ROUNDS, "xlsx": ROUNDS // 2}.get(
                kind, ROUNDS
            )
        )
    ]
    refusals = [outcome for outcome in outcomes if isinstance(outcome, str)]
    assert 0.1 < len(refusals) / len(outcomes) < 0.97, "the damage is too light or too heavy to reach the readers"
    assert [message for message in refusals if not re.search(r"\b(one|two)\.dat\b|'label'", message)] == []
    assert [message for message in refusals if len(message) > 1500 or not message.endswith((".", "?"))] == []
    results = [value for outcome in outcomes if not isinstance(outcome, str) for value in outcome]
    assert all(0 <= value <= 1 + 1e-12 for value in results)
