"""Writes the files that the manual's walk-throughs use: ``python -m scripts.make_examples examples``.

The scores and the detections are the app's samples, saved as a user would have them. The search is made up here.
"""

import argparse
import itertools
import json
import math
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import polars as pl
from PIL import ImageOps

from metrics.samples import handwriting

_TUMOURS = handwriting.TRUTH_FILE.with_name("tumours.csv")
_DETECTORS = ("old", "new")

_PRODUCTS = ("printer", "keyboard", "monitor", "headset", "router", "scanner", "projector", "speaker")
_TASKS = ("install", "connect", "update", "clean", "return")
_ARTICLES = {
    "How to {task} your {product}": "Follow these steps to {task} the {product}.",
    "If you cannot {task} your {product}": "Check the cable, and then try to {task} the {product} again.",
}
_DEPTH = 10


def write_scores(folder: Path) -> None:
    """Write ``tumours.csv``: each tumour's diagnosis and size, and two models' scores."""
    sample = pl.read_csv(_TUMOURS)
    table = sample.select("malignant", size="Nucleus size", old="Decision tree", new="Logistic regression")
    table.write_csv(folder / "tumours.csv")


def write_detection(folder: Path) -> None:
    """Write pages of handwritten digits into ``images``, their ``truth.csv``, and ``old.csv`` and ``new.csv``."""
    image = pl.format("page{}.png", pl.col("page") + 1).alias("image")
    class_name = pl.format("digit {}", "digit").alias("class")

    objects = pl.read_csv(handwriting.TRUTH_FILE).with_columns(image, class_name)
    objects.select("image", "class", *handwriting.BOX).write_csv(folder / "truth.csv")
    (folder / "images").mkdir(exist_ok=True)
    for page in objects.partition_by("image"):
        ImageOps.invert(handwriting.ink(page)).save(folder / "images" / page["image"][0])

    detections = pl.read_csv(handwriting.FOUND_FILE).with_columns(image, class_name)
    for name, found in zip(_DETECTORS, detections.partition_by("detector"), strict=True):
        found.select("image", "class", "score", *handwriting.BOX).write_csv(folder / f"{name}.csv")


def write_search(folder: Path) -> None:
    """Write a help centre's ``corpus.jsonl``, ``queries.jsonl`` and ``qrels.txt``, and two searches' runs."""
    generator = random.Random(0)
    corpus: dict[str, dict[str, str]] = {}
    queries: dict[str, dict[str, str]] = {}
    qrels = []
    for task, product in itertools.product(_TASKS, _PRODUCTS):
        relevant = []
        for title, text in _ARTICLES.items():
            article = f"d{len(corpus) + 1}"
            words = {"task": task, "product": product}
            corpus[article] = {"title": title.format(**words), "text": text.format(**words)}
            relevant.append(article)
        wordings = {"correct": f"{task} {product}", "mistyped": f"{task} {_mistype(product, generator)}"}
        for spelling, text in wordings.items():
            query = f"q{len(queries) + 1}"
            queries[query] = {"text": text, "spelling": spelling}
            qrels += [f"{query} 0 {article} 1" for article in relevant]

    for name, records in (("corpus.jsonl", corpus), ("queries.jsonl", queries)):
        _write_lines(folder / name, [json.dumps({"_id": key, **fields}) for key, fields in records.items()])
    _write_lines(folder / "qrels.txt", qrels)
    titles = {key: fields["title"] for key, fields in corpus.items()}
    texts = {key: fields["text"] for key, fields in queries.items()}
    _write_lines(folder / "words.txt", _run("words", _words, texts, titles))
    _write_lines(folder / "trigrams.txt", _run("trigrams", _trigrams, texts, titles))


def _mistype(word: str, generator: random.Random) -> str:
    """Return the word with two neighbouring letters swapped."""
    place = generator.randrange(1, len(word) - 1)
    return word[:place] + word[place + 1] + word[place] + word[place + 2 :]


def _words(text: str) -> Counter[str]:
    return Counter(text.lower().split())


def _trigrams(text: str) -> Counter[str]:
    padded = f" {text.lower()} "
    return Counter(padded[start : start + 3] for start in range(len(padded) - 2))


def _cosine(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(count * second[term] for term, count in first.items())
    return shared / (math.hypot(*first.values()) * math.hypot(*second.values()))


def _run(tag: str, terms: Callable[[str], Counter[str]], queries: dict[str, str], titles: dict[str, str]) -> list[str]:
    """Return the lines of a TREC run, which ranks the titles by the terms that they share with each query."""
    index = {article: terms(title) for article, title in titles.items()}
    lines = []
    for query, text in queries.items():
        asked = terms(text)
        scores = {article: round(_cosine(asked, held), 4) for article, held in index.items()}
        best = sorted(scores, key=lambda article: (scores[article], article), reverse=True)[:_DEPTH]
        lines += [f"{query} Q0 {article} {rank} {scores[article]} {tag}" for rank, article in enumerate(best, 1)]
    return lines


def _write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


WRITERS = {"scores": write_scores, "detection": write_detection, "search": write_search}
"""What writes each walk-through's files, by the name of its folder."""


def write_examples(folder: Path) -> None:
    """Write each walk-through's files into a folder of its own, under this one."""
    for name, write in WRITERS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        write(folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the files that the manual's walk-throughs use.")
    parser.add_argument("folder", type=Path)
    write_examples(parser.parse_args().folder)


if __name__ == "__main__":
    main()
