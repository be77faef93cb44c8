"""Reproducing a page about a detector: from the visitor's own files where they serve, and else from COCO's two."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from metrics.core.notes import NONE
from metrics.detection.data import DetectionData
from metrics.detection.exporting import as_data_set, as_results
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import Protocol, protocol_for
from metrics.detection.read.groups import LOOSE_NAMES
from metrics.detection.summary.base import DetectionSummary
from metrics.detection.summary.classes import ClassBreakdown
from metrics.detection.summary.mistakes import DetectionMistakes
from metrics.detection.summary.protocols import Bridge
from metrics.detection.summary.threshold import Threshold
from metrics.detection.summary.working import Working
from metrics.detection.uploads import DetectionFiles, DetectionRole
from ui.shell.page import Page
from ui.shell.recipes import Flags, Recipe, call, command, rule_flags, script, unless

_SIGMAS_FILE = "sigmas.txt"
_FURTHER_RESULTS = {"by": "groups", "sizes": "sizes", "per_class": "thresholds"}
"""For an argument that a question adds, the attribute that has its answer."""


class _Paths(NamedTuple):
    """The files that a command is given."""

    detections: list[str]
    truth: str
    options: dict[str, object]
    """Those that say how to read them."""


def _own_paths(page: Page, models: Sequence[DetectionData]) -> _Paths | None:
    """The visitor's own files, if each side has a path of its own and one set of options reads them all."""
    kind_state = page.visit.kind_state(DETECTION)
    files = kind_state.files.get("upload")
    if not page.screen.payload or not kind_state.last or not isinstance(files, DetectionFiles):
        return None
    source, loaded = kind_state.last
    if source != "upload" or files.encoding:
        return None
    by_role: defaultdict[str, list[str]] = defaultdict(list)
    for file in files.all:
        role = files.role(file, loaded)
        if role.endswith(("image", "images")):
            role = "images"
        by_role[role].append(file.name)
    detection_files = set(by_role.pop("detections", [])) - set(LOOSE_NAMES)
    as_loaded = [data.in_shape(key) for data in loaded.models for key in data.geometries]
    if not all(data.name in detection_files and data in as_loaded for data in models):
        return None
    paths = {role: names[0] for role, names in by_role.items() if len(names) == 1 and names[0] not in LOOSE_NAMES}
    if DetectionRole.TRUTH not in paths or not by_role.keys() <= paths.keys() & {
        DetectionRole.TRUTH,
        "images",
        "class names",
    }:
        return None
    if files.answers.keys() - {data.file for data in loaded.models}:  # such as the ground truth's columns
        return None
    first, *others = (files.options_of(data.file) for data in models)
    if first.as_is or any(other != first for other in others):
        return None
    options = {name: value for name, value in vars(first).items() if name != "as_is"}
    options |= {"images": paths.get("images"), "names": paths.get("class names")}
    return _Paths([data.name for data in models], paths[DetectionRole.TRUTH], options)


def _copies(models: Sequence[DetectionData]) -> tuple[_Paths, dict[str, Callable[[], bytes]]]:
    """The data as COCO's files: their names, and what makes each."""
    names = ["found.json", "baseline.json"][: len(models)]
    files: dict[str, Callable[[], bytes]] = {
        name: partial(as_results, data) for name, data in zip(names, models, strict=False)
    }
    files["truth.json"] = partial(as_data_set, models[0])
    is_as_it_stands = any(data.corrections for data in models)  # the visitor has turned down a correction
    sigmas = getattr(models[0].geometries.get("keypoints"), "sigmas", None)
    metadata = models[0].metadata
    unit = metadata.unit or (NONE if metadata.columns else None)
    return _Paths(names, "truth.json", {"as_is": is_as_it_stands, "sigmas": sigmas, "unit": unit}), files


def _as_flags(options: Mapping[str, object]) -> dict[str, object]:
    """Python's arguments as the command's flags."""
    flags = {name.replace("_", "-"): value for name, value in options.items()}
    size = options.get("image_size")
    if isinstance(size, tuple):
        flags["image-size"] = "{:g}x{:g}".format(*size)
    if options.get("sigmas"):
        flags["sigmas"] = _SIGMAS_FILE
    sides = options.get("sizes")
    if isinstance(sides, tuple):
        flags["sizes"] = ",".join(f"{side:.15g}" for side in sides)
    renames = options.get("class_map")
    if isinstance(renames, Mapping):
        flags["class-map"] = [f"{old}={new}" for old, new in renames.items()]
    return flags


def recipe_for(
    page: Page,
    models: Sequence[DetectionData],
    protocols: Sequence[Protocol],
    question: Flags,
    further: Flags | None = None,
) -> Recipe:
    """The commands and the Python that score the detectors under each protocol.

    The second of two detectors is the baseline. With a ``question``, there is one command, for the first protocol.
    ``further`` are more of Python's arguments, which the command has too.
    """
    files: dict[str, Callable[[], bytes]] = {}
    paths = _own_paths(page, models)
    if paths is None:
        paths, files = _copies(models)
    sigmas = paths.options.get("sigmas")
    if isinstance(sigmas, tuple):
        files[_SIGMAS_FILE] = lambda: "\n".join(map(repr, sigmas)).encode()
    commands: list[str] = []
    python: list[str] = []
    for protocol in dict.fromkeys(protocols):
        usual = protocol_for(models[0], protocol.key)
        options: dict[str, object] = {"protocol": protocol.key}
        if protocol.ious != usual.ious:
            options["iou"] = protocol.ious[0]
        options["max_detections"] = unless(protocol.max_detections, usual.max_detections)
        options |= {**paths.options, **(further or {})}
        if models[0].other_geometries:
            options["shape"] = models[0].geometry.key
        flags = {"truth": paths.truth} | _as_flags(options)
        if len(paths.detections) > 1:
            flags["baseline"] = paths.detections[1]
        if not (commands and question):
            commands.append(command("detection", paths.detections[0], {**flags, **question}))
        for name in paths.detections:
            python.append(f"result = {call('evaluate_detections', repr(name), repr(paths.truth), **options)}")
            shown = ["result", "result.per_class"]
            shown += [f"result.{name}" for key, name in _FURTHER_RESULTS.items() if options.get(key) is not None]
            python.append(f"print({', '.join(shown)}, sep='\\n')")
        if len(paths.detections) > 1:
            both = {name: name for name in reversed(paths.detections)}
            python.append(f"print({call('compare_detectors', repr(both), repr(paths.truth), **options)})")
    return Recipe(commands, script(python), files)


def _further_options(summary: DetectionSummary) -> dict[str, object]:
    """Python's arguments for the slices, the sizes or the thresholds that a summary shows."""
    settings = summary.settings
    if isinstance(summary, ClassBreakdown):
        return {"by": summary.by_slice.column or None, "sizes": settings.sizes or None}
    if not isinstance(summary, Threshold):
        return {}
    rule = {"at": settings.confidence} if settings.confidence is not None else rule_flags(settings.rule)
    return {
        **(rule or {"beta": 1}),
        "per_class": settings.per_class and settings.confidence is None,
        "choose_on": list(settings.choose_on) or None,
    }


def recipe(page: Page, summary: DetectionSummary) -> Recipe:
    """The commands and the Python that give the summary's numbers."""
    question: dict[str, object] = {}
    protocols = [summary.protocol]
    if isinstance(summary, Bridge):
        if summary.settings.only_that_iou:
            protocols = [summary.single]
            question["iou"] = summary.settings.iou
        if not summary.changes_shape:
            protocols.append(summary.end)
        question |= {"explain": True, "bridge": summary.end_key}
    elif isinstance(summary, DetectionMistakes | Working):
        protocols = [summary.single]
        question["explain"] = isinstance(summary, DetectionMistakes)
    elif isinstance(summary, Threshold):
        protocols = [summary.single]
    elif summary.settings.iou != 0.5:
        protocols.append(summary.single)
    return recipe_for(page, [summary.data], protocols, question, _further_options(summary))
