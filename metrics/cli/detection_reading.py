"""Reading each detector's file for the command, with the options that correct it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..core.doubts import Doubt, DoubtError, ask
from ..core.errors import InputError
from ..core.notes import Fix, Option
from ..core.text import ap_text, quoted
from ..detection.advice import ask_about
from ..detection.data import DetectionData
from ..detection.evaluation import map_of
from ..detection.loading import TruthFiles, read_detection_data
from ..detection.options import DetectionOptions, class_map_of
from ..detection.summary.base import DetectionSettings
from .per_file import for_one_file, scoped, split_scope, value_for, values_for


class FileFixes(NamedTuple):
    """The options that correct a detector's file, as they were typed. Each is for all the files, or for one."""

    files: list[Path]
    boxes: list[str] | None
    class_shift: list[str] | None
    class_map: list[str] | None
    rescale: list[str] | None
    join_images: list[str] | None
    columns: list[str] | None
    angles: list[str] | None

    def options_for(self, file: Path, shared: DetectionOptions) -> DetectionOptions:
        """Return the shared options, with those that hold for this file."""
        shift = value_for(file, self.class_shift, self.files, Option.CLASS_SHIFT)
        if shift is not None and not re.fullmatch(r"[-+]?\d{1,9}", shift):
            raise InputError(f"--class-shift must be a whole number, such as 1 or 1@{file}; got {quoted(shift)}.")
        class_shift = None if shift is None else int(shift)
        return replace(
            shared,
            boxes=value_for(file, self.boxes, self.files, Option.BOXES),
            class_shift=class_shift,
            class_map=class_map_of(values_for(file, self.class_map, self.files)),
            rescale=value_for(file, self.rescale, self.files, Option.RESCALE),
            join_images=value_for(file, self.join_images, self.files, Option.JOIN_IMAGES),
            columns=value_for(file, self.columns, self.files, Option.COLUMNS),
            angles=value_for(file, self.angles, self.files, Option.ANGLES),
        )

    @property
    def for_all(self) -> list[tuple[Option, str]]:
        """Each option and value that names no file."""
        typed = {
            Option.BOXES: self.boxes,
            Option.CLASS_SHIFT: self.class_shift,
            Option.CLASS_MAP: self.class_map,
            Option.RESCALE: self.rescale,
            Option.JOIN_IMAGES: self.join_images,
            Option.COLUMNS: self.columns,
            Option.ANGLES: self.angles,
        }
        unscoped = []
        for option, values in typed.items():
            for value in values or ():
                _, file = split_scope(value, self.files)
                if file is None:
                    unscoped.append((option, value))
        return unscoped


class DetectorReader(NamedTuple):
    """Reads each detector's file against the one ground truth."""

    truth: TruthFiles
    images: Path | None
    names: Path | None
    encoding: str | None
    shared: DetectionOptions
    fixes: FileFixes
    settings: DetectionSettings

    def read_or_ask(self, file: Path) -> DetectionData:
        """Return a detector's data, or raise a ``DoubtError`` whose answers are for that file alone."""
        data = self._read(file, self.fixes.options_for(file, self.shared))
        if len(set(self.fixes.files)) == 1:
            ask_about(data, self.settings.protocol_for(data))
            return data
        if self.fixes.for_all and not self.shared.as_is:
            self._ask_whose_fix(file, data)
        try:
            ask_about(data, self.settings.protocol_for(data))
        except DoubtError as error:
            raise for_one_file(error, file) from None
        return data

    def _read(self, file: Path, options: DetectionOptions) -> DetectionData:
        return read_detection_data(
            file, self.truth, options, images=self.images, names=self.names, encoding=self.encoding
        )

    def _ask_whose_fix(self, file: Path, fixed: DetectionData) -> None:
        """Raise a ``DoubtError`` if a fix that names neither of two files ruins this one, and so is the other's."""
        try:
            unfixed = self._read(file, self.shared)
            unfixed_map = map_of(unfixed, self.settings.protocol_for(unfixed))
        except InputError:
            return
        fixed_map = map_of(fixed, self.settings.protocol_for(fixed))
        if not (fixed_map < unfixed_map / 2 and unfixed_map > 0.05):
            return
        (option, value), *more = self.fixes.for_all
        other = next(path for path in self.fixes.files if path != file)
        for_the_other = scoped(Fix(f"It is for {other} alone", option, value, tuple(more)), other)

        def headline_with(doubt: Doubt, choice: Fix) -> str:
            chosen_map = unfixed_map if choice is for_the_other else fixed_map
            return f"mAP {ap_text(chosen_map)} for {file}"

        fact = f"--{option} names no file, but {file} fits the ground truth far better without it."
        ask([Doubt(fact, for_the_other)], headline_with)
