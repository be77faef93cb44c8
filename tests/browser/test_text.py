"""Users' text stays text, on pages, in downloads and in reports."""

import csv
import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import Visitor

NAMES = ["![x](http://127.0.0.1:9/a)", "<img src=x class=bad>", "=1+1", "<b>**b**</b> $x$ :smile:"]


def no_markup(page):
    assert not page.locator("img.bad, img[src*=':9/'], a[href*=':9/']").count()
    assert not page.locator("strong, b, tspan[style*=bold]").get_by_text("b", exact=True).count()


def test_names_with_markup(app, visit, browser, tmp_path):
    rows = [
        [name, *(0.6 if name == other else 0.1 + row / 50 for other in NAMES)] for row, name in enumerate(NAMES * 3)
    ]
    text = pd.DataFrame(rows, columns=["label", *NAMES]).to_csv(index=False)
    visitor = visit(f"{app.url}/classes?title={NAMES[1]}&rows={NAMES[0]}").upload((f"{NAMES[1]}.csv", text))
    expect(visitor.main.locator("h1")).to_have_text(NAMES[1])
    ticks = visitor.main.locator(".ytick", has_text="(3)").all_text_contents()
    assert sorted(tick[:4] for tick in ticks) == sorted(name[:4] for name in NAMES)  # a long name is cut
    assert {f"{name} (3)" for name in NAMES if len(name) <= 24} < set(ticks)
    assert len(set(NAMES) & set(visitor.main.locator(".legendtext").all_text_contents())) == 1
    cells = [row[0] for row in csv.reader(io.StringIO(visitor.download("CSV").decode("utf-8-sig")))]
    assert sorted(cells[1:5]) == sorted(name.replace("=1", "'=1") for name in NAMES)
    no_markup(visitor.page)
    visitor.main.get_by_test_id("stDataFrame").hover()
    expect(visitor.main.get_by_label("Download as CSV")).to_have_count(1)
    expect(visitor.main.get_by_label("Download as CSV")).to_be_hidden()

    report = tmp_path / "report.html"
    report.write_bytes(visitor.click("Share").click("Report and figure").download("Download the report"))
    visitor.page.keyboard.press("Escape")
    for title in ("Curve", "Table", "Threshold", "Conventions"):
        no_markup(visitor.go(title).sees(NAMES[0]).page)
    models = pd.DataFrame({"label": [1, 0] * 6} | {name: [row[j] for row in rows] for j, name in enumerate(NAMES, 1)})
    no_markup(visitor.go("Compare").upload(("m.csv", models.to_csv(index=False))).sees(NAMES[3]).page)
    lists = '{"predictions": [["<img src=x class=bad>", "=1+1"]], "labels": ["=1+1"]}'
    no_markup(visitor.go("Retrieval").upload(("l.json", lists), role="runs").sees(NAMES[1]).page)

    reader = Visitor(browser, offline=True)
    reader.page.goto(report.as_uri())
    expect(reader.page.locator(".js-plotly-plot")).to_have_count(3)
    expect(reader.page.locator("h1")).to_have_text(NAMES[1])
    for name in NAMES:
        expect(reader.page.get_by_role("cell", name=name, exact=True)).to_be_visible()
    no_markup(reader.page)
    assert reader.download("PNG").startswith(b"\x89PNG")
    assert reader.download("SVG").startswith(b"<svg")
    assert not reader.errors
    assert all(url.startswith(("file:", "blob:", "data:")) for url in reader.requests)
    reader.context.close()
