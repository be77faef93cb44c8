"""The live threshold."""

import numpy as np
import pytest
from playwright.sync_api import expect

from metrics import random_scores

MARKER = "document.querySelector('.st-key-curve .js-plotly-plot').data.find((trace) => trace.meta === 'threshold')"


def check_counts(visitor, labels, scores):
    """Whatever threshold is shown, the counts, sentence and marker are the true ones for it."""
    live = visitor.page.locator(".live")
    threshold = float(live.locator("input").input_value().replace("∞", "inf"))
    flagged, positive = scores >= threshold, labels == 1
    counts = {
        "tp": flagged & positive,
        "fp": flagged & ~positive,
        "fn": ~flagged & positive,
        "tn": ~flagged & ~positive,
    }
    counts = {name: int(rows.sum()) for name, rows in counts.items()}
    assert {name: live.locator(f"b[data-show={name}]").inner_text() for name in counts} == {
        n: f"{c:,}" for n, c in counts.items()
    }
    assert f"finds {counts['tp']:,} of" in live.locator(".sentence").inner_text()
    marker = visitor.page.evaluate(f"[{MARKER}.x[0], {MARKER}.y[0]]")
    np.testing.assert_allclose(marker, [counts["tp"] / positive.sum(), counts["tp"] / flagged.sum()], atol=1e-5)
    return threshold


@pytest.mark.parametrize(
    ("query", "data"),
    [("n=20", (20, {})), ("data=simulated&size=50000", (50_000, {"separation": 1.5, "prevalence": 0.1}))],
)
def test_counts_are_right_during_a_drag(app, visit, query, data):
    labels, scores = random_scores(data[0], **data[1])
    visitor = visit(f"{app.url}/?{query}")
    page, seen = visitor.page, {check_counts(visitor, labels, scores)}
    box = page.get_by_role("slider", name="Threshold").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20)
    page.mouse.down()
    for share in (0.15, 0.35, 0.8):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + 20, steps=3)
        seen.add(threshold := check_counts(visitor, labels, scores))
    assert len(seen) == 4
    assert "threshold=" not in page.url
    page.mouse.up()
    page.wait_for_url(f"**threshold={threshold}*")
    assert check_counts(visitor.settle(), labels, scores) == threshold
    visitor.go("Threshold").sees(f"At a threshold of {threshold} ")


def test_keyboard_touch_and_typing(app, visit):
    labels, scores = random_scores(20)
    visitor = visit(f"{app.url}/?data=tutorial&v=3", has_touch=True)
    slider, field = visitor.page.get_by_role("slider", name="Threshold"), visitor.page.locator(".live input")
    slider.press("ArrowRight")
    assert check_counts(visitor, labels, scores) == scores[scores > 0.5].min()
    visitor.page.wait_for_url("**threshold=*")
    visitor.settle()
    slider.tap(position={"x": 3, "y": 20})
    visitor.page.wait_for_url(f"**threshold={scores.min()}&v=3")
    visitor.settle()
    field.fill("0.7400000001")
    field.press("Enter")
    visitor.page.wait_for_url("**threshold=0.7400000001&v=3")
    assert check_counts(visitor.settle(), labels, scores) == 0.7400000001
    field.fill("high")
    field.press("Enter")
    expect(visitor.page.locator(".live")).to_contain_text("Type a number")


def test_the_tour_draws_the_curve_during_a_drag(app, visit):
    page = visit(f"{app.url}/tour?step=4").sees("It finds 2 of the 5 frauds").page
    page.get_by_role("slider", name="Threshold").hover(position={"x": 2, "y": 20})
    page.mouse.down()
    recall, precision = page.evaluate(
        "['x', 'y'].map((axis) => document.querySelector('.js-plotly-plot').data[0][axis])"
    )
    assert (len(set(zip(recall, precision, strict=True))), recall[-1], precision[-1]) == (21, 1, 5 / 20)


def test_the_body_is_redrawn_alone_and_the_rest_keeps_up(app, visit):
    rows = "label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.6,0.3,0.1\na,0.1,0.5,0.4\nb,0.3,0.6,0.1\n"
    visitor = visit(app.url, stranger=True).click("VOC 2007").type("Threshold", "0.25")
    assert visitor.page.url.endswith("?convention=voc07&threshold=0.25&v=3")
    assert visitor.link() == visitor.page.url
    visitor.click("VOC 2010+").go("Table").sees("(VOC 2010+, all-point)").go("Curve")
    visitor.click("Random data").sees("coin flips")
    expect(visitor.sidebar).to_contain_text("Seed")
    visitor.upload(("c.csv", rows)).choose("Class", "c").sees("There is no curve to draw")
    visitor.choose("Class", "b").click("Non-interpolated").sees(f"here {5 / 6:.4f}")
    expect(visitor.main).not_to_contain_text("There is no curve")
    visitor.page.reload()
    visitor.settle().sees("c.csv: b").sees(f"here {5 / 6:.4f}")
