"""From an upload to downloaded judgments, with the keyboard alone."""

from playwright.sync_api import expect


def test_judging_by_key_survives_a_reload(app, visit, shared):
    folder = shared / "public/cranfield"
    files = [folder / name for name in ("tfidf.run", "lsa.run", "qrels.tsv", "queries.jsonl", "corpus.jsonl")]
    visitor = visit(f"{app.url}/compare?kind=search").upload(*files, role="runs").click("Judge those that matter most")
    result = visitor.main.locator(".ap-passage.ap-unjudged")
    for key in "yny":
        shown = result.text_content()
        visitor.page.keyboard.press(key)
        expect(result).not_to_have_text(shown)
        visitor.settle()
    visitor.page.reload()
    visitor.settle().sees("2 relevant").page.keyboard.press("u")
    visitor.sees("1 relevant").settle()
    grades = [line.split()[-1] for line in visitor.download("All judgments, with yours").decode().splitlines()]
    assert (len(grades), grades[-2:]) == (1837 + 2, ["1", "0"])
