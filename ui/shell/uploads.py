"""Uploaders that hand their files over, since a widget forgets them at the next page switch; and reading those."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from metrics.core.errors import Busy, InputError
from metrics.core.limits import Limits
from metrics.core.memo import remembered
from metrics.kind import Data, Files, Kind
from metrics.tables.source import Source
from ui.shell import memory, show


def uploader(label: str, name: str, receive: Callable[[tuple[Source, ...]], object], several: bool = False) -> None:
    generation = st.session_state.setdefault(f"uploads_{name}", 0)
    key = f"upload_{name}_{generation}"

    def take() -> None:
        chosen = st.session_state[key]
        # The browser may report files again after we have freed them, and then they come as deleted ones.
        if files := [file for file in (chosen if several else [chosen]) if isinstance(file, UploadedFile)]:
            st.session_state[f"uploads_{name}"] += 1  # a new, empty uploader
            receive(tuple(Source(file.name, file.getvalue()) for file in files))
            if context := get_script_run_ctx():
                for file in files:  # else Streamlit keeps every upload until the session ends
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    size = Limits.of_app().upload_mb
    with st.container(key=f"uploader_{name}"):
        st.file_uploader(label, accept_multiple_files=several, key=key, on_change=take, max_upload_size=size)
        # The browser turns a large file away without telling us, so the style sheet reveals this when it does.
        show.callout(f"Not uploaded. The limit is {size:,} MB a file; the ap-explorer command has none.", "error")


@remembered(keep=1)
def _outcome(files: Files[Data], kind: Kind[Data]) -> Data | InputError:
    try:
        with memory.READING:
            for source in files.all:
                memory.claim(source, len(source.data))
            data = files.read(Limits.of_app(), memory.claim)
            return memory.claim(data, kind.weigh(data))
    except Busy:
        raise
    except InputError as error:
        return InputError(error.note, error.option)  # without the frames that it came through


def outcome(kind: Kind[Data], files: Files[Data]) -> Data | InputError:
    """The data, or what is wrong with the files. They are read once, unless the server was too busy."""
    try:
        return _outcome(files, kind)
    except Busy as error:
        return InputError(error.note)
