"""Seeded inputs with nothing wrong in them, from weak, random and tiny models too. None should raise a question."""

import json

import numpy as np
import pandas as pd


def _sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def scores(seed):
    """The command's arguments, and its files."""
    rng = np.random.default_rng(seed)
    rows, skill = int(rng.choice([3, 6, 12, 30, 100, 400, 2000])), rng.choice([0, 0, 0.3, 1, 3, 10])
    if seed % 5 == 0:
        names = ["cat", "dog", "owl", "fox"][: rng.integers(3, 5)]
        label = np.append(np.arange(len(names)), rng.integers(len(names), size=rows))
        odds = np.exp(rng.normal(size=(len(label), len(names))) + skill * np.eye(len(names))[label])
        order = np.argsort(names)
        table = pd.DataFrame((odds / odds.sum(axis=1, keepdims=True))[:, order]).add_prefix("p")
        return "ap a.csv", {"a.csv": table.assign(label=np.array(names)[label]).to_csv(index=False)}
    unit = np.arange(rows) // rng.choice([1, 1, 5, 50])
    label = rng.random(rows) < rng.choice([0.05, 0.2, 0.5])
    label[:2] = True, False
    member = rng.integers(2, size=rows)
    logits = skill * (label - 0.5) + rng.normal(size=rows)[unit] + 0.5 * rng.normal(size=rows) + 0.3 * member
    table = pd.DataFrame({"label": label.astype(int), "score": _sigmoid(logits).round(rng.choice([2, 6]))})
    extras = {
        "customer_id": [f"c{number}" for number in unit],
        "is_member": member,
        "age": rng.integers(18, 90, rows),
        "region": rng.choice(["north", "south", "east"], rows),
        "predicted": (logits > 0).astype(int),
        "spend": rng.exponential(size=rows).round(2),
        "body_weight": rng.normal(70, 10, rows).round(1),
    }
    table = table.assign(**{name: values for name, values in extras.items() if rng.random() < 0.5})
    return "ap a.csv", {"a.csv": table.to_csv(index=False)}


def boxes(seed):
    rng = np.random.default_rng(seed)
    images, classes = int(rng.choice([1, 2, 5, 20, 60])), int(rng.choice([1, 2, 3, 10]))
    count = int(images * rng.choice([1, 3, 8]))
    image, label = rng.integers(images, size=count), 1 + (classes * rng.random(count) ** rng.choice([1, 3])).astype(int)

    def placed(count):
        size = rng.uniform(20, rng.choice([60, 300]), (count, 2))
        return np.hstack([rng.random((count, 2)) * ([640, 480] - size), size])

    box, aim = placed(count), rng.integers(count, size=int(count * rng.choice([0.5, 1, 3])) + 1)
    found = np.abs(box[aim] + rng.normal(size=(len(aim), 4)) * rng.choice([0.02, 0.1, 0.4]) * np.tile(box[aim, 2:], 2))
    found = np.where(rng.random((len(aim), 1)) < rng.choice([0, 0.5, 1]), placed(len(aim)), found)
    guess = rng.integers(1, classes + 1, len(aim)) if rng.random() < 0.8 else np.full(len(aim), classes)
    said = np.where(rng.random(len(aim)) < rng.choice([0, 0.4, 1]), guess, label[aim])
    truth = {
        "images": [{"id": id, "width": 640, "height": 480} for id in range(images)],
        "categories": [{"id": id, "name": f"kind {id}"} for id in range(1, classes + 1)],
        "annotations": [
            {"id": id, "image_id": i, "category_id": c, "bbox": b}
            for id, (i, c, b) in enumerate(zip(image.tolist(), label.tolist(), box.tolist(), strict=True), 1)
        ],
    }
    results = [
        {"image_id": i, "category_id": c, "bbox": b, "score": rng.random()}
        for i, c, b in zip(image[aim].tolist(), said.tolist(), found.tolist(), strict=True)
    ]
    return "detection d.json --truth t.json", {"d.json": json.dumps(results), "t.json": json.dumps(truth)}


def runs(seed):
    rng = np.random.default_rng(seed)
    queries, depth = int(rng.choice([1, 3, 10, 50])), int(rng.choice([1, 2, 5, 20]))
    corpus, skill = depth * int(rng.choice([2, 10, 10_000])), rng.choice([0, 0, 0.5, 3])
    name = rng.choice(["d{}", "{}", "doc_{}", "FT9-{}", "{:05}", "{:x}"])
    run, qrels, has_ranks = [], [], seed % 3
    for query in range(queries):
        relevant = rng.choice(corpus, rng.integers(1, 3), replace=False)
        seen = np.union1d(rng.choice(corpus, depth, replace=False), relevant if skill else relevant[:0])
        merit = rng.normal(size=len(seen)) + skill * np.isin(seen, relevant)
        order = np.argsort(-merit) if has_ranks else np.arange(len(seen))
        for rank, place in enumerate(order, 1):
            doc, score = name.format(seen[place]), f"{merit[place]:.{4 if seed % 2 else 1}f}"
            run.append(f"q{query} Q0 {doc} {rank} {score} r" if has_ranks else f"q{query},{doc},{score}")
        qrels += [f"q{query} 0 {name.format(doc)} 1" for doc in relevant]
    header = [] if has_ranks else ["query,doc,score"]
    return "retrieval run --qrels qrels", {"run": "\n".join(header + run) + "\n", "qrels": "\n".join(qrels) + "\n"}


KINDS = {"Scores": scores, "Boxes": boxes, "Runs": runs}
