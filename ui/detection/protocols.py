"""The conventions page, for a detector."""

from dataclasses import replace

from metrics.detection.bridge import candidates, other_candidates
from metrics.detection.kind import DETECTION
from metrics.detection.summary.protocols import Bridge
from ui.detection.opening import choose_protocol, open_question, protocol_titles, settings_of
from ui.detection.recipes import recipe_for
from ui.shell import controls, layout, show
from ui.shell.page import Page
from ui.shell.which_ap import which_ap


def show_protocols(page: Page) -> None:
    """Draw the page."""
    view = page.view
    settings = replace(settings_of(page), only_that_iou=not view.own_ious)
    summary = open_question(page, lambda data, _: Bridge(data, settings, view.bridge))

    def choose() -> None:
        with controls.row():
            choose_protocol(summary, "From")
            ends = protocol_titles(summary.data, summary.end.key)
            ends |= {key: f"By {geometry.plural}" for key, geometry in summary.data.other_geometries.items()}
            controls.select("To", ends, controls.setting("bridge", summary.end_key), width=150)
            ious = {False: f"All at {summary.overlap} {view.iou:g}", True: "Each at its own"}
            controls.segments("IoU", ious, controls.setting("own_ious"))

    layout.draw(summary.full(), {"controls": choose, "which_ap": lambda: _which_map(page, summary)})


def _which_map(page: Page, summary: Bridge) -> None:
    iou = page.view.iou
    last = page.visit.kind_state(DETECTION).last
    loaded = last[1].models if last else ()
    show.section("Which mAP is this?")
    which_ap(
        page,
        "find_boxes",
        on_screen=lambda: candidates(summary.data, iou),
        elsewhere=lambda: other_candidates(loaded, summary.data, iou),
        recipe=lambda cut, protocol: recipe_for(page, [cut or summary.data], [protocol], {}),
    )
