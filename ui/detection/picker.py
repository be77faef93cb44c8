"""The sidebar for detection, and the boxes that it leads to."""

from dataclasses import replace
from functools import cache, partial

import streamlit as st

from metrics.core.errors import InputError, Note, Option
from metrics.core.memo import remembered
from metrics.detection.boxes import Detectors
from metrics.detection.kind import DETECTION
from metrics.detection.read.files import DetectionFiles, Role
from metrics.detection.read.groups import bundled
from metrics.detection.read.listed import LAYOUTS
from metrics.detection.read.options import Options, size_of
from metrics.detection.simulated import Faults, simulate
from metrics.kind import MAIN, Files
from metrics.samples import DIGITS_CREDIT
from metrics.samples.handwriting import handwriting
from metrics.tables.source import Source
from ui.shell import controls, memory, show
from ui.shell.picker import Picker
from ui.shell.sources import BOX_SOURCES
from ui.shell.uploads import outcome, uploader
from ui.shell.view import Setting, View
from ui.shell.visit import Visit

_FAULTS = {
    "loose": "Loose boxes",
    "confused": "Confused classes",
    "duplicates": "Duplicates",
    "false_alarms": "False alarms",
    "misses": "Misses",
}
_BASELINE = Faults(loose=0.4, confused=0.15, misses=0.2)
_HANDWRITING = f"A small trained network finds real digits, laid out on pages by code. Data: {DIGITS_CREDIT}"
_CURES = {
    Option.BOXES: "Read them that way",
    Option.TRUTH_BOXES: "Read the truth that way",
    Option.CLASS_SHIFT: "Shift the classes",
    Option.RESCALE: "Scale them back",
    Option.DROP_REPEATS: "Count each once",
}


def _simulate(scenes: int, seed: int, faults: Faults, with_baseline: bool) -> Detectors:
    baseline = [simulate(scenes, seed, _BASELINE, "Simulated baseline", luck=1)] if with_baseline else []
    detectors = Detectors((*baseline, simulate(scenes, seed, faults)))
    return memory.claim(detectors, DETECTION.weigh(detectors))


_usual = cache(partial(_simulate, View.scenes, View.seed, Faults()))
"""The same for every visitor, so its results are worked out once."""


@remembered(keep=2)
def _visitors(visit: Visit, scenes: int, seed: int, faults: Faults, with_baseline: bool) -> Detectors:
    return _simulate(scenes, seed, faults, with_baseline)


def simulated(visit: Visit, with_baseline: bool = False) -> Detectors:
    view = visit.view
    recipe = view.scenes, view.seed, Faults(**{name: getattr(view, name) for name in _FAULTS})
    is_usual = recipe == (View.scenes, View.seed, Faults())
    return _usual(with_baseline) if is_usual else _visitors(visit, *recipe, with_baseline)


class BoxPicker(Picker[Detectors]):
    kind, sources = DETECTION, BOX_SOURCES

    @property
    def files(self) -> DetectionFiles | None:
        files = self.held.files.get("upload")
        return files if isinstance(files, DetectionFiles) and self.visit.source(DETECTION) == "upload" else None

    def opening(self) -> Detectors:
        return simulated(self.visit)

    def given(self, source: str) -> Detectors | None:
        if source == "simulated":
            return self.opening()
        if source == "handwriting":
            show.text(_HANDWRITING, "small")
            return handwriting(False)
        if (files := self.files) is None:
            return None
        self.loaded(source, result := self.read(files))
        self._options(files, isinstance(result, InputError) and result.option is not None)
        if isinstance(result, InputError):
            raise InputError(result.note)
        return result

    def receive(self, sources: tuple[Source, ...], role: str = MAIN) -> None:
        """Files that are complete in themselves replace the rest. Any others join them."""
        try:
            new = bundled(sources)
        except InputError as error:
            self.visit.link_faults = [error.note]
            return
        tries, before = [DetectionFiles().adding(role, new)], self.held.files.get("upload")
        if isinstance(before, DetectionFiles):
            namesakes = [file for file in before.all if file.name in {source.name for source in new}]
            for kept in (before, before.without(*namesakes)):  # one more; or a correction
                tries.append(replace(kept.adding(role, new), encoding=before.encoding, options=before.options))
        working = (files for files in tries if not isinstance(outcome(DETECTION, files), InputError))
        self.load("upload", next(working, tries[-1]))

    def why_apart(self, files: Files[Detectors], both: Files[Detectors]) -> str:
        alone, together = outcome(DETECTION, files), outcome(DETECTION, both)
        if isinstance(alone, InputError) or isinstance(together, InputError):
            return ""
        if len(together.models) > len(alone.models):
            return ""
        return "Both cannot be kept: detectors are compared on the same pictures, and these share none."

    def _set(self, **options: Setting) -> None:
        if files := self.files:
            try:
                self.held.files["upload"] = replace(files, options=replace(files.options, **options))
                self.visit.link_faults = []
            except InputError as error:
                self.visit.link_faults = [error.note]

    def _set_size(self, text: str) -> None:
        try:
            self._set(image_size=size_of(text) if text.strip() else None)
        except InputError as error:
            self.visit.link_faults = [error.note]

    def advise(self, note: str, key: str) -> None:
        """With a button, if one click can mend it."""
        cures = note.cures if isinstance(note, Note) else ()
        if cures and cures[0].option is Option.MAX_DETECTIONS:
            show.curable(note, "Keep them all", partial(self.visit.change, max_detections=int(cures[0].value)), key)
        elif cures and (files := self.files):
            show.curable(note, _CURES[cures[0].option], partial(self._set, **vars(files.options.cured(*cures))), key)
        else:
            show.callout(note, "warning")

    def _options(self, files: DetectionFiles, needed: bool) -> None:
        options = files.options

        def tie(name: str, empty: Setting = "") -> controls.Tie:
            value = getattr(options, name)
            return controls.held(
                name, empty if value is None else value, lambda new: self._set(**{name: None if new == "" else new})
            )

        with st.expander("More about the files", expanded=needed):
            size = "{:g}x{:g}".format(*options.image_size) if options.image_size else ""
            st.text_input(
                "Size of the pictures", placeholder="Such as 640x480", **controls.held("size", size, self._set_size)
            )
            layouts = {"": "Work it out"} | {key: words.capitalize() for key, words in LAYOUTS.items()}
            controls.select("A detection's four numbers", layouts, tie("boxes"))
            controls.select("A true box's four numbers", layouts, tie("truth_boxes"))
            shift = controls.clearable(tie("class_shift", None))
            st.number_input("Add to the detections' classes", -1000, 1000, placeholder="Work it out", **shift)
            st.text_input("The network's scale", placeholder="Such as letterboxed:640x640", **tie("rescale"))
            st.toggle("Count identical detections once", **tie("drop_repeats"))
            controls.encoding(
                "box_encoding",
                files.encoding,
                lambda name: self.held.files.update(upload=replace(files, encoding=name)),
            )

    def _faults(self) -> None:
        with st.expander("The simulated detector's faults", expanded=True), st.container(gap="xxsmall"):
            for name, label in _FAULTS.items():
                controls.slider(label, name, step=0.05)
            with st.container(horizontal=True, wrap=False):
                controls.number("Scenes", "scenes")
                controls.number("Seed", "seed")

    def more(self, data: Detectors) -> None:
        self.uploader("Upload detections, truth and pictures")
        self.uploader("Or a whole folder", folder=True)
        if self.visit.source(DETECTION) == "simulated":
            self._faults()
        with st.expander("Files: help and more"):
            show.text(
                "COCO, YOLO, VOC, CVAT, LabelMe, text files or a table, or a zip of them, all at once or in turn. "
                "Add a classes.txt to name class numbers, and more detections to compare them.",
                "small",
            )
            for role in Role:
                uploader(f"The {role}, if not recognised", role, partial(self.receive, role=role), several=True)
            controls.number(
                "Detections kept, for each picture and class", "max_detections", placeholder="As the protocol"
            )

    def unusual(self) -> None:
        """What the visitor has said about the files, since it changes the numbers from out of sight."""
        options, most = self.files.options if self.files else Options(), self.visit.view.max_detections
        words = [
            options.boxes and f"detections read as {LAYOUTS[options.boxes]}",
            options.truth_boxes and f"true boxes read as {LAYOUTS[options.truth_boxes]}",
            options.class_shift and f"classes shifted by {options.class_shift:+}",
            options.rescale and f"boxes scaled back from {options.rescale}",
            options.drop_repeats and "identical detections once",
            most and f"up to {most:,} detections for each picture and class",
        ]

        def reset() -> None:
            self._set(**vars(Options(options.image_size)))
            self.visit.change(max_detections=None)

        show.unusual([one for one in words if isinstance(one, str)], reset, "boxes")
