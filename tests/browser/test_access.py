"""Using the app by keyboard, with Back, and with assistive tools."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

OURS = "[class^=ap-], .live, .st-key-cards, .st-key-welcome, .st-key-nav"
PAGES = ("/", "/table?row=3", "/compare", "/detection", "/mistakes?kind=detection", "/retrieval", "/tour?step=7")


def faults(page):
    found = Axe().run(page, OURS).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


def test_axe_finds_no_serious_fault(app, visit):
    visitor, found = visit(app.url, stranger=True), {}
    for path in PAGES:
        visitor.open(app.url + path)
        for scheme in ("light", "dark"):
            visitor.page.emulate_media(color_scheme=scheme)
            expect(visitor.page.locator(".stApp")).to_have_css("color-scheme", scheme)
            found[path, scheme] = faults(visitor.settle().page)
    assert not any(found.values()), found
    visitor.page.evaluate("document.querySelector('.ap-lead').style.opacity = 0.2")
    assert [name for name, _ in faults(visitor.page)] == ["color-contrast"]


def test_the_cards_are_the_switch_by_mouse_and_keyboard(app, visit):
    visitor = visit(app.url)
    page, chosen = visitor.page, visitor.main.locator(".ap-chosen")
    for width in (1366, 800, 390):
        page.set_viewport_size({"width": width, "height": 1400})
        page.wait_for_timeout(600)
        cards, buttons = (visitor.main.locator(f".st-key-cards {part}").all() for part in (".ap-stat", "button"))
        assert [b.bounding_box() for b in buttons] == [pytest.approx(c.bounding_box(), abs=1) for c in cards]
    expect(visitor.click("VOC 2007").main.locator(".ap-chosen")).to_contain_text("VOC 2007")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(chosen).to_contain_text("VOC 2010+")


def test_tab_passes_the_live_counts_and_enters_a_popover(app, visit):
    visitor = visit(app.url)
    page, counts = visitor.page, visitor.main.locator(".live td b")
    counts.first.focus()
    page.keyboard.press("Tab")
    expect(counts.nth(1)).to_be_focused()
    visitor.control("Share").press("Enter")
    visitor.settle().page.keyboard.press("Tab")
    expect(page.get_by_role("tab", name="Link")).to_be_focused()
    page.keyboard.press("Escape")
    expect(visitor.control("Share")).to_be_focused()


def test_back_goes_back_at_the_first_press(app, visit):
    visitor = visit(f"{app.url}/classes")
    page, before = visitor.page, visitor.page.evaluate("history.length")
    visitor.click("COCO").click("Open its curve").sees("Digit 8").click("VOC 2007").click("Detection")
    assert page.evaluate("history.length") == before + 2
    page.go_back()
    visitor.sees("How good is the model?").settle().page.go_back()
    visitor.sees("Which classes are hard?")


def test_the_tour_ends_on_an_uploader_and_presenting_hides_the_sidebar(app, visit):
    visitor = visit(f"{app.url}/tour?step=7", viewport={"width": 390, "height": 700}).click("Try your own data")
    expect(visitor.main.get_by_test_id("stFileUploader")).to_be_in_viewport()
    visitor.upload(("a.csv", "label,score\n1,3\n0,2\n1,1\n"), role="welcome").sees("here 0.8333")
    reader = visit(visitor.click("Present").link(), stranger=True).sees("(AP)0.8333")
    expect(reader.sidebar).to_be_hidden()
    expect(reader.main.get_by_text("Options")).to_be_hidden()
    expect(reader.click("Stop presenting").sidebar).to_be_visible()


def test_keys_advance_the_tour_and_each_step_fits_a_laptop(app, visit):
    visitor = visit(f"{app.url}/?present=1&v=3")
    page = visitor.page
    for number, key in enumerate(["PageDown", "ArrowRight"] * 3 + ["PageDown"], start=1):
        page.keyboard.press(key)
        visitor.sees(f"Step {number} of 7").settle()
        step = page.locator(f".st-key-step_{number}").bounding_box()
        assert step["y"] + step["height"] <= 768, number
    page.keyboard.press("PageUp")
    visitor.sees("Step 6 of 7").settle().open(f"{app.url}/tour")
    page.get_by_role("slider").press("ArrowRight")  # a control keeps its own arrows
    visitor.settle().sees("Step 1 of 7")
    expect(page.locator(".st-key-forward_foot")).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 700})
    page.locator(".st-key-forward_foot button").click()
    expect(visitor.sees("Step 2 of 7").settle().main.locator("h1")).to_be_in_viewport()
