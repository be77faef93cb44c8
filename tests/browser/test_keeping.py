"""Reloads and cookies, which only a browser has."""

from playwright.sync_api import expect

from tests.samples import CSV, scores_file


def test_a_reload_keeps_the_upload_and_a_copied_address_does_not_open_it(app, visit):
    owner = visit(f"{app.url}/table?convention=step", stranger=True).upload(("private.csv", CSV)).sees("AP is 0.7222")
    for _ in range(2):
        owner.page.reload()
        owner.settle().sees("AP is 0.7222")
    other = visit(owner.page.url).sees("does not hold that data")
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
