"""A visitor who speaks Streamlit's protocol without a browser, so that the times are the server's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

NO_XSRF = "--server.enableXsrfProtection=false"
"""The server needs this option, since there is no browser to hold its cookie."""


class Session:
    """Each action gives the seconds until the page had run."""

    def __init__(self, url: str, socket: ClientConnection) -> None:
        self.url, self.socket, self.id = url, socket, ""
        self.elements: list[Element] = []

    @property
    def text(self) -> str:
        return " ".join(element.html.body for element in self.elements)

    def open(self, page: str) -> float:
        return self._run(_request(page), time.perf_counter())

    def upload(self, name: str, content: bytes) -> float:
        uploader = next(e.file_uploader.id for e in reversed(self.elements) if "upload_scores" in e.file_uploader.id)
        start, request, file_id = time.perf_counter(), _request(""), uuid4().hex
        with requests.Session() as http:
            http.trust_env = False
            address = f"{self.url}/_stcore/upload_file/{self.id}/{file_id}"
            http.put(address, files={"file": (name, content)}).raise_for_status()
        files = request.rerun_script.widget_states.widgets.add(id=uploader).file_uploader_state_value
        files.uploaded_file_info.add(name=name, file_id=file_id, size=len(content))
        return self._run(request, start)

    def click(self, label: str) -> float:
        request, button = _request(""), next(e.button for e in self.elements if e.button.label == label)
        request.rerun_script.widget_states.widgets.add(id=button.id, trigger_value=True)
        return self._run(request, time.perf_counter())

    def _run(self, request: BackMsg, start: float) -> float:
        self.elements = []
        self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.socket.recv(timeout=120, decode=False))
            self.id = self.id or message.new_session.initialize.session_id
            self.elements.append(message.delta.new_element)
            assert not message.delta.new_element.HasField("exception"), "a page failed"
            if message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return time.perf_counter() - start


def _request(page: str) -> BackMsg:
    return BackMsg(rerun_script={"page_name": page, "query_string": "convention=step"})  # type: ignore[arg-type]


@contextmanager
def session(url: str) -> Iterator[Session]:
    with connect(f"ws{url[4:]}/_stcore/stream", max_size=None, proxy=None, ping_interval=None) as socket:
        yield Session(url, socket)
