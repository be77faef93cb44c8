"""Using the app without a browser, in the words of tests/browser/driver.py. Only CSS and scripts need Chromium."""

import html
import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from streamlit.testing.v1 import AppTest

from metrics.core.conventions import CONVENTIONS, TIES
from metrics.core.thresholds import RULES
from metrics.detection.errors import KINDS
from metrics.detection.protocols import PROTOCOLS
from metrics.retrieval.measures import KEYS as MEASURES
from metrics.scores.listing import CELLS
from metrics.scores.presets import PRESETS
from tests.ui.helpers import ROOT, words
from ui.settings.detection import DETECTION_SOURCES
from ui.settings.retrieval import RETRIEVAL_SOURCES
from ui.settings.scores import SCORE_SOURCES
from ui.shell.places import SECTIONS, Place

ADDRESS = "http://apps.example"
_components = {}
"""Streamlit's registry of components, which takes longer to find than a page takes to run."""


class Guest:
    def __init__(self, link="", visit=None, script=None):
        parts = urlsplit(link)
        self.app = AppTest.from_file(script or ROOT / "streamlit_app.py", default_timeout=60)
        self.app._bidi_component_manager = _components.get("manager")
        self.app.context["url"] = ADDRESS
        self.app.query_params.update(parse_qsl(parts.query))
        if visit is not None:
            self.app.session_state["visit"] = visit
        if parts.path.strip("/"):
            self.app.switch_page(f"pages{parts.path}.py")
        self.run()
        _components["manager"] = self.app._bidi_component_manager

    def run(self):
        """Until any intervals are in."""
        for _ in range(600):
            self.app.run()
            assert not self.app.exception, "\n".join(
                [self.app.exception[0].message, *self.app.exception[0].stack_trace]
            )
            if "resampling…" not in self.text.lower() and not self.visit.waiting:
                return self
        raise TimeoutError

    @property
    def text(self):
        return words(self.app)

    @property
    def visit(self):
        return self.app.session_state["visit"]

    @property
    def address(self):
        return urlencode(self.app.query_params, doseq=True)

    def callouts(self, kind):
        bodies = [element.proto.body for element in self.app.main.get("html")]
        return [html.unescape(re.sub("<[^>]*>", "", body)) for body in bodies if f"ap-callout ap-{kind}" in body]

    def shown(self):
        """Every sentence, number, table and chart on the page."""
        bodies = [element.proto.body for element in self.app.main.get("html")]
        return [body for body in bodies if not body.startswith("<script")] + [
            chart.proto.spec for chart in self.app.main.get("plotly_chart")
        ]

    def sees(self, text):
        assert text in self.text, self.text[:3000]
        return self

    def go(self, slug, kind=None):
        """As a link in the navigation does, which keeps the kind of data."""
        kind = kind or self.widget("Kind of data", "button_group").value
        self.app.switch_page(f"pages/{slug}.py" if slug else "streamlit_app.py")
        self.app.query_params.clear()
        self.app.query_params.update(Place.of(slug, {"kind": kind}).query)
        return self.run()

    def upload(self, *files, role="scores"):
        """Each file is a path, or a name and its content."""
        files = [file if isinstance(file, tuple) else (file.name, file.read_bytes()) for file in files]
        files = [(name, data.encode() if isinstance(data, str) else data, "text/plain") for name, data in files]
        widget = next(one for one in self.app.file_uploader if one.key.startswith(f"upload_{role}_"))
        widget.set_value(files if widget.accept_multiple_files else files[0])
        return self.run()

    def widget(self, label, *kinds):
        return next(one for kind in kinds for one in self.app.get(kind) if one.label == label)

    def click(self, label):
        """A button, or one of the options of a switch."""
        for switch in (*self.app.button_group, *self.app.radio):
            if label in switch.options:
                return self._choose(switch, label)
        self.widget(label, "button").click()
        return self.run()

    def answer(self, words):
        """Press the button beside the choice that has these words."""
        rows = self.app.get_by_key("question").children.values()
        row = next(
            row
            for row in rows
            if getattr(row, "button", None) and words in html.unescape(row.get("html")[0].proto.body)
        )
        row.button[0].click()
        return self.run()

    def choose(self, label, option):
        return self._choose(self.widget(label, "selectbox"), option)

    def _choose(self, widget, option):
        known = (*CONVENTIONS, *PRESETS, *RULES, *SCORE_SOURCES, *RETRIEVAL_SOURCES, *TIES, "1000", 3)
        known += (*DETECTION_SOURCES, *SECTIONS, *PROTOCOLS, *KINDS, *CELLS, *MEASURES, "all", "hand", "xyxy", "", True)
        widget.set_value(next(key for key in (*known, option) if _title(widget, key) == option))
        return self.run()

    def type(self, label, value):
        self.widget(label, "text_input", "number_input", "text_area", "multiselect", "toggle").set_value(value)
        return self.run()

    def share(self):
        self.app.session_state["share"] = True
        return self.run()

    def link(self, store=False):
        self.share()
        if store:
            self.widget("Store the data and make a link", "button").click()
            self.share()
        link = self.app.get_by_key("sharing").code[0].value
        self.app.session_state["share"] = False
        self.run()
        return link

    def download(self, label):
        """The content behind a download button, which is made only when asked for."""
        return next(make for name, make in reversed(downloads) if name == label)()

    def report(self):
        return self.share().download("Download the report").decode()


downloads = []
"""The label and the maker of each download button that was drawn, as the fixture ``guest`` records them."""


def _title(widget, key):
    with suppress(KeyError):
        return widget.format_func(key)
    return None
