"""Everything that leans on names which Streamlit does not promise to keep.

The style sheets and scripts in this folder use its class names and test ids, and ``free_uploads`` uses its file
manager. Before raising the bound on Streamlit's version, run the browser tests and read this folder.
"""

from collections.abc import Iterable
from pathlib import Path

from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


APP_STYLE = _text("app.css")
PRESENTING_STYLE = _text("presenting.css")
SCRIPTS = [_text("history.js"), _text("keys.js"), _text("popovers.js"), _text("uploads.js")]


def free_uploads(files: Iterable[UploadedFile]) -> None:
    """Drop Streamlit's own copies of the files, which it would keep until the session ends."""
    context = get_script_run_ctx()
    if context is None:
        return
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
