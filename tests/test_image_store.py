import base64
import io

import pytest
from PIL import Image

from metrics import InputError, image_store
from metrics.image_store import ImageStore
from tests.samples import saved


def opened(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def test_a_thumbnail_is_small_and_upright_and_has_no_metadata():
    (exif := Image.Exif()).update({0x112: 6, 0x13B: "the photographer"})
    stored = Image.new("L", (1600, 800))
    stored.paste(255, (0, 0, 800, 800))  # a quarter turn clockwise takes the left half to the top
    shown = opened(ImageStore({"a.JPG": saved(stored.save, "jpeg", exif=exif)}).thumbnail("val/a.png", 200))
    assert (shown.size, dict(shown.getexif())) == ((100, 200), {})
    assert shown.getpixel((50, 20))[0] > 250 > 5 > shown.getpixel((50, 180))[0]


def test_only_the_picture_that_is_shown_is_read():
    png = saved(Image.new("L", (4, 4)).save, "png")
    assert opened(ImageStore({"007.png": png, "8.png": pytest.fail}).thumbnail("7", 200)).size == (4, 4)


def test_the_limit_on_pixels(monkeypatch):
    monkeypatch.setattr(image_store, "MOST_PIXELS", 99)
    with pytest.raises(InputError, match=r"a\.png.*limit.* 99 pixels"):
        ImageStore({"a.png": saved(Image.new("L", (10, 10)).save, "png")}).thumbnail("a", 200)
