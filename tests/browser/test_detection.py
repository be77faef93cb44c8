"""Real folders, and what only a pointer can do."""

import shutil

import pytest
from playwright.sync_api import expect


def click_bar(visitor, chart, place):
    bar = visitor.main.locator(f".st-key-{chart} .barlayer .point").nth(place)
    bar.hover(force=True)
    bar.click(force=True)
    return visitor.settle()


@pytest.mark.parametrize(("folder", "protocol", "value"), [("cartucho", "voc10", "0.3105"), ("pets", "coco", "0.5408")])
def test_from_a_folder_to_a_link(app, visit, shared, folder, protocol, value):
    owner = visit(f"{app.url}/detection?protocol={protocol}").upload_folder(shared / "public" / folder)
    expect(owner.sees(f"mAP is {value}").main.locator(".ap-frame img")).to_have_count(1)
    reader = visit(owner.link(store=folder == "cartucho"), stranger=True).sees(f"mAP is {value}")
    expect(reader.main.locator(".ap-frame .ap-mark").first).to_be_visible()
    expect(reader.main.locator(".ap-frame img")).to_have_count(0)


def test_from_a_bar_to_its_pictures_and_back(app, visit):
    visitor = click_bar(visit(f"{app.url}/detection"), "classes", 0).sees("What does the detector get wrong?")
    click_bar(visitor.sees("cases in the class"), "errors", 0)
    assert "cases in the class" not in visitor.main.inner_text()
    visitor.go("Table").page.go_back()
    visitor.settle().sees("What does the detector get wrong?")


def test_dragging_the_tours_box_onto_its_object(app, visit):
    visitor = visit(f"{app.url}/tour?step=7").sees("so it is a false alarm")
    box = visitor.main.locator(".handle").bounding_box()
    x, y, pixel = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, box["width"] / 150
    visitor.page.mouse.move(x, y)
    visitor.page.mouse.down()
    visitor.page.mouse.move(x - 55 * pixel, y + 70 * pixel, steps=4)
    visitor.page.mouse.up()
    visitor.sees("so it is right").sees("1.0000")


def test_a_report_draws_its_charts_beside_its_pictures(app, visit, tmp_path):
    visitor = visit(f"{app.url}/detection").click("Share").click("Report and figure")
    (tmp_path / "report.html").write_bytes(visitor.download("Download the report"))
    visitor.page.goto((tmp_path / "report.html").as_uri())
    visitor.requests.clear()
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(2)
    expect(visitor.page.locator(".ap-frame img")).to_have_count(1)


@pytest.mark.parametrize(
    ("paths", "value"),
    [
        (["hituav"], "0.4619"),
        (["people/results.json", "people/truth.json"], "0.8609"),
        (["coco100/masks/instances_val2014_fakesegm100_results.json", "coco100/instances_val2014_100.json"], "0.3195"),
    ],
    ids=["rotated", "keypoints", "masks"],
)
def test_other_shapes_from_upload_to_a_link(app, visit, shared, tmp_path, paths, value):
    files = [shared / "public" / path for path in paths]
    owner = visit(f"{app.url}/detection")
    if files[0].is_dir():  # which has the same data in several forms
        unused = shutil.ignore_patterns("labelTxt", "rolabelimg", "task1", "upright", "*.csv")
        owner.upload_folder(shutil.copytree(files[0], tmp_path / "project", ignore=unused))
    else:
        owner.upload(*files, role="boxes")
    owner.sees(f"mAP is {value}")
    reader = visit(owner.link(store=True), stranger=True).sees(f"mAP is {value}")
    expect(reader.main.locator(".ap-frame .ap-strokes").first).to_be_visible()
