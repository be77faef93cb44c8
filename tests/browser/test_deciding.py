"""A whole job on real customers, from the upload to the printed brief."""

import re

from playwright.sync_api import expect


def test_from_an_upload_to_the_printed_brief_and_its_link(app, visit, shared, tmp_path):
    owner = visit(f"{app.url}/threshold?rows=customers&positives=buyers").upload(shared / "public/cdnow/scores.csv")
    owner.answer("Each of 'logreg', 'forest', 'boosting' is a score").choose("Model", "forest")
    owner.sees("finds 505 of the 1,184 buyer records").choose("Segments", "segment").sees(
        "none of the 185 buyer records is found"
    )
    owner.click("679 missed").sees("Misses: 679 rows").go("Threshold").click("One-page brief").choose(
        "Against", "logreg"
    )
    brief = owner.sees("Does it beat 'logreg'?").main.locator(".st-key-brief").inner_text()

    (tmp_path / "brief.html").write_bytes(owner.download("Download it, to print"))
    printed = owner.context.new_page()
    printed.goto((tmp_path / "brief.html").as_uri())
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", printed.pdf(format=paper))) == 1
    printed.close()

    reader = visit(owner.link(store=True), stranger=True)
    expect(reader.main.locator(".st-key-brief")).to_have_text(brief, use_inner_text=True)


def test_a_cell_of_the_live_matrix_opens_its_rows(app, visit):
    visitor = visit(f"{app.url}/?data=tumours")
    count = visitor.main.locator(".live td b[data-show=fn]")
    missed = count.inner_text()
    count.click()
    visitor.sees(f"Misses: {missed} rows")
