"""Real models, downloaded on first use."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from samples import as_options, noise_picture, stored_captions
from skimage import data as photographs

import pivots
from pivots import InputError, ModelError
from pivots.indexer.pictures import cache
from pivots.indexer.pictures.decoding import decode_picture
from pivots.indexer.pictures.encoder import DEFAULT_ENCODER, ImageEncoder
from pivots.indexer.pictures.vector_file import read_vectors


@pytest.mark.parametrize(
    ("name", "width"),
    [(DEFAULT_ENCODER, 768), ("facebook/dinov2-small", 384), ("timm/vgg16.tv_in1k", 4096), ("resnet18", 512)],
)
def test_a_mirrored_cat_is_nearer_to_the_cat_than_coffee_is(name, width):
    cat, coffee = Image.fromarray(photographs.chelsea()), Image.fromarray(photographs.coffee())
    vectors = ImageEncoder(name).encode([cat, ImageOps.mirror(cat), coffee])
    assert vectors.shape == (3, width)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


def test_the_default_reproduces_the_benchmark_vectors(data):
    stored = read_vectors(data / "flickr8k/siglip2.npz")
    names = list(stored.rows)[:4]
    vectors = ImageEncoder(DEFAULT_ENCODER).encode([decode_picture(data / "flickr8k/images" / n) for n in names])
    assert min(vector @ stored.get(name) for name, vector in zip(names, vectors, strict=True)) > 0.995


def save_classifier(folder, seed):
    import torch
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    ViTForImageClassification(ViTConfig(image_size=32, **sizes)).save_pretrained(folder)
    ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def album(tmp_path, write, monkeypatch):
    """Arguments that index 40 pictures with a tiny model in a folder, and the sizes of its batches."""
    monkeypatch.setenv("PIVOTS_CACHE", str(tmp_path / "cache"))
    for seed in range(40):
        noise_picture(tmp_path / f"images/{seed}.png", seed)
    batches, encode = [], ImageEncoder.encode
    monkeypatch.setattr(ImageEncoder, "encode", lambda self, batch: batches.append(len(batch)) or encode(self, batch))
    arguments = {
        "captions": write("c.csv", "image,caption\n" + "".join(f"{n}.png,noise {n}\n" for n in range(40))),
        "index": tmp_path / "index",
        "images": tmp_path / "images",
        "encoder": save_classifier(tmp_path / "model", 0),
    }
    return arguments, batches


def test_a_checkpoint_without_a_pooler_gives_the_same_vectors_on_every_load(album):
    arguments, _ = album
    picture = [decode_picture(arguments["images"] / "0.png")]
    assert np.array_equal(*(ImageEncoder(arguments["encoder"]).encode(picture) for _ in range(2)))


def test_no_picture_is_encoded_twice_even_after_an_interruption(album, monkeypatch):
    arguments, batches = album
    shutil.copy(arguments["images"] / "0.png", arguments["images"] / "1.png")

    def interrupting(file):
        if len(batches) == 2:
            raise KeyboardInterrupt
        return decode_picture(file)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cache, "decode_picture", interrupting)
        pivots.index(**arguments)
    for _ in range(2):
        assert pivots.index(**arguments).manifest.vectors == 40
        assert sum(batches) == 39


def test_a_retrained_model_is_another_encoder_and_a_moved_one_is_not(album, write, tmp_path):
    arguments, batches = album
    pivots.index(**arguments)
    inputs = {
        **{name: arguments[name] for name in ("index", "images")},
        "nbest": write("lists", "0 ||| noise ||| f= 0 ||| 0"),
        "image_list": write("list", "3.png"),
        "method": "cnn",
    }
    shutil.copytree(arguments["encoder"], tmp_path / "moved")
    save_classifier(arguments["encoder"], 1)
    with pytest.raises(InputError, match="has changed or moved"):
        pivots.translate(**inputs)
    assert pivots.translate(**inputs, encoder=str(tmp_path / "moved")) == ["noise"]
    pivots.index(**arguments)
    assert sum(batches) == 80


def test_bad_pictures_keep_their_captions(album, caplog):
    arguments, _ = album
    (arguments["images"] / "0.png").unlink()
    (arguments["images"] / "1.png").write_text("no picture")
    summary = pivots.index(**arguments)
    assert summary.faults == {"0.png": "no such file", "1.png": "not a picture"}
    assert (summary.manifest.vectors, len(stored_captions(arguments["index"]))) == (38, 40)
    assert "0.png (no such file)" in caplog.text


def test_a_quiet_command_that_runs_a_model_prints_nothing(album, run):
    arguments, _ = album
    assert run("-q", "index", arguments.pop("captions"), *as_options(arguments)).stderr == ""


def test_a_model_that_cannot_be_had_is_one_line(tmp_path):
    with pytest.raises(ModelError, match=r"^[^\n]*cannot be loaded[^\n]*$"):
        ImageEncoder(str(tmp_path)).encode([Image.new("RGB", (8, 8))])
