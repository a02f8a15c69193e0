import numpy as np
import pytest
from PIL import Image
from samples import noise_picture

from pivots import InputError
from pivots.indexer.pictures.decoding import decode_picture
from pivots.indexer.pictures.folders import PictureFiles
from pivots.indexer.runtime import images
from pivots.indexer.runtime.images import UnreadablePicture

GREY = (128, 128, 128)


@pytest.mark.parametrize(
    ("image", "kind", "colour"),
    [
        (Image.new("RGB", (8, 8), "red"), "PNG", (255, 0, 0)),
        (Image.new("L", (8, 8), 128), "JPEG", GREY),
        (Image.new("I;16", (8, 8), 128 * 257), "PNG", GREY),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("RGB", (8, 8), "blue").convert("P"), "GIF", (0, 0, 255)),
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
    ],
)
def test_any_mode_under_any_name_becomes_rgb(tmp_path, image, kind, colour):
    image.save(tmp_path / "picture.jpg", kind)
    assert decode_picture(tmp_path / "picture.jpg").getpixel((4, 4)) == pytest.approx(colour, abs=2)


def test_exif_rotation_is_applied(tmp_path):
    upright = Image.open(noise_picture(tmp_path / "upright.png", 0))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(decode_picture(tmp_path / "turned.png"), upright)


def test_a_truncated_file_is_unreadable(tmp_path):
    whole = noise_picture(tmp_path / "whole.jpg", 0, (200, 200)).read_bytes()
    for content in (whole[: len(whole) // 2], b"", b"<html>"):
        with pytest.raises(UnreadablePicture):
            decode_picture(content)


def test_heic_is_read_or_its_extra_is_named(tmp_path, monkeypatch):
    import pillow_heif

    pillow_heif.from_pillow(Image.new("RGB", (64, 32), "red")).save(tmp_path / "phone.HEIC")
    assert decode_picture(tmp_path / "phone.HEIC").getpixel((4, 4)) == pytest.approx((255, 0, 0), abs=4)
    monkeypatch.setattr(images, "_register_heif", lambda: False)
    monkeypatch.setattr(Image, "ID", [kind for kind in Image.ID if kind != "HEIF"])
    with pytest.raises(UnreadablePicture, match=r"HEIF.*caption-pivots\[heic\]"):
        decode_picture(tmp_path / "phone.HEIC")


def test_names_stay_inside_their_folder(tmp_path):
    outside = noise_picture(tmp_path / "outside.jpg", 0)
    inside = noise_picture(tmp_path / "images/sub/e\u0301.jpg", 0)
    files = PictureFiles([tmp_path / "images"])
    assert files.find("sub/é.jpg") == files.find(str(inside)) == inside
    for name in ("x" * 5000, str(outside), "/../outside.jpg", "https://x.test/..%2Foutside.jpg"):
        assert files.find(name) is None
    for name in ("../outside.jpg", "sub/../../outside.jpg", "../outside"):
        with pytest.raises(InputError, match="outside the image folder"):
            files.find(name)


@pytest.fixture
def files(write, tmp_path):
    for name in ("a b.jpg", "a b.txt", "v1.2.png", "red/1.jpg", "blue/1.jpg", "red/2.jpg", "c.jpg", "c.png"):
        write(name, "")
    return PictureFiles([tmp_path])


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("https://x.test/s/A%20B.jpg?v=c.jpg#top", "a b.jpg"),
        ("//x.test/shop/blue/1.jpg", "blue/1.jpg"),
        ("/red/1.jpg", "red/1.jpg"),
        ("/upload/3/2.jpg", "red/2.jpg"),
        ("D:/Photos/c.png", "c.png"),
        ("a b", "a b.jpg"),
        ("v1.2", "v1.2.png"),
        ("red/1", "red/1.jpg"),
        ("2.jpg", None),
        ("2", None),
        ("https://x.test/a b.png", None),
        ("https://x.test", None),
    ],
)
def test_the_ways_to_name_a_picture(files, tmp_path, name, file):
    assert files.find(name) == (file and tmp_path / file)


@pytest.mark.parametrize("name", ["c", "/1.jpg", "https://x.test/green/1.jpg"])
def test_a_name_that_fits_two_files_is_refused(files, name):
    with pytest.raises(InputError, match="could be any of"):
        files.find(name)


def test_a_file_that_fits_two_names_is_refused(files, tmp_path):
    copies = ["https://x.test/s/c.jpg?v=1", "https://y.test/s/c.jpg?v=2"]
    rivals = ["/2023/a b.jpg", "/2024/a b.jpg", "/blue/2.jpg"]
    files.expect([*copies, *rivals, "/red/2.jpg"])
    assert list(map(files.find, [*copies, "/red/2.jpg"])) == [tmp_path / n for n in ("c.jpg", "c.jpg", "red/2.jpg")]
    for name in rivals:
        with pytest.raises(InputError, match="could also be"):
            files.find(name)
