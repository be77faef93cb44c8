"""The comparison page, for detectors."""

from functools import partial

from metrics.detection.kind import DETECTION
from metrics.detection.summary.comparison import DetectorComparison
from metrics.samples.handwriting import handwriting
from metrics.share_payload import SharePayload
from ui.detection import choices
from ui.detection.opening import choose_protocol, settings_of, show_notes
from ui.detection.picker import DetectionPicker, simulated
from ui.detection.recipes import recipe_for
from ui.shell import comparison, controls, layout, show
from ui.shell.page import Page, Screen


def show_detectors(page: Page) -> None:
    """Draw the page. With only one detector, it has a sample to show."""
    picker = DetectionPicker(page)
    view = page.view
    detectors, is_own = picker.pick()
    fix = "To compare yours, upload another detector's output for the same pictures."
    why = ""
    if detectors is handwriting(False):
        detectors = handwriting(True)
        why = f"The digit finder is set against a smaller network. {fix}"
    elif len(detectors.models) < 2:
        if comparison.offers_sample(page, DETECTION, detectors.name, f"One detector is loaded. {fix}"):
            return
        detectors = simulated(page.visit, with_baseline=True)
        is_own = False
        why = f"The simulated detector is set against a fixed baseline, which is simulated too. {fix}"
    summary = DetectorComparison(detectors, settings_of(page), view.baseline, view.rival)
    payload = SharePayload(DETECTION, detectors) if is_own else SharePayload()
    page.screen = Screen(summary, payload, comparison.names(view, detectors.named))
    both = [detectors.named[summary.rival], detectors.named[summary.baseline]]
    page.recipe = partial(recipe_for, page, both, [summary.resampling], {})
    show.heading(*summary.heading())
    show.text(why, "small")
    show_notes(picker, summary.notes(), summary.advice)

    def choose() -> None:
        with controls.row():
            comparison.choose_baseline(list(detectors.named), summary.baseline, width=200)
            choose_protocol()

    def choose_rival() -> None:
        if len(summary.others) > 1:
            controls.select("Detector", summary.others, controls.setting("rival", summary.rival), width=260)

    layout.draw(summary.full(), {"controls": choose, "rival": choose_rival, "iou": partial(choices.iou, page)})
