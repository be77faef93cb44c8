"""Reproducing a page about a search: from the visitor's own files where they serve, and else from plain copies."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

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
"""Files to download, by name, each with what makes it."""
_VECTOR_FLAGS = {
    RetrievalRole.LABELS: "labels",
    RetrievalRole.CAMERAS: "cameras",
    RetrievalRole.GALLERY: "gallery",
    RetrievalRole.GALLERY_LABELS: "gallery-labels",
    RetrievalRole.GALLERY_CAMERAS: "gallery-cameras",
}


class _RunInput(NamedTuple):
    """How the command and Python each get one run."""

    file: str
    paths: dict[str, str]
    """The flags that name its other files."""
    function: str
    arguments: list[str]


def _run_json(run: Run) -> bytes:
    """The results of each query. Scores become ranks, so that ties stay as they are."""
    results: dict[str, dict[str, float]] = {}
    for query, doc, _ in run.ranked.iter_rows():
        docs = results.setdefault(run.queries[query], {})
        docs[doc] = -len(docs) - 0.5
    return json.dumps(results).encode()


def _qrels_json(run: Run) -> bytes:
    """The judgments of each query. A query without any gets one of 0, so that it still counts."""
    qrels: dict[str, dict[str, float]] = {query: {} for query in run.queries}
    for query, doc, grade in run.qrels.iter_rows():
        qrels[run.queries[query]][doc] = grade
    return json.dumps({query: docs or {"(none)": 0} for query, docs in qrels.items()}).encode()


def _lists_json(lists: LabelLists) -> bytes:
    names = np.array(lists.class_names, object)
    rows = np.split(names[lists.items], lists.lengths.cumsum()[:-1])
    content: dict[str, object] = {"predictions": [row.tolist() for row in rows], "labels": lists.classes}
    if lists.is_counted:
        content["relevant"] = lists.relevant.tolist()
    return json.dumps(content).encode()


def _vectors_npz(vectors: Vectors, labels: np.ndarray) -> bytes:
    extras = {} if vectors.ids is None else {"id": np.array(vectors.ids)}
    buffer = io.BytesIO()
    np.savez(buffer, vectors=vectors.values, label=labels, allow_pickle=False, **extras)
    return buffer.getvalue()


def _cameras_csv(cameras: np.ndarray) -> bytes:
    return pl.DataFrame({"camera": list(map(str, cameras.tolist()))}).write_csv().encode()


def _copy(run: Rankings, name: str, files: Copies) -> _RunInput:
    """Add plain copies of the run's data to ``files``, and return how to read them."""
    if isinstance(run, Embeddings):
        return _copy_embeddings(run, name, files)
    file = f"{name}.json"
    if isinstance(run, LabelLists):
        files[file] = partial(_lists_json, run)
        return _RunInput(file, {}, "evaluate_lists", [f"**json.load(open('{file}'))"])
    assert isinstance(run, Run)
    files[file] = partial(_run_json, run)
    files["qrels.json"] = partial(_qrels_json, run)
    return _RunInput(file, {"qrels": "qrels.json"}, "evaluate_run", [repr(file), "'qrels.json'"])


def _copy_embeddings(run: Embeddings, name: str, files: Copies) -> _RunInput:
    class_names = np.array(run.class_names)
    file = f"{name}.npz"
    files[file] = partial(_vectors_npz, run.own, class_names[run.labels])
    paths = {}
    arguments = [f"np.load('{file}')['vectors']", f"np.load('{file}')['label']"]
    if run.other:
        gallery = f"{name}_gallery.npz"
        files[gallery] = partial(_vectors_npz, run.other, class_names[run.gallery_labels])
        paths["gallery"] = gallery
        arguments.append(f"gallery=np.load('{gallery}')['vectors']")
        arguments.append(f"gallery_labels=np.load('{gallery}')['label']")
    for option, vectors in (("cameras", run.own), ("gallery_cameras", run.other)):
        if vectors and vectors.cameras is not None:
            files[f"{option}.csv"] = partial(_cameras_csv, vectors.cameras)
            paths[option.replace("_", "-")] = f"{option}.csv"
            arguments.append(f"{option}=pd.read_csv('{option}.csv')['camera']")
    arguments.append(f"distance={run.distance!r}")
    return _RunInput(file, paths, "evaluate_embeddings", arguments)


def _is_doubted(run: Run) -> bool:
    """Whether the command would stop and ask about a copy of the run."""
    findings = unlike_ids(run.name, run.name, ranked=run.ranked, judgments=run.qrels)
    return bool(doubts_among([*findings, *seems_reversed(run.name, run.ranked, run.qrels)]))


def _own_paths(page: Page, data: RetrievalData, runs: Sequence[Rankings]) -> dict[str, str] | None:
    """The flags for the visitor's other files, if the command can read each run from the file of its name."""
    kind_state = page.visit.kind_state(RETRIEVAL)
    source = page.view.search
    is_on_screen = page.screen.payload and kind_state.last and kind_state.last[0] == source
    if source not in ("upload", "embeddings") or not is_on_screen:
        return None
    files = kind_state.files.get(source)
    if files is None or files.answers or kind_state.work:
        return None
    if any(map(files.of, (RetrievalRole.BASELINE_GALLERY, RetrievalRole.CHUNK_MAP, RetrievalRole.MORE_QRELS))):
        return None
    if not {run.name for run in runs} <= {file.name for file in files.all}:
        return None
    paths = {flag: file.name for role, flag in _VECTOR_FLAGS.items() for file in files.of(role)}
    for file in (*files.of(MAIN), *files.of(RetrievalRole.QRELS)):
        if files.role(file, data) == "judgments":
            paths["qrels"] = file.name
    if files.encoding:
        paths["encoding"] = files.encoding
    return paths


def _inputs(runs: Sequence[Rankings], own_paths: dict[str, str] | None) -> tuple[list[_RunInput], Copies]:
    """How to read each run, and the copies that this needs. The first has the flags for all the other files."""
    if own_paths and "qrels" in own_paths and "encoding" not in own_paths:  # Python can read these files too
        qrels = repr(own_paths["qrels"])
        return [_RunInput(run.name, own_paths, "evaluate_run", [repr(run.name), qrels]) for run in runs], {}
    files = Copies()
    copies = [_copy(run, name, files) for run, name in zip(runs, ("run", "baseline"), strict=False)]
    if own_paths is not None:
        return [copy._replace(file=run.name, paths=own_paths) for copy, run in zip(copies, runs, strict=True)], files
    if "gallery" in copies[0].paths and len(copies) > 1:
        copies[0].paths["baseline-gallery"] = copies[1].paths["gallery"]
    return copies, files


def recipe(
    page: Page,
    data: RetrievalData,
    runs: Sequence[Rankings],
    settings: RetrievalSettings,
    measure: str = "",
    every: bool = False,
) -> Recipe:
    """The commands and the Python that give the page's numbers.

    The second of two runs is the baseline, on ``measure``. With ``every``, each convention gets lines of its own.
    """
    first = runs[0]
    own_paths = _own_paths(page, data, runs)
    inputs, files = _inputs(runs, own_paths)

    options: dict[str, object] = {"k": list(settings.cuts), "skip_empty": settings.skip_empty}
    if isinstance(first, Run):
        options |= asdict(settings.rules)
        options["min_grade"] = unless(settings.rules.min_grade, 1)
        options["skip_missing"] = settings.skip_missing
    # A copy has its answers made already, but ids that were taken as they stand would be asked about again.
    options["as_is"] = own_paths is None and any(isinstance(run, Run) and _is_doubted(run) for run in runs)

    flags = {name.replace("_", "-"): value for name, value in options.items()} | inputs[0].paths
    subcommand = "retrieval"
    if isinstance(first, Embeddings):
        subcommand = "embeddings"
        flags["distance"] = first.distance
    if len(runs) > 1:
        flags |= {"baseline": inputs[1].file, "measure": measure}
        printed = f"result, baseline, (result.per_query[{measure!r}] - baseline.per_query[{measure!r}]).mean()"
    elif page.slug in ("table", "mistakes", "classes"):  # only JSON has each query and each class
        flags["json"] = True
        printed = "result, result.per_class" if page.slug == "classes" else "result, result.per_query"
    else:
        flags["interval"] = not every
        printed = "result"

    commands = []
    python = []
    conventions = list(CONVENTIONS) if every else [settings.convention]
    for key in conventions:
        chosen = {"convention": unless(key, "trec")}
        commands.append(command(subcommand, inputs[0].file, flags | chosen))
        for variable, run in zip(("result", "baseline"), inputs, strict=False):
            python.append(f"{variable} = {call(run.function, *run.arguments, **options, **chosen)}")
        python.append(f"print({printed}, sep='\\n')")
    return Recipe(commands, script(python), files)
