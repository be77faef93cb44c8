"""The first page about a detector."""

from functools import partial

from metrics.detection.resampling import resampled
from metrics.detection.summary.comparison import DetectorComparison
from metrics.detection.summary.overview import Overview
from metrics.present.blocks import Paragraph
from metrics.samples.drone import OPENING_IMAGE
from ui.detection import choices
from ui.detection.lesson import show_overlap
from ui.detection.opening import choose_protocol, open_question, with_company
from ui.settings.view import View
from ui.shell import controls, layout, show
from ui.shell.background import when_ready
from ui.shell.page import Page


def show_overview(page: Page) -> None:
    """Draw the page."""
    summary = open_question(page, lambda data, settings: Overview(data, settings, _image_name(page.view)))

    def choose() -> None:
        with controls.row():
            choose_protocol(summary)
            choices.label(summary, picture="")
            choices.iou(summary)

    slots: layout.Slots = {
        "interval": partial(_interval, page, summary),
        "controls": choose,
        "overlap": partial(show_overlap, summary.data.geometry.key, page.view.iou),
        "image": partial(choices.image, page, summary),
        "confidence": partial(choices.confidence, page, summary),
    }
    blocks = summary.presented() if page.view.present else summary.full()
    layout.draw(blocks, slots, {"classes": choices.class_click(page, summary.class_aps.index)})


def _image_name(view: View) -> str:
    """The image that the visitor chose; or else the sample's own opening one, unless a class is chosen."""
    if view.boxes == "drone" and not view.picture and not view.label:
        return OPENING_IMAGE
    return view.picture


def _interval(page: Page, summary: Overview) -> None:
    """Say how sure the mAP is, once the resampling is done."""
    detector = with_company(page, summary.data, [summary.data.name])
    resamples = DetectorComparison(detector, summary.settings)
    if when_ready(resampled, detector, resamples.resampling) is None:
        show.text("95% interval: resampling…", "small")
        return
    show.text(resamples.sureness, "small")
    page.pass_on("interval", [Paragraph(resamples.sureness, "small")])
