"""Captions beside and inside their pictures."""

import struct

import pytest
from PIL import Image
from samples import noise_picture, save_vectors, stored_captions
from tiny_encoder import tiny_encoder

import pivots
from pivots import Columns, InputError
from pivots.indexer.captions import read_captions

XMP = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description>
<description xmlns="http://purl.org/dc/elements/1.1/"><rdf:Alt><rdf:li xml:lang="fr">Une théière.</rdf:li>
<rdf:li xml:lang="x-default">Eine große Kanne.</rdf:li></rdf:Alt></description>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()
CAPTION = "Eine große Kanne."


def exif(description):
    data = Image.Exif()
    data[0x010E] = description
    return {"exif": data.tobytes()}


def iptc(caption):
    """A JPEG segment with Photoshop's resource for IPTC."""
    record = b"\x1c\x02\x78" + struct.pack(">H", len(caption)) + caption
    body = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    return {"extra": b"\xff\xed" + struct.pack(">H", len(body) + 2) + body}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jpg", {"xmp": XMP} | exif("An older one.")),
        ("a.webp", {"xmp": XMP}),
        ("a.jpg", iptc(CAPTION.encode()) | exif("An older one.")),
        ("a.jpg", iptc(CAPTION.encode("cp1252")) | {"xmp": b"<broken"}),
        ("a.jpg", exif(CAPTION.encode())),
    ],
)
def test_a_caption_inside_its_picture(tmp_path, name, data, caplog):
    Image.new("RGB", (8, 8)).save(tmp_path / name, **data)
    Image.new("RGB", (8, 8)).save(tmp_path / "b.jpg", **exif("OLYMPUS DIGITAL CAMERA   "))
    (caption,) = read_captions([tmp_path / name, tmp_path / "b.jpg"], [], Columns()).captions
    assert (caption.image, caption.text) == (name, CAPTION)
    assert "1 pictures have no caption, and are left out: b.jpg" in caplog.text


def test_text_files_beside_pictures(write, tmp_path):
    folder = tmp_path / "set"
    pictures = [noise_picture(folder / name, 0) for name in ("x/a.jpg", "y/a.PNG")]
    texts = [write("set/x/a.txt", "photo, text\nA sign.\n"), write("set/y/a.PNG.txt", "A dog.")]
    expected = [("x/a.jpg", "A sign."), ("x/a.jpg", "photo, text"), ("y/a.PNG", "A dog.")]
    encoder = tiny_encoder(tmp_path / "vit")
    for given in ([folder], texts, pictures, [folder, *texts]):
        summary = pivots.index(given, tmp_path / "all", language="en", encoder=encoder, replace=True)
        assert (stored_captions(tmp_path / "all"), summary.manifest.vectors) == (expected, 2)
    vectors = save_vectors(tmp_path / "v.npz", {"set/x/a.jpg": [1, 0]})
    pivots.index(texts[0], tmp_path / "index", language="en", images=tmp_path, vectors=vectors)
    assert stored_captions(tmp_path / "index")[0] == ("set/x/a.jpg", "A sign.")


def test_pictures_without_any_caption_are_refused(write, tmp_path):
    with pytest.raises(InputError, match="a folder without pictures"):
        read_captions([tmp_path], [], Columns())
    noise_picture(tmp_path / "a.jpg", 0)
    write("b.jpg", "text")
    with pytest.raises(InputError, match=r"a.jpg, b.jpg \(not a picture\): pictures without a caption"):
        read_captions([tmp_path], [], Columns())
