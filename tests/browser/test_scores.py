"""What only a browser shows of the pages: formulas, clicks on charts, and the editor's canvas."""

from playwright.sync_api import expect


def test_a_link_to_a_sub_page_and_an_edit(app, visit):
    visitor = visit(f"{app.url}/table?n=5&seed=1001").sees("0.9167")
    assert visitor.main.locator(".katex annotation").text_content().count(r"\frac{11}{12}") == 1
    visitor.flip_label(row=3).sees("With your edits AP is 1.0000. It was 0.9167: a change of +0.0833")
    visitor.go("Curve").sees("5 rows").sees("here 1.0000")
    assert visitor.page.url.endswith("?data=tutorial&n=5&convention=voc10&v=3")


def test_a_click_on_a_bar_opens_its_class(app, visit):
    visitor = visit(f"{app.url}/classes?convention=step")
    _, name, ap, _ = visitor.page.evaluate(
        "document.querySelector('.st-key-bars .js-plotly-plot').data[0].customdata[0]"
    )
    visitor.main.locator(".st-key-bars .bars .point").first.click(force=True)
    expect(visitor.page).to_have_title("Curve · AP Explorer")
    visitor.sees(f": {name} ·").sees(f"here {ap}")
