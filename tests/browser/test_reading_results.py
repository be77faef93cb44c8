"""From a verdict on real runs, or on real images, to the query that it hides."""

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect


def test_from_a_verdict_to_the_query_that_it_harms_most(app, visit, shared):
    visitor = visit(f"{app.url}/compare?kind=search").upload(*(shared / "public/cranfield").iterdir(), role="runs")
    visitor.sees("lsa.run is better than tfidf.run: +0.0412").sees("This is the query that lsa.run harms most")
    expect(visitor.main.locator(".ap-passages .ap-title")).to_have_count(20)
    bar = visitor.main.locator(".st-key-changes .barlayer .point").last
    bar.hover(force=True)
    bar.click(force=True)
    expect(visitor.main).not_to_contain_text("harms most")


def test_the_same_with_pictures_and_vectors_of_their_pixels(app, visit, shared):
    folder, files = shared / "public/pets/valid", []
    pictures = sorted((folder / "images").iterdir())
    labels = [(folder / "labels" / f"{one.stem}.txt").read_text()[:1] or "none" for one in pictures]
    for name, mode in (("colour.csv", "RGB"), ("grey.csv", "L")):
        pixels = [np.ravel(Image.open(one).convert(mode).resize((4, 4))) for one in pictures]
        table = pd.DataFrame(pixels, pd.Index([one.name for one in pictures], name="file")).add_prefix("pixel_")
        files.append((name, table.assign(label=labels).to_csv()))
    visitor = visit(f"{app.url}/compare?kind=search").upload(*files, *pictures, role="runs").sees("harms most")
    expect(visitor.main.locator(".ap-search img")).to_have_count(21)
