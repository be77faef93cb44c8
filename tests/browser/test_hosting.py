"""A host's settings, given as Streamlit secrets."""

from playwright.sync_api import expect

from metrics.exploring.own_files import OwnFiles
from tests.browser.driver import Server
from tests.samples import scores_file


def test_secrets_set_limits_and_switch_storing_off(visit, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text("AP_EXPLORER_UPLOAD_MB = 1\nAP_EXPLORER_STORE_MB = 0\n")
    (tmp_path / "opened.csv").write_text(scores_file(3000)[1])
    with Server(tmp_path, AP_EXPLORER_OPEN=OwnFiles([str(tmp_path / "opened.csv")]).as_setting()) as server:
        visitor = visit(f"{server.url}/table", stranger=True).sees("opened.csv")
        refusal = visitor.page.get_by_text("Not uploaded: large.csv. The limit is 1 MB a file")
        expect(refusal).to_be_hidden()
        large = {"name": "large.csv", "mimeType": "text/csv", "buffer": bytes(2_000_000)}
        small = large | {"name": "small.csv", "buffer": scores_file(2000)[1].encode()}
        visitor.sidebar.locator("input[type=file]").first.set_input_files([large, small])
        expect(visitor.sidebar).to_contain_text("small.csv")
        expect(refusal).to_be_visible()
        expect(visitor.settle().click("Share").page.locator(".st-key-sharing")).to_contain_text(
            "this server stores none"
        )
        visitor.page.keyboard.press("Escape")
        assert visitor.choose("Source", "Random: coin flips").page.url.endswith("?data=tutorial&v=3")
    assert not (tmp_path / "shares.sqlite").exists()
