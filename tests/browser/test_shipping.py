"""Two everyday jobs with a detector, from its files to a decision, and the viewer's own behaviour."""

import io
import json
import zipfile
from itertools import combinations, product

from playwright.sync_api import expect

_RECTANGLES = "(all) => all.map((one) => one.getBBox()).map(({x, y, width, height}) => [x, y, x + width, y + height])"


def meet(one, other):
    return min(one[2], other[2]) - max(one[0], other[0]) > 0.01 and min(one[3], other[3]) - max(one[1], other[1]) > 0.01


def test_from_files_to_a_slice_thresholds_and_the_brief(app, visit, shared):
    folder = shared / "public/hituav"
    files = (folder / "upright/found.csv", folder / "upright/truth.csv", folder / "conditions.csv")
    visitor = visit(f"{app.url}/classes?kind=detection").upload(*files, role="boxes")
    visitor.sees("'Person' where 'altitude' is at least").choose("Slice the images by", "light").sees("0.4415")
    visitor.go("Threshold").choose("Choose it by", "Required precision").type("Precision at least (%)", "90")
    visitor.main.get_by_text("One for each class").click()
    visitor.settle().sees("'Bicycle' cannot reach 90% precision")
    assert json.loads(visitor.download("The thresholds, as JSON"))["thresholds"]["Person"] == 0.569754
    assert b"Do not ship" in visitor.click("One-page brief").download("Download it, to print")


def test_the_ten_worst_images_at_full_size_and_a_file_for_annotators(app, visit, shared):
    visitor = visit(f"{app.url}/mistakes?kind=detection").upload_folder(shared / "public/pets").click("Every image")
    page = visitor.page
    page.locator(".thumbnail").first.click()
    title = page.locator("dialog .title")
    stage = page.locator("dialog .pane > .stage")
    expect(title).to_contain_text("1 of 20")
    labels = stage.locator(".label rect").evaluate_all(_RECTANGLES)
    shapes = stage.locator(".shape").evaluate_all(_RECTANGLES)
    assert len(labels) == page.locator(".crop").count() == 7
    assert not any(meet(*pair) for pair in [*combinations(labels, 2), *product(labels, shapes)])

    before = stage.locator("img").bounding_box()
    page.keyboard.press("+")
    page.mouse.move(600, 300)
    page.mouse.down()
    page.mouse.move(650, 300)
    page.mouse.up()
    after = stage.locator("img").bounding_box()
    assert round(after["width"] / before["width"], 2) == 1.6
    assert round(after["x"] + after["width"] / 2 - before["x"] - before["width"] / 2) == 50
    page.keyboard.press("l")
    expect(stage.locator(".label")).to_have_count(0)

    for _ in range(9):  # faster than the server answers
        page.keyboard.press("ArrowRight")
    expect(title).to_contain_text("10 of 20")
    page.keyboard.press("Escape")
    visitor.settle()
    expect(title).to_be_hidden()
    names = zipfile.ZipFile(io.BytesIO(visitor.download("10 images for CVAT or Label Studio"))).namelist()
    assert sum(name.startswith("images/") for name in names) == 10
    assert visitor.errors == []
