"""The sidebar for detection, and the boxes that it leads to."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.memo import memoize
from metrics.core.notes import Note, Option
from metrics.detection.box_formats import BOX_FORMATS
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.kind import DETECTION
from metrics.detection.options import DetectionOptions, class_map_of, sigmas_of, size_of
from metrics.detection.read.formats.pointing import ColumnsNeeded
from metrics.detection.read.groups import bundled
from metrics.detection.simulated import Faults, simulate
from metrics.detection.simulated_shapes import with_shape
from metrics.detection.uploads import DetectionFiles, DetectionRole
from metrics.detection.written_shapes import ANGLES
from metrics.kind import MAIN, Files
from metrics.samples import drone, handwriting
from metrics.tables.source import Source
from ui.detection.columns import point_at_columns
from ui.settings.detection import DETECTION_SOURCES, SCOPE_SETTINGS
from ui.settings.fields import Setting
from ui.settings.view import View
from ui.shell import controls, memory, show
from ui.shell.callbacks import button
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader
from ui.shell.visit import Visit

_FAULTS = {
    "loose": "Localisation errors",
    "confused": "Confused classes",
    "duplicates": "Duplicates",
    "false_alarms": "False positives",
    "misses": "Misses",
}
_BASELINE = Faults(loose=0.4, confused=0.15, misses=0.2)
STORIES = {"drone": drone.STORY, "handwriting": handwriting.STORY}
"""What each sample is, with its credit."""
_FIX_LABELS = {
    Option.ANGLES: "Read them that way",
    Option.BOXES: "Read them that way",
    Option.TRUTH_BOXES: "Read the ground truth that way",
    Option.CLASS_SHIFT: "Shift the classes",
    Option.CLASS_MAP: "Map the classes",
    Option.RESCALE: "Scale them back",
    Option.DROP_REPEATS: "Count each once",
    Option.JOIN_IMAGES: "Join them that way",
    Option.SKIP_MISSING: "Skip them",
}


def _simulate(source: str, scenes: int, seed: int, faults: Faults, shape: str, with_baseline: bool) -> Detectors:
    def detector(faults: Faults, name: str, luck: int) -> DetectionData:
        if source == "drone":
            return drone.simulate_on_drone_images(seed, faults, name, luck)
        boxes = simulate(scenes, seed, faults, name, luck)
        return boxes if shape == "box" else with_shape(boxes, shape, faults, seed, luck)

    models = [detector(faults, "Simulated detector", luck=0)]
    if with_baseline:
        models.insert(0, detector(_BASELINE, "Simulated baseline", luck=1))
    detectors = Detectors(tuple(models))
    return memory.claim(detectors, DETECTION.weigh(detectors))


_usual = cache(_simulate)
"""The same for every visitor, so its results are worked out once."""


@memoize(keep=2)
def _visitors(
    visit: Visit, source: str, scenes: int, seed: int, faults: Faults, shape: str, with_baseline: bool
) -> Detectors:
    return _simulate(source, scenes, seed, faults, shape, with_baseline)


def simulated(visit: Visit, with_baseline: bool = False) -> Detectors:
    """The simulated detector with the view's faults; after a fixed baseline, if that is asked for.

    It is on the drone's images, unless the view is on made-up scenes.
    """
    view = visit.view
    source = "simulated" if view.boxes == "simulated" else "drone"
    faults = Faults(**{name: getattr(view, name) for name in _FAULTS})
    shape = (view.shape or "box") if source == "simulated" else "box"
    recipe = source, view.scenes, view.seed, faults, shape, with_baseline
    is_usual = (view.scenes, view.seed, faults) == (View.scenes, View.seed, Faults())
    return _usual(*recipe) if is_usual else _visitors(visit, *recipe)


def _said(options: DetectionOptions) -> list[str]:
    """The options for one detector's file, in words."""
    words = [
        options.boxes and f"detections read as {BOX_FORMATS[options.boxes]}",
        options.class_shift and f"classes shifted by {options.class_shift:+}",
        options.class_map and "the classes mapped",
        options.rescale and f"boxes scaled back from {options.rescale}",
        options.drop_repeats and "identical detections once",
        options.join_images and f"images joined by {options.join_images}",
        options.angles and f"angles in {ANGLES[options.angles][0]}",
        options.as_is and "the detections as they stand",
    ]
    return [one for one in words if isinstance(one, str)]


def _map_text(class_map: Mapping[str, str] | str | None) -> str:
    if isinstance(class_map, Mapping):
        return "\n".join(f"{old}={new}" for old, new in class_map.items())
    return class_map or ""


class DetectionPicker(Picker[Detectors]):
    """The sidebar for detection."""

    kind, sources = DETECTION, DETECTION_SOURCES

    @property
    def files(self) -> DetectionFiles | None:
        files = self.kind_state.files.get("upload")
        return files if isinstance(files, DetectionFiles) and self.visit.source(DETECTION) == "upload" else None

    def opening(self) -> Detectors:
        return simulated(self.visit)

    def given(self, source: str) -> Detectors | None:
        show.text(STORIES.get(source), "small")
        if source in ("drone", "simulated"):
            return self.opening()
        if source == "handwriting":
            return handwriting.handwriting(False)
        files = self.files
        if files is None:
            return None
        result = self.read(files)
        self.loaded(source, result)
        self._options(files, result)
        if isinstance(result, InputError) and isinstance(result.note, ColumnsNeeded):
            with self.page.messages:
                point_at_columns(result.note, partial(self._set, result.note.file))
            self.is_asking = True
            return None
        self._pointed_at(files)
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
        tries = [DetectionFiles().adding(role, new)]
        before = self.kind_state.files.get("upload")
        if isinstance(before, DetectionFiles):
            namesakes = [file for file in before.all if file.name in {source.name for source in new}]
            for kept in (before, before.without(*namesakes)):  # one more; or a correction
                tries.append(replace(kept.adding(role, new), encoding=before.encoding, options=before.options))
        working = (files for files in tries if not isinstance(outcome(DETECTION, files), InputError))
        chosen = next(working, tries[-1])
        scope = {name: getattr(self.visit.view, name) for name in SCOPE_SETTINGS}
        is_added_to = self.visit.source(DETECTION) == "upload" and len(chosen.all) > len(new)
        self.load("upload", chosen)
        if is_added_to:
            self.visit.view = self.visit.view.changed(**scope)

    def why_apart(self, files: Files[Detectors], both: Files[Detectors]) -> str:
        alone = outcome(DETECTION, files)
        together = outcome(DETECTION, both)
        if isinstance(alone, InputError) or isinstance(together, InputError):
            return ""
        if len(together.models) > len(alone.models):
            return ""
        return "Both cannot be kept: detectors are compared on the same images, and these share none."

    def _set(self, file: str, **options: Setting) -> None:
        """Set options for one detector's file; or, without one, for them all."""
        files = self.files
        if files is None:
            return
        try:
            checked = replace(files.options_of(file), **options)
        except InputError as error:
            self.visit.link_faults = [error.note]
            return
        if file:
            self.kind_state.files["upload"] = files.with_options(file, **options)
        else:
            self.kind_state.files["upload"] = replace(files, options=checked)
        self.visit.link_faults = []

    def _set_size(self, text: str) -> None:
        try:
            self._set("", image_size=size_of(text) if text.strip() else None)
        except InputError as error:
            self.visit.link_faults = [error.note]

    def _set_class_map(self, file: str, text: str) -> None:
        try:
            self._set(file, class_map=class_map_of([line.strip() for line in text.splitlines() if line.strip()]))
        except InputError as error:
            self.visit.link_faults = [error.note]

    def advise(self, note: str, key: str) -> None:
        """Draw a piece of advice, with a button if one click can follow it."""
        fixes = note.fixes if isinstance(note, Note) else ()
        if fixes and fixes[0].option is Option.MAX_DETECTIONS:
            show.fixable(note, "Keep them all", partial(self.visit.change, max_detections=int(fixes[0].value)), key)
        elif isinstance(note, Note) and fixes and self.files:
            show.fixable(note, _FIX_LABELS[fixes[0].option], partial(self.answer, note.file, fixes[0]), key)
        else:
            show.callout(note, "warning")

    def _pointed_at(self, files: DetectionFiles) -> None:
        """A way back to the columns of each file, once the visitor has pointed at them."""
        for place, (file, own) in enumerate(files.answers.items()):
            if own.get("columns"):
                undo = partial(self._set, file, columns=None)
                show.undoable(f"You chose the columns of {file}.", undo, f"columns_{place}", "Change")

    def _whose(self, files: DetectionFiles) -> str:
        """The detector whose file the options are for. The latest is the likeliest to need them."""
        detectors = files.detectors
        if len(detectors) > 1:
            return st.selectbox(
                "For the detections in", detectors, len(detectors) - 1, key=f"whose_{hash(tuple(detectors))}"
            )
        return next(iter(detectors), "")

    def _options(self, files: DetectionFiles, result: Detectors | InputError) -> None:
        def binding(file: str, name: str, empty: Setting = "") -> controls.Binding:
            value = getattr(files.options_of(file), name)

            def change(entered: Setting) -> None:
                new_value = None if entered == "" else entered
                self._set(file, **{name: new_value})

            showing = empty if value is None else value
            return controls.bind(f"{name}_{hash(file)}", showing, change)

        is_needed = isinstance(result, InputError) and result.option not in (None, Option.COLUMNS, Option.TRUTH_COLUMNS)
        with st.expander("More about the files", expanded=is_needed):
            size = "{:g}x{:g}".format(*files.options.image_size) if files.options.image_size else ""
            st.text_input(
                "Size of the images", placeholder="Such as 640x480", **controls.bind("size", size, self._set_size)
            )
            layouts = {"": "Automatic"} | {key: words.capitalize() for key, words in BOX_FORMATS.items()}
            controls.select("Box format of the ground truth", layouts, binding("", "truth_boxes"))
            file = self._whose(files)
            controls.select("Box format of the detections", layouts, binding(file, "boxes"))
            shift = controls.clearable(binding(file, "class_shift", None))
            st.number_input("Add to the detections' classes", -1000, 1000, placeholder="Automatic", **shift)
            renames = _map_text(files.options_of(file).class_map)
            st.text_area(
                "Rename the detections' classes",
                placeholder="pedestrian=Person",
                **controls.bind(f"class_map_{hash(file)}", renames, partial(self._set_class_map, file)),
            )
            st.text_input("The network's scale", placeholder="Such as letterboxed:640x640", **binding(file, "rescale"))
            self._shape_options(files, result, binding(file, "angles"))
            st.toggle("Count identical detections once", **binding(file, "drop_repeats"))
            st.toggle("Skip images without detections", **binding("", "skip_missing"))
            controls.encoding(
                "box_encoding",
                files.encoding,
                lambda name: self.kind_state.files.update(upload=replace(files, encoding=name)),
            )

    def _shape_options(self, files: DetectionFiles, result: Detectors | InputError, angles: controls.Binding) -> None:
        """Draw the options that only some shapes need."""
        if isinstance(result, InputError) or "keypoints" in result.models[-1].geometries:
            self.sigmas("side")
        elif "rotated" in result.models[-1].geometries:
            titles = {"": "Automatic"} | {key: words.capitalize() for key, (words, _) in ANGLES.items()}
            controls.select("The detections' angles", titles, angles)
        if isinstance(result, InputError) or files.options.shape:

            def choose(only_boxes: bool) -> None:
                shape = "box" if only_boxes else None
                self._set("", shape=shape)

            st.toggle(
                "Score the boxes around other shapes", **controls.bind("only_boxes", bool(files.options.shape), choose)
            )

    def sigmas(self, place: str) -> None:
        """Draw the field for the keypoints' σ. ``place`` tells two on one page apart."""
        given = self.files.options.sigmas if self.files else None

        def change(text: str) -> None:
            try:
                self._set("", sigmas=sigmas_of(text) or None)
            except InputError as error:
                self.visit.link_faults = [error.note]

        text = ", ".join(f"{sigma:g}" for sigma in given or ())
        binding = controls.bind(f"sigmas_{place}", text, change)
        st.text_input("The σ of each keypoint", placeholder="Such as 0.05, 0.05, 0.07", **binding)

    def ask_for_sigmas(self, error: InputError) -> None:
        """Draw the question that stands in for a result while keypoints have no σ."""
        show.heading("How far off may each keypoint be?", "The result depends on your answer, so none is shown yet.")
        with st.container(key="question", width=760):
            show.text(getattr(error.note, "fact", error.note), "lead")
            if self.files:
                self.sigmas("question")
            button("Use the Ultralytics protocol", partial(self.visit.change, protocol="ultralytics"), type="primary")

    def _faults(self, has_scenes: bool) -> None:
        if has_scenes:
            shapes = {key: geometry.plural.capitalize() for key, geometry in GEOMETRIES.items()}
            controls.select("It reports", shapes, controls.setting("shape", self.visit.view.shape or "box", bridge=""))
        with st.expander("The simulated detector's faults", expanded=has_scenes), st.container(gap="xxsmall"):
            for name, label in _FAULTS.items():
                controls.slider(label, name, step=0.05)
            with st.container(horizontal=True, wrap=False):
                if has_scenes:
                    controls.number("Scenes", "scenes")
                controls.number("Seed", "seed")

    def more(self, data: Detectors) -> None:
        self.uploader("Upload detections, ground truth and images")
        self.uploader("Or a whole folder", folder=True)
        source = self.visit.source(DETECTION)
        if source in ("drone", "simulated"):
            self._faults(has_scenes=source == "simulated")
        with st.expander("Files: help and more"):
            show.text(
                "Boxes, masks, keypoints or rotated boxes, from COCO, LVIS, YOLO, VOC, DOTA, CVAT, LabelMe, "
                "Label Studio and more; text files or a table; or a zip of "
                "them, all at once or in turn. "
                "Add a classes.txt to name class numbers, a table with a row for each image to slice them, "
                "and more detections to compare them.",
                "small",
            )
            for role in DetectionRole:
                uploader(
                    f"The {role}, if not recognised", role.name.lower(), partial(self.receive, role=role), several=True
                )
            controls.number(
                "Detections kept, for each image and class", "max_detections", placeholder="As the protocol"
            )

    def unusual(self) -> None:
        """Draw a chip for what the visitor has said about the files, which changes the numbers from out of sight."""
        files = self.files or DetectionFiles()
        most = self.visit.view.max_detections
        words = []
        if files.options.truth_boxes:
            words.append(f"the ground truth read as {BOX_FORMATS[files.options.truth_boxes]}")
        if files.options.sigmas:
            words.append("your σ for each keypoint")
        if files.options.skip_missing:
            words.append("only the images that have detections")
        for file in files.detectors:
            whose = f" in {file}" if len(files.detectors) > 1 else ""
            words += [f"{one}{whose}" for one in _said(files.options_of(file))]
        if most:
            words.append(f"up to {most:,} detections for each image and class")

        def reset() -> None:
            if self.files:
                columns = {file: {"columns": own["columns"]} for file, own in files.answers.items() if "columns" in own}
                self.kind_state.files["upload"] = replace(
                    files, options=DetectionOptions(files.options.image_size), answers=columns
                )
            self.visit.change(max_detections=None)

        show.unusual(words, reset, "boxes")
