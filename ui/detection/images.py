"""Every image of a detector, on the mistakes page."""

from metrics.detection.data import DetectionData
from metrics.detection.errors import KINDS
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.browsing import ORDERS, SHOWN, ImageBrowser, ImageQuery, slice_choices
from ui.detection import choices
from ui.detection.opening import loaded_detectors, open_question, with_company
from ui.live.viewer import Opened, viewer
from ui.shell import browsing, controls, layout
from ui.shell.page import Page

_ERRORS = {"": "Any"} | {key: kind.title for key, kind in KINDS.items()}
_FROM_THE_START = {"image_page": 1, "opened": 0}


def show_images(page: Page) -> None:
    """Draw the page."""

    def ask(data: DetectionData, settings: DetectionSettings) -> ImageBrowser:
        view = page.view
        query = ImageQuery(order=view.image_order, error=view.image_error, slice=view.image_slice)
        return ImageBrowser(data, settings, with_company(page, data, [data.name, view.beside]), query, view.image_page)

    summary = open_question(page, ask)
    choices.look()

    def open_image(number: int) -> None:
        image_page = (number - 1) // SHOWN + 1 if number else page.view.image_page
        page.visit.change(opened=number, image_page=image_page)

    def draw_viewer() -> None:
        number = page.view.opened
        opened = Opened(number, summary.at_full_size(number - 1)) if 0 < number <= len(summary.images) else None
        viewer(summary.thumbnails(), summary.paging, opened, open_image)

    slots: layout.Slots = {
        "controls": lambda: _choose(page, summary),
        "viewer": draw_viewer,
        "image_pages": lambda: browsing.pager(page, "image_page", summary.paging),
    }
    layout.draw(summary.full(), slots)


def _choose(page: Page, summary: ImageBrowser) -> None:
    slices = slice_choices(summary.data)
    others = [name for name in loaded_detectors(page).named if name != summary.data.name]
    with controls.row():
        controls.select("Order", ORDERS, controls.setting("image_order", **_FROM_THE_START), width=150)
        choices.label(summary, every=True, **_FROM_THE_START)
        controls.select("Kind of error", _ERRORS, controls.setting("image_error", **_FROM_THE_START), width=150)
        if slices:
            shown = page.view.image_slice if page.view.image_slice in slices else ""
            titles = {"": "All images"} | {name: name for name in slices}
            controls.select("Slice", titles, controls.setting("image_slice", shown, **_FROM_THE_START), width=150)
        if others:
            shown = page.view.beside if page.view.beside in others else ""
            titles = {"": "No other"} | {name: name for name in others}
            controls.select("Open beside", titles, controls.setting("beside", shown), width=150)
        choices.confidence(page, summary)
