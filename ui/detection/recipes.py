"""Reproducing a page about a detector: from the visitor's own files where they serve, and else from COCO's two."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from metrics.core.series import Series
from metrics.detection.data import DetectionData, Instances
from metrics.detection.geometry.boxes import Boxes
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import PROTOCOLS, Protocol
from metrics.detection.read.groups import LOOSE_NAMES
from metrics.detection.summary.base import DetectionSummary
from metrics.detection.summary.mistakes import DetectionMistakes
from metrics.detection.summary.protocols import Bridge
from metrics.detection.summary.threshold import Threshold
from metrics.detection.summary.working import Working
from metrics.detection.uploads import DetectionFiles
from metrics.present.downloads import csv_bytes
from metrics.scores.presets import ROWS_FILE, rows_table
from ui.shell.page import Page
from ui.shell.recipes import Flags, Recipe, call, command, rule_flags, script, unless

_SCALE = 1e9
"""For fractions of pictures of unknown size: so large that VOC's extra pixel changes nothing."""


def _records(data: DetectionData, side: Instances, **columns: np.ndarray) -> list[dict[str, object]]:
    box = Boxes.around(side.shapes).xywh.T * (1 if data.in_pixels else _SCALE)
    columns = {"image_id": side.image, "category_id": side.label, "bbox": box, **columns}
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]


def _results(data: DetectionData) -> bytes:
    return json.dumps(_records(data, data.detections, score=data.detections.score)).encode()


def _truth(data: DetectionData) -> bytes:
    truth, ids = data.truth, np.arange(len(data.truth.image)) + 1
    flags = {"iscrowd": truth.crowd.astype(int), "difficult": truth.difficult.astype(int)}
    data_set = {
        "images": [{"id": id, "file_name": name} for id, name in enumerate(data.images)],
        "categories": [{"id": id, "name": name} for id, name in enumerate(data.classes)],
        "annotations": _records(data, truth, id=ids, area=truth.area, **flags),
    }
    return json.dumps(data_set).encode()


def _own(page: Page, models: Sequence[DetectionData]) -> tuple[list[str], str, dict[str, object]] | None:
    """Each detector's path, the truth's, and the options that read them; if each has a path of its own."""
    kind_state = page.visit.kind_state(DETECTION)
    files = kind_state.files.get("upload")
    if not (
        page.screen.payload and kind_state.last and kind_state.last[0] == "upload" and isinstance(files, DetectionFiles)
    ):
        return None
    by_role: dict[str, list[str]] = {}
    for file in files.all:
        role = files.role(file, kind_state.last[1])
        by_role.setdefault("pictures" if role.endswith(("image", "images")) else role, []).append(file.name)
    paths = {role: names[0] for role, names in by_role.items() if len(names) == 1 and names[0] not in LOOSE_NAMES}
    found = [name for name in by_role.pop("detections", []) if name not in LOOSE_NAMES]
    is_known = by_role.keys() <= paths.keys() & {"truth", "pictures", "class names"} and "truth" in paths
    if (
        not is_known
        or files.encoding
        or any(data.name not in found or data not in kind_state.last[1].models for data in models)
    ):
        return None
    if any(files.answers.keys() - {data.file for data in kind_state.last[1].models}):  # such as the truth's columns
        return None
    said = [files.options_of(data.file) for data in models]
    if any(one != said[0] or one.as_is for one in said):
        return None
    options = {name: value for name, value in vars(said[0]).items() if name != "as_is"}
    options |= {"images": paths.get("pictures"), "names": paths.get("class names")}
    return [data.name for data in models], paths["truth"], options


def recipe_for(page: Page, models: Sequence[DetectionData], protocols: Sequence[Protocol], question: Flags) -> Recipe:
    """The second of two detectors is the baseline. ``question`` goes with the first protocol."""
    files: dict[str, Callable[[], bytes]] = {}
    if not (own := _own(page, models)):
        files = {
            name: partial(_results, one) for name, one in zip(("found.json", "baseline.json"), models, strict=False)
        }
        as_is: dict[str, object] = {"as_is": any(data.corrections for data in models)}  # as the visitor has taken them
        own, files = (list(files), "truth.json", as_is), files | {"truth.json": partial(_truth, models[0])}
    names, truth, reading = own
    commands: list[str] = []
    python: list[str] = []
    for protocol in dict.fromkeys(protocols):
        usual = PROTOCOLS[protocol.key]
        options: dict[str, object] = {
            "protocol": protocol.key,
            "iou": None if protocol.ious == usual.ious else protocol.ious[0],
            "max_detections": unless(protocol.max_detections, usual.max_detections),
            **reading,
        }
        flags = {"truth": truth} | {name.replace("_", "-"): value for name, value in options.items()}
        if isinstance(size := reading.get("image_size"), tuple):
            flags["image-size"] = "{:g}x{:g}".format(*size)
        if isinstance(renames := reading.get("class_map"), Mapping):
            flags["class-map"] = [f"{old}={new}" for old, new in renames.items()]
        if len(names) > 1:
            flags["baseline"] = names[1]
        if not (commands and question):
            commands.append(command("detection", names[0], {**flags, **question}))
        for name in names:
            python += [f"result = {call('evaluate_detections', repr(name), repr(truth), **options)}"]
            python += ["print(result, result.per_class, sep='\\n')"]
    return Recipe(commands, script(python), files)


def _confidence(summary: Threshold) -> Recipe:
    """The confidence, and its outcomes on these pictures, from the detections as they were judged."""
    verdicts, by_hand = summary.verdicts, summary.settings.confidence
    judged, total = np.flatnonzero(verdicts.is_tp | verdicts.is_fp), int(verdicts.totals.sum())
    rows = Series("score", verdicts.is_tp[judged], verdicts.ranked.score[judged])
    rule = rule_flags(summary.settings.rule) if by_hand is None else {"at": by_hand}
    columns = "rows['label']", "rows['score']"
    point = call("choose_threshold", *columns, **rule, total_positives=total, as_is=True)
    point = point if by_hand is None else f"{call('pr_curve', *columns, total_positives=total)}.at(float('{by_hand}'))"
    python = [f"rows = pd.read_csv({ROWS_FILE!r})", f"point = {point}"]
    flags = {"label": "label", "score": "score", "total-positives": total, **rule, "as-is": True}
    files = {ROWS_FILE: lambda: csv_bytes(rows_table(rows))}
    return Recipe(
        [command("threshold", ROWS_FILE, flags)],
        script([*python, "print(point, point.precision, point.recall)"]),
        files,
    )


def recipe(page: Page, summary: DetectionSummary) -> Recipe:
    if isinstance(summary, Threshold):
        return _confidence(summary)
    if isinstance(summary, Bridge):
        first = summary.single if summary.settings.only_that_iou else summary.protocol
        asked = {"iou": summary.settings.iou} if summary.settings.only_that_iou else {}
        return recipe_for(
            page, [summary.data], [first, summary.end], asked | {"explain": True, "bridge": summary.end.key}
        )
    if isinstance(summary, DetectionMistakes | Working):
        return recipe_for(page, [summary.data], [summary.single], {"explain": isinstance(summary, DetectionMistakes)})
    protocols = [summary.protocol, summary.single] if summary.settings.iou != 0.5 else [summary.protocol]
    return recipe_for(page, [summary.data], protocols, {})
