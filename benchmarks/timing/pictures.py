"""Encoding full-size JPEGs, beside the loop on the model's card."""

import os
import tempfile
from unittest import mock

import numpy as np

from pivots.indexer.pictures.encoder import DEFAULT_ENCODER, ImageEncoder
from pivots.indexer.pictures.folders import PictureFiles
from pivots.indexer.pictures.picture import encode_pictures, named_picture

from .bench import ratio_row, side_by_side

_PICTURES, _BATCH = 48, 16


def encoding(bench):
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    folder, encoder, vectors = bench.data / "coco", ImageEncoder(DEFAULT_ENCODER), {}
    files = sorted(folder.rglob("*.jpg"))[:_PICTURES]
    processor = AutoImageProcessor.from_pretrained(DEFAULT_ENCODER)
    model = AutoModel.from_pretrained(DEFAULT_ENCODER, dtype=torch.float32).eval()

    def ours():
        with mock.patch.dict(os.environ, PIVOTS_CACHE=tempfile.mkdtemp(dir=bench.work)):
            found = [named_picture(str(file.relative_to(folder)), PictureFiles([folder]), None, {}) for file in files]
            vectors["ours"] = np.array([picture.vector for picture in encode_pictures(found, encoder)])

    @torch.inference_mode()
    def theirs():
        batches = []
        for start in range(0, len(files), _BATCH):
            images = [Image.open(file).convert("RGB") for file in files[start : start + _BATCH]]
            batches.append(model.get_image_features(**processor(images=images, return_tensors="pt")).pooler_output)
        vectors["theirs"] = torch.nn.functional.normalize(torch.cat(batches), dim=1).numpy()

    yield ratio_row(
        "Image encoding", "`transformers`, float32", "pictures", len(files), side_by_side(ours, theirs, rounds=3), 2
    )
    cosine = float((vectors["ours"] * vectors["theirs"]).sum(axis=1).mean())
    yield "Mean cosine to float32", f"{cosine:.4f}", "", "", "0.99" + ", missed" * (cosine <= 0.99)
