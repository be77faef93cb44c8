"""Uploaders that hand their files over, since a widget forgets them at the next page switch; and reading those."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import streamlit as st
from streamlit.typing import UploadedFile

from metrics.core.errors import InputError, ServerBusy, listing
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.kind import Data, Files, Kind
from metrics.tables.forms import is_light
from metrics.tables.members import check_file_count
from metrics.tables.source import Source
from ui.shell import memory
from ui.shell.callbacks import callback
from ui.shell.controls import Binding
from ui.shell.scheduler import reading
from ui.shell.visit import current


def uploader(
    label: str, name: str, receive: Callable[[tuple[Source, ...]], object], several: bool | Literal["directory"] = False
) -> None:
    visit = current()
    key, taken = f"upload_{name}_{visit.renewals[name]}", set[str]()

    def take(chosen: object) -> bool:
        # The browser may report files again after we have freed them, and then they come as deleted ones.
        files = [f for f in (chosen if isinstance(chosen, list) else [chosen]) if isinstance(f, UploadedFile)]
        if files := [file for file in files if file.file_id not in taken]:
            visit.renewals[name] += 1  # a new, empty uploader
            taken.update(file.file_id for file in files)
            sources = tuple(Source(file.name, file.getvalue()) for file in files)
            try:
                check_file_count(sources, Limits.of_app())
            except InputError as error:
                visit.link_faults = [error.note]
            else:
                receive(sources)
            _free(files)
        return bool(files)

    size = Limits.of_app().upload_mb
    with st.container(key=f"uploader_{size}_{name}"):  # uploads.js reads the limit from this
        options: Binding = {
            "key": key,
            "on_change": callback(lambda: take(st.session_state[key])),
            "max_upload_size": size,
        }
        if take(st.file_uploader(label, accept_multiple_files=several, **options)):  # a click cut the callback short
            st.rerun()


def _free(files: list[UploadedFile]) -> None:
    """Streamlit keeps every upload until the session ends. Its way to free one is private, so it may go."""
    with suppress(AttributeError, ImportError, TypeError):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        context: Any = get_script_run_ctx()
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


@memoize(keep=1)
def _outcome(files: Files[Data], kind: Kind[Data]) -> Data | InputError:
    try:
        with reading(
            listing((source.name for source in files.all), most=2), None if all(map(is_light, files.all)) else "upload"
        ):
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
