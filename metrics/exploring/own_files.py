"""The local files that ``ap-explorer app`` was started on. They reach the server through its environment."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from ..core.limits import FILE_SETTING, Limits
from ..detection.kind import DETECTION
from ..kind import MAIN, AnyKind, Files
from ..retrieval.kind import RETRIEVAL
from ..retrieval.read.sorting import files_by_role
from ..scores.kind import SCORES
from ..tables.source import LocalSource, Source


class OwnFiles(NamedTuple):
    """The paths that the command was given: the main files, and any ground truth, images or qrels."""

    files: list[str]
    truth: str = ""
    images: str = ""
    qrels: str = ""

    @classmethod
    def of_setting(cls) -> "OwnFiles | None":
        """Read them from the environment; None if the app was started on no files."""
        setting = os.environ.get(FILE_SETTING)
        return cls(**json.loads(setting)) if setting else None

    def as_setting(self) -> str:
        return json.dumps(self._asdict())

    def load(self) -> tuple[AnyKind, Files[Any]]:
        """Their kind, and the files as if they had been uploaded. A folder is read where it lies."""
        if self.truth:
            by_role = {"ground truth": [self.truth], "detections": self.files, "images": []}
            if self.images:
                by_role["images"] = [self.images]
            sources = {role: tuple(_local(Path(path)) for path in paths) for role, paths in by_role.items()}
            return DETECTION, DETECTION.files(sources)
        given = [Source.of_path(path) for path in self.files]
        if not self.qrels:
            return SCORES, SCORES.files().adding(MAIN, given)
        files = RETRIEVAL.files()
        for role, found in files_by_role(given, Limits.of_app()).items():  # texts may be among the runs
            files = files.adding(role, found)
        return RETRIEVAL, files.adding("qrels", [Source.of_path(self.qrels)])


def _local(path: Path) -> Source:
    """Named with its folder if its own name, such as 'labels', would not tell it from another."""
    name = f"{path.parent.name}/{path.name}" if path.is_dir() else path.name
    return LocalSource(name, b"", path=path)
