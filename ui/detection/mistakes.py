"""The mistakes page, for a detector."""

from metrics.detection.errors import KINDS
from metrics.detection.summary.mistakes import EVERY, DetectionMistakes
from ui.detection import choices
from ui.detection.images import show_images
from ui.detection.labels import show_label_errors
from ui.detection.opening import open_question
from ui.shell import browsing, controls, layout
from ui.shell.layout import Click
from ui.shell.page import Page

_ERRORS = {key: kind.title for key, kind in KINDS.items()} | {EVERY: "Every kind"}


def show_mistakes(page: Page) -> None:
    """Draw the page: the kinds of error, every image, or the likely label errors."""
    {"errors": _show_errors, "images": show_images, "labels": show_label_errors}[page.view.look](page)


def _show_errors(page: Page) -> None:
    view = page.view
    chosen = (view.error, view.error_page, (view.actual, view.said), view.cell_page)
    summary = open_question(page, lambda data, settings: DetectionMistakes(data, settings, *chosen))
    choices.look()

    def choose() -> None:
        with controls.row():
            controls.select("Kind of error", _ERRORS, controls.setting("error", summary.kind, error_page=1), width=200)
            choices.label(summary, error_page=1, box=1, picture="")
            choices.confidence(page, summary)
            choices.iou(summary)

    def open_kind(row: int) -> None:
        page.visit.change(error=summary.errors.largest_first[row], label="", error_page=1)

    def open_cell(actual: str, said: str) -> None:
        page.visit.change(actual=actual, said=said, cell_page=1)

    cell_click = browsing.cell_click(summary.confusion, "images", open_cell)
    slots = {
        "controls": choose,
        "error_pages": lambda: browsing.pager(page, "error_page", summary.error_cases.paging),
        "confusion": lambda: browsing.choose_cell(summary.confusion, cell_click),
        "cell_pages": lambda: browsing.pager(page, "cell_page", summary.cell_cases.paging),
    }
    clicks = {"errors": Click(open_kind, "Click a bar to see its images."), "confusion": cell_click}
    layout.draw(summary.full(), slots, clicks)
