"""Input beyond a limit is refused quickly, in a process that could not hold it."""

import gzip
import io
import pickle
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

import pivots
from pivots import ModelError, StoreError
from pivots.indexer.pictures.encoder import ImageEncoder
from pivots.translator.first_pass.neural import ConvertedModel

CAPPED = """
import resource, sys
from pivots.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
main()
"""


def endless(start, piece=b"a" * (1 << 20), times=3000):
    """Gigabytes of text in a small file."""
    return gzip.compress(start) + gzip.compress(piece) * times


def wide_vectors():
    header, file = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (1, 1 << 30)})
    np.savez(file, names=["ball1.jpg"])
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("vectors.npy", header.getvalue())
    return file.getvalue()


def workbook_with_a_cell_of(megabytes, padding=0):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/image1.png", np.random.default_rng(0).bytes(padding))
        with archive.open("xl/sharedStrings.xml", "w") as part:
            part.writelines([b"<sst><si><t>", *[b"a" * 1_000_000] * megabytes, b"</t></si></sst>"])
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "arguments", "message"),
    [
        ("c.csv.gz", lambda: endless(b"image,caption\na.jpg,"), ["index", "{}"], "longer than 1,000,000"),
        ("c.json.gz", lambda: endless(b'{"images": "'), ["index", "{}"], "longer than"),
        ("c.xlsx", lambda: workbook_with_a_cell_of(60), ["index", "{}"], "unpacks to 60,000,027 bytes"),
        ("c.xlsx", lambda: workbook_with_a_cell_of(60, 1_000_000), ["index", "{}"], "a cell of more than"),
        ("v.npz", wide_vectors, ["index", "captions.csv", "--vectors", "{}"], "1,073,741,824 wide"),
        ("n.gz", lambda: endless(b"0 ||| "), ["translate", "--nbest", "{}"], "longer than 1,000,000"),
        ("n.gz", lambda: endless(b"", b"0 ||| a ||| 0\n" * 80_000), ["translate", "--nbest", "{}"], "100,000 hypo"),
        ("n", lambda: b"0 ||| " + b"a " * 400_000 + b"||| 0", ["translate", "--nbest", "{}"], "a hypothesis of more"),
    ],
)
def test_refused_under_a_memory_cap(park, write, tmp_path, name, content, arguments, message):
    park.indexed()
    arguments = [str(write(name, content())) if part == "{}" else part for part in arguments]
    command = [sys.executable, "-P", "-c", CAPPED, *arguments, "--index", "index"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert message in done.stderr


def test_a_picture_with_too_many_pixels_is_not_decoded():
    from pivots.indexer.pictures.decoding import decode_picture
    from pivots.indexer.runtime.images import UnreadablePicture

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    for side in (13_100, 100_000):
        header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
        with pytest.raises(UnreadablePicture, match="pixels"):
            decode_picture(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_an_index_is_never_unpickled(park, tmp_path):
    folder = park.indexed()["index"]
    trap = pickle.dumps(Trap(tmp_path / "sprung")).ljust(512)
    next(folder.glob("statistics-*")).write_bytes(b'{"idf": ["|O", [64], 0]}\n'.ljust(64) + trap)
    with pytest.raises(StoreError, match="is damaged"):
        pivots.info(folder)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("load", [lambda folder: ImageEncoder(folder).model, ConvertedModel])
def test_a_model_brings_no_code(write, tmp_path, load, zipped, monkeypatch):
    import torch

    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # which people set for other programs
    checkpoint = write("model/pytorch_model.bin", b"")
    torch.save({"shared.weight": Trap(tmp_path / "sprung")}, checkpoint, _use_new_zipfile_serialization=zipped)
    write("model/own.py", f"open({str(tmp_path / 'sprung')!r}, 'w')")
    write("model/preprocessor_config.json", '{"image_processor_type": "ViTImageProcessor"}')
    write("model/tokenizer_config.json", '{"tokenizer_class": "ByT5Tokenizer"}')
    own_code = '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}'
    for config, message in [
        ('{"model_type": "t5", "architectures": ["T5ForConditionalGeneration"]}', "holds more than weights"),
        (own_code, "custom code"),
    ]:
        write("model/config.json", config)
        with pytest.raises(ModelError, match=message):
            load(str(tmp_path / "model"))
    assert not (tmp_path / "sprung").exists()
    torch.load(checkpoint, weights_only=False)
    assert (tmp_path / "sprung").exists()
