"""Reproducing a page about a search: from the visitor's own files where they serve, and else from plain copies."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import polars as pl

from metrics.core.doubts import doubts_among
from metrics.kind import MAIN
from metrics.retrieval.embeddings import Embeddings, Vectors
from metrics.retrieval.evaluation import RetrievalSettings
from metrics.retrieval.hits import Rankings, RetrievalData
from metrics.retrieval.id_checks import unlike_ids
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.lists import LabelLists
from metrics.retrieval.measures import CONVENTIONS
from metrics.retrieval.read.files import RetrievalRole
from metrics.retrieval.runs import Run, seems_reversed
from ui.shell.page import Page
from ui.shell.recipes import Recipe, call, command, script, unless

Copies = dict[str, Callable[[], bytes]]
_VECTOR_FLAGS = {
    RetrievalRole.LABELS: "labels",
    RetrievalRole.CAMERAS: "cameras",
    RetrievalRole.GALLERY: "gallery",
    RetrievalRole.GALLERY_LABELS: "gallery-labels",
    RetrievalRole.GALLERY_CAMERAS: "gallery-cameras",
}


def _nested(run: Run, rows: pl.DataFrame, is_run: bool) -> bytes:
    """Scores become ranks, so that ties stay as they are. A query without judgments gets one of 0."""
    nested: dict[str, dict[str, float]] = {} if is_run else {query: {} for query in run.queries}
    for query, doc, value in rows.iter_rows():
        docs = nested.setdefault(run.queries[query], {})
        docs[doc] = -len(docs) - 0.5 if is_run else value
    return json.dumps({query: docs or {"(none)": 0} for query, docs in nested.items()}).encode()


def _lists(lists: LabelLists) -> bytes:
    names = np.array(lists.class_names, object)
    rows = [row.tolist() for row in np.split(names[lists.items], lists.lengths.cumsum()[:-1])]
    counts = {"relevant": lists.relevant.tolist()} if lists.is_counted else {}
    return json.dumps({"predictions": rows, "labels": lists.classes, **counts}).encode()


def _arrays(side: Vectors, labels: np.ndarray) -> bytes:
    extras = {} if side.ids is None else {"id": np.array(side.ids)}
    np.savez(buffer := io.BytesIO(), vectors=side.values, label=labels, allow_pickle=False, **extras)
    return buffer.getvalue()


def _cameras(side: Vectors) -> bytes:
    codes = [] if side.cameras is None else side.cameras.tolist()
    return pl.DataFrame({"camera": list(map(str, codes))}).write_csv().encode()


def _copied(run: Rankings, name: str, files: Copies) -> tuple[str, dict[str, str], list[str], str]:
    """Its file, the flags for its other files, and a function with its arguments. ``files`` gains the copies."""
    if isinstance(run, Run):
        files |= {
            f"{name}.json": partial(_nested, run, run.ranked, True),
            "qrels.json": partial(_nested, run, run.qrels, False),
        }
        return f"{name}.json", {"qrels": "qrels.json"}, [repr(f"{name}.json"), "'qrels.json'"], "evaluate_run"
    if isinstance(run, LabelLists):
        files[f"{name}.json"] = partial(_lists, run)
        return f"{name}.json", {}, [f"**json.load(open('{name}.json'))"], "evaluate_lists"
    assert isinstance(run, Embeddings)
    flags: dict[str, str] = {}
    names = np.array(run.class_names)
    files[f"{name}.npz"] = partial(_arrays, run.own, names[run.labels])
    arguments = [f"np.load('{name}.npz')['vectors']", f"np.load('{name}.npz')['label']"]
    if run.other:
        files[flags.setdefault("gallery", f"{name}_gallery.npz")] = partial(
            _arrays, run.other, names[run.gallery_labels]
        )
        arguments += [
            f"{key}=np.load('{name}_gallery.npz')['{array}']"
            for key, array in (("gallery", "vectors"), ("gallery_labels", "label"))
        ]
    for key, side in (("cameras", run.own), ("gallery_cameras", run.other)):
        if side and side.cameras is not None:
            files[flags.setdefault(key.replace("_", "-"), f"{key}.csv")] = partial(_cameras, side)
            arguments.append(f"{key}=pd.read_csv('{key}.csv')['camera']")
    return f"{name}.npz", flags, [*arguments, f"distance={run.distance!r}"], "evaluate_embeddings"


def _is_doubted(run: Run) -> bool:
    findings = unlike_ids(run.name, run.name, run.ranked["doc"], run.qrels["doc"])
    return bool(doubts_among([*findings, *seems_reversed(run.name, run.ranked, run.qrels)]))


def _own(page: Page, search: RetrievalData, runs: Sequence[Rankings]) -> tuple[list[str], dict[str, str]] | None:
    """Each run's file, and the flags for the other files."""
    kind_state, source = page.visit.kind_state(RETRIEVAL), page.view.search
    if (
        source not in ("upload", "embeddings")
        or not page.screen.payload
        or not kind_state.last
        or kind_state.last[0] != source
    ):
        return None
    files = kind_state.files.get(source)
    if files is None or files.answers or any(run.name not in {file.name for file in files.all} for run in runs):
        return None
    flags = {flag: file.name for role, flag in _VECTOR_FLAGS.items() for file in files.of(role)}
    if files.of(RetrievalRole.BASELINE_GALLERY):
        return None
    judgments = [
        file.name
        for file in (*files.of(MAIN), *files.of(RetrievalRole.QRELS))
        if files.role(file, search) == "judgments"
    ]
    if judgments:
        flags["qrels"] = judgments[-1]
    if files.encoding:
        flags["encoding"] = files.encoding
    return [run.name for run in runs], flags


def recipe(
    page: Page,
    search: RetrievalData,
    runs: Sequence[Rankings],
    settings: RetrievalSettings,
    measure: str = "",
    every: bool = False,
) -> Recipe:
    """The second of two runs is the baseline. ``every`` convention gets lines of its own, if that is asked."""
    first, files = runs[0], Copies()
    copies = [_copied(run, name, files) for run, name in zip(runs, ("run", "baseline"), strict=False)]
    options: dict[str, object] = {"k": list(settings.cuts), "skip_empty": settings.skip_empty}
    if isinstance(first, Run):
        options |= asdict(settings.rules) | {"min_grade": unless(settings.rules.min_grade, 1)}
        options["skip_missing"] = settings.skip_missing
    own = _own(page, search, runs)
    # A copy has its answers made already, but ids that were taken as they stand would be asked about again.
    options["as_is"] = own is None and any(isinstance(run, Run) and _is_doubted(run) for run in runs)
    names, paths = own or ([copy[0] for copy in copies], dict(copies[0][1]))
    if "gallery" in paths and names[0] in files and len(runs) > 1:
        paths["baseline-gallery"] = copies[1][1]["gallery"]
    if names[0] not in files and "qrels" in paths and "encoding" not in paths:  # which Python reads too
        copies, files = [(name, {}, [repr(name), repr(paths["qrels"])], "evaluate_run") for name in names], {}
    flags = {name.replace("_", "-"): value for name, value in options.items()} | paths
    if isinstance(first, Embeddings):
        flags["distance"] = first.distance
    if len(runs) > 1:
        flags |= {"baseline": names[1], "measure": measure}
        change = f"(result.per_query[{measure!r}] - baseline.per_query[{measure!r}]).mean()"
        shown = f"result, baseline, {change}"
    elif page.slug in ("table", "mistakes", "classes"):  # only JSON has each query and each class
        flags["json"] = True
        shown = "result, result.per_class" if page.slug == "classes" else "result, result.per_query"
    else:
        flags["interval"], shown = not every, "result"
    commands, python = [], []
    for key in CONVENTIONS if every else [settings.convention]:
        chosen = {"convention": unless(key, "trec")}
        commands.append(
            command("embeddings" if isinstance(first, Embeddings) else "retrieval", names[0], flags | chosen)
        )
        for name, (_, _, arguments, function) in zip(("result", "baseline"), copies, strict=False):
            python.append(f"{name} = {call(function, *arguments, **options, **chosen)}")
        python.append(f"print({shown}, sep='\\n')")
    return Recipe(commands, script(python), files)
