"""Reloads and cookies, which only a browser has."""

from playwright.sync_api import expect

from tests.samples import CSV, scores_file


def test_a_reload_keeps_the_upload_and_a_copied_address_does_not_open_it(app, visit):
    owner = visit(f"{app.url}/table?convention=step", stranger=True).upload(("private.csv", CSV)).sees("AP is 0.7222")
    for _ in range(2):
        owner.page.reload()
        owner.settle().sees("AP is 0.7222")
    other = visit(owner.page.url, stranger=True).sees("does not hold that data")
    assert not {"private", "0.7222"} & set(other.page.inner_text("body").replace(".csv", "").split())
    owner.click("Remove").page.reload()
    expect(owner.settle().page.locator("body")).not_to_contain_text("private.csv")

    link = owner.upload(scores_file(2000)).link(store=True)
    owner.open(f"{app.url}/table").click("Share").click("Delete")
    other.open(link).sees("is not on this server")


def test_no_cell_of_the_worked_table_is_cut_off_at_1280_pixels(app, visit):
    visitor = visit(f"{app.url}/table?n=20&seed=3")
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    table = visitor.settle().page.locator(".st-key-worked table").first
    assert table.evaluate("table => table.scrollWidth <= table.parentElement.clientWidth")
    assert table.locator("td").evaluate_all("cells => cells.every(cell => cell.scrollWidth <= cell.clientWidth)")


def test_quick_reloads_and_the_bare_address_lose_nothing(app, visit):
    owner = visit(f"{app.url}/table?convention=step", stranger=True).upload(("private.csv", CSV))
    for pause in (400, 700, 1000):
        owner.page.reload(wait_until="commit")
        owner.page.wait_for_timeout(pause)
    owner.page.reload()
    owner.settle().sees("AP is 0.7222")
    assert "private.csv" not in owner.open(app.url).page.inner_text("body")
    owner.page.go_back()
    owner.settle().sees("AP is 0.7222")


def test_a_link_that_is_deleted_while_it_is_open(app, visit):
    owner = visit(f"{app.url}/table", stranger=True).upload(scores_file(2000))
    link = owner.link(store=True)
    reader = visit(link).sees("2,000 rows")
    owner.click("Share").click("Delete")
    for visitor in (reader.go("Threshold"), owner.open(link)):
        expect(visitor.sees("is not on this server").main).not_to_contain_text("2,000 rows")


def test_quick_steps_on_the_iou_slider_pin_nothing(app, visit):
    visitor = visit(f"{app.url}/detection")
    visitor.page.get_by_role("slider", name="IoU threshold").focus()
    for pause in (230, 260, 300, 350, 420, 500, 280):
        visitor.page.keyboard.press("ArrowRight")
        visitor.page.wait_for_timeout(pause)
    visitor.page.wait_for_url("**iou=0.85*")
    assert visitor.settle().page.url.endswith("/detection?iou=0.85&v=3")


def test_back_after_choosing_a_sample(app, visit):
    visitor = visit(f"{app.url}/table?data=digits&v=3").choose("Source", "Sample: tumours")
    visitor.page.go_back()
    visitor.page.wait_for_url("**/table?data=digits&v=3")
    expect(visitor.sidebar).to_contain_text("which digit")
    visitor.settle().page.go_forward()
    expect(visitor.sidebar).to_contain_text("malignant")


def test_a_threshold_whose_comma_could_mark_thousands(app, visit):
    visitor = visit(f"{app.url}/?data=tumours")
    visitor.main.locator(".live input").fill("1,500")
    visitor.page.keyboard.press("Enter")
    assert "threshold=" not in visitor.sees("Type 1500 or 1.5").settle().page.url


def test_on_a_phone_no_link_lies_over_another(app, visit):
    visitor = visit(app.url, viewport={"width": 360, "height": 740})
    boxes = [link.bounding_box() for link in visitor.page.locator(".st-key-questions a").all()]
    first_row = [box for box in boxes if box["y"] == boxes[0]["y"]]
    assert min(box["y"] for box in boxes[len(first_row) :]) >= boxes[0]["y"] + boxes[0]["height"]
