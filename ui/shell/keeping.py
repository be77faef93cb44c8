"""Keeping a visit through a reload. Its key is in a cookie, so a copied address opens nothing."""

import json
import re
import threading
import time
import weakref
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import streamlit as st

from metrics.core import host
from metrics.core.limits import whole_setting
from ui.settings.view import KIND_SETTINGS, View
from ui.shell.visit import Visit

_SCRIPT = Path(__file__).with_name("keeping.js").read_text("utf-8")
_live: weakref.WeakValueDictionary[str, Visit] = weakref.WeakValueDictionary()
_recent: dict[str, tuple[float, Visit]] = {}
"""The visits that hold data, least recently used first, with the time of their last run."""
_lock = threading.RLock()


def minutes() -> int:
    """How long a visit is kept after its last run. With 0, none is."""
    setting = whole_setting("KEEP_MINUTES", least=0)
    return 30 if setting is None else setting


def refresh(visit: Visit) -> bool:
    """Hold the visit for a reload from now on, if it has data. Returns whether it is held."""
    keeps = visit.has_own_data and minutes() > 0
    with _lock:
        _recent.pop(visit.key, None)
        if keeps:
            _live[visit.key] = visit
            _recent[visit.key] = (time.monotonic(), visit)
        _sweeper()
    return keeps


def keep(visit: Visit) -> None:
    """Hold the visit for a reload, and tell the browser its key. Called at the end of each run."""
    settings = {
        "visit": visit.key if refresh(visit) else "",
        "seconds": 60 * minutes(),
        "owner": visit.owner if visit.receipts else "",
    }
    st.html(f"<script>(\n{_SCRIPT})({json.dumps(settings)})</script>", unsafe_allow_javascript=True)


def _asks_for(query: Mapping[str, str], visit: Visit) -> bool:
    """Whether an address names a source of the visitor's own that this visit holds."""
    if query.keys() & {"d", "s"}:
        return False
    for key, kind_state in visit.kinds.items():
        source = query.get(KIND_SETTINGS[key].source) if key in KIND_SETTINGS else None
        if source in kind_state.files or (source == "link" and kind_state.linked):
            return True
    return False


def resumed(query: Mapping[str, str]) -> Visit | None:
    """The visit of the tab that this one continues, if the address is that tab's or asks for its data."""
    key, _, left = _cookie("ap_visit").partition(".")
    with _lock:
        earlier = _live.get(key)
        if earlier is None or not earlier.has_own_data or not (query == earlier.address or _asks_for(query, earlier)):
            return None
        visit = earlier.successor()
        if left:
            # A reload, not a second tab. The new visit takes the key at once, since the page may be reloaded again
            # before the browser has been told of another.
            visit.key, earlier.key = earlier.key, visit.key
            _recent.pop(key, None)
            _live[key] = visit
            _recent[key] = time.monotonic(), visit
            earlier.clear()
    if query != visit.address:
        kept = {name: getattr(visit.view, name) for name in visit.private_settings if name not in query}
        view, visit.link_faults = View.from_query(query)
        visit.view = view.changed(**kept).without(*({"in_sample", "against_leader"} - query.keys()))
    return visit


def owners(visit: Visit) -> list[str]:
    """The secrets with which this browser has stored data."""
    return list(dict.fromkeys([*re.findall("[0-9a-f]{32}", _cookie("ap_owner"))[:20], visit.owner]))


def _cookie(name: str) -> str:
    return str(st.context.cookies.get(name, ""))


def forget_oldest(older_than: float = 60) -> bool:
    """Let go of the visit that was used longest ago, if it is that many seconds old. Returns whether there was one.

    A tab that is still open keeps its data, which its session holds too.
    """
    with _lock:
        for key, (used, _) in _recent.items():
            if time.monotonic() - used < older_than:
                break
            del _recent[key]
            return True
    return False


def sweep() -> None:
    """Frees expired visits, and whatever only a cycle of references still holds."""
    while forget_oldest(60 * minutes()):
        pass
    host.release_memory()


@cache
def _sweeper() -> None:
    def run() -> None:
        while True:
            time.sleep(30)
            sweep()

    threading.Thread(target=run, daemon=True).start()
