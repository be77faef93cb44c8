"""Uploaders that hand their files over, since a widget forgets them at the next page switch; and reading those."""

from collections.abc import Callable
from typing import Literal

import streamlit as st
from streamlit.typing import UploadedFile

from metrics.core.errors import InputError, ServerBusy
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.text import listing
from metrics.kind import Data, Files, Kind
from metrics.tables.forms import is_light
from metrics.tables.members import check_file_count
from metrics.tables.source import Source
from ui.shell import memory
from ui.shell.callbacks import callback
from ui.shell.scheduler import reading
from ui.shell.streamlit_internals import free_uploads
from ui.shell.visit import current


def uploader(
    label: str, name: str, receive: Callable[[tuple[Source, ...]], object], several: bool | Literal["directory"] = False
) -> None:
    """Draw an uploader that passes its files to ``receive``, once, and is then empty again."""
    visit = current()
    key = f"upload_{name}_{visit.renewals[name]}"
    taken: set[str] = set()

    def take(chosen: object) -> bool:
        """Pass on any new files, and say whether there were some."""
        reported = chosen if isinstance(chosen, list) else [chosen]
        # The browser may report files again after we have freed them, and then they come as deleted ones.
        files = [file for file in reported if isinstance(file, UploadedFile) and file.file_id not in taken]
        if not files:
            return False
        visit.renewals[name] += 1  # a new, empty uploader
        taken.update(file.file_id for file in files)
        sources = tuple(Source(file.name, file.getvalue()) for file in files)
        try:
            check_file_count(sources, Limits.of_app())
        except InputError as error:
            visit.link_faults = [error.note]
        else:
            receive(sources)
        free_uploads(files)
        return True

    size = Limits.of_app().upload_mb
    with st.container(key=f"uploader_{size}_{name}"):  # uploads.js reads the limit from this
        on_change = callback(lambda: take(st.session_state[key]))
        chosen = st.file_uploader(
            label, accept_multiple_files=several, key=key, on_change=on_change, max_upload_size=size
        )
        if take(chosen):  # a click cut the callback short
            st.rerun()


@memoize(keep=1)
def _outcome(files: Files[Data], kind: Kind[Data]) -> Data | InputError:
    names = listing((source.name for source in files.all), most=2)
    lane = None if all(map(is_light, files.all)) else "upload"
    try:
        with reading(names, lane):
            for source in files.all:
                memory.claim(source, len(source.data))
            data = files.read(Limits.of_app(), memory.claim)
            return memory.claim(data, kind.weigh(data))
    except ServerBusy:
        raise
    except InputError as error:
        return InputError(error.note, error.option)  # without the frames that it came through


def outcome(kind: Kind[Data], files: Files[Data]) -> Data | InputError:
    """The data, or what is wrong with the files. They are read once, unless the server was too busy."""
    try:
        with current().reading:
            return _outcome(files, kind)
    except ServerBusy as error:
        return InputError(error.note)
