"""Making a generation from captions and pictures. Their order makes no difference to it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..collection.records import Caption, content_id
from ..images.pictures import Picture
from ..language.corpus import Ragged, number_words
from ..language.idf import general_idf, inverse_document_frequency
from ..language.kneser_ney import count_ngrams, estimate
from ..language.tokenizer import tokenize
from .generation import CATEGORY_SEPARATOR, LM_ORDERS, Generation, category_key
from .manifest import Input, Manifest

Arrays = dict[str, np.ndarray]


def assemble(
    captions: Iterable[Caption],
    pictures: Iterable[Picture],
    language: str,
    encoder: str | None = None,
    encoder_digest: str | None = None,
    inputs: Sequence[Input] = (),
) -> Generation:
    """`pictures` has one entry for each image that `captions` names."""
    by_id: dict[int, Caption] = {}
    for caption, repeats in sorted(Counter(captions).items()):
        by_id.update((content_id(*caption, str(repeat)), caption) for repeat in range(repeats))
    ids = sorted(by_id)
    ordered = [by_id[key] for key in ids]
    images = sorted(pictures, key=lambda picture: content_id(picture.name))
    rows = {picture.name: row for row, picture in enumerate(images)} | {"": -1}
    caption_image = np.array([rows[caption.image] for caption in ordered], np.int32)
    pictured = np.flatnonzero(caption_image >= 0).astype(np.int32)

    words, tokens = number_words(tokenize(caption.text) for caption in ordered)
    types = _types(tokens, len(words))
    postings = _grouped(types.owners, types.values, len(words))
    idf, idf_source = general_idf(words, language), "wordfreq"
    if idf is None:
        idf, idf_source = inverse_document_frequency(postings.lengths, len(ordered)), "captions"

    arrays = {
        "words": np.frombuffer("\n".join(words).encode(), np.uint8),
        "idf": idf,
        "caption_id": np.array(ids, np.uint64),
        "caption_image": caption_image,
        **_strings("caption_text", [caption.text for caption in ordered]),
        **_ragged("tokens", tokens),
        **_ragged("types", types),
        **_ragged("postings", postings),
        **_ragged("image_captions", _grouped(pictured, caption_image[pictured], len(images))),
        **_language_models(tokens, len(words)),
        **_image_arrays(images),
    }
    count, width = arrays["vectors"].shape
    encoder, encoder_digest = (encoder, encoder_digest) if count else (None, None)
    manifest = Manifest(
        language,
        idf_source,
        encoder,
        encoder_digest,
        width,
        len(ordered),
        len(images),
        count,
        list(inputs),
        _digest(arrays),
    )
    return Generation(manifest, arrays)


def _digest(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in ("caption_id", "vectors", *(name for name in arrays if name.startswith("image_"))):
        digest.update(arrays[name].reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _types(tokens: Ragged, vocabulary_size: int) -> Ragged:
    keys = np.sort(tokens.owners.astype(np.int64) * vocabulary_size + tokens.values)
    rows, words = np.divmod(keys[np.diff(keys, prepend=-1) != 0], vocabulary_size)
    return Ragged.from_lengths(words.astype(np.int32), np.bincount(rows, minlength=len(tokens)))


def _grouped(members: np.ndarray, groups: np.ndarray, count: int) -> Ragged:
    return Ragged.from_lengths(members[np.argsort(groups, kind="stable")], np.bincount(groups, minlength=count))


def _language_models(tokens: Ragged, vocabulary_size: int) -> Arrays:
    levels = count_ngrams(tokens, vocabulary_size, max(LM_ORDERS))
    return {
        f"lm{order}_{part}": array
        for order in LM_ORDERS
        for part, array in estimate(levels[:order]).trie._asdict().items()
    }


def _image_arrays(images: Sequence[Picture]) -> Arrays:
    known = [picture.vector for picture in images if picture.vector is not None]
    vectors = np.array(known, np.float32) if known else np.empty((0, 0), np.float32)
    has_vector = np.array([picture.vector is not None for picture in images], bool)
    digests = b"".join(picture.digest or bytes(32) for picture in images)
    return {
        "vectors": vectors,
        "vector_squares": np.einsum("ij,ij->i", vectors, vectors),
        "vector_image": np.flatnonzero(has_vector).astype(np.int32),
        "image_vector": np.where(has_vector, np.cumsum(has_vector) - 1, -1).astype(np.int32),
        "image_digest": np.frombuffer(digests, np.uint8).reshape(-1, 32),
        **_strings("image_name", [p.name for p in images]),
        **_strings("image_location", [str(p.file) if isinstance(p.file, Path) else "" for p in images]),
        **_strings("image_categories", [CATEGORY_SEPARATOR.join(sorted(p.categories)) for p in images]),
        **_strings("image_category_origin", [p.category_origin if p.categories else "" for p in images]),
        **_directory("identity", [(content_id(p.name), *p.content_keys) for p in images]),
        **_directory("category_set", [(category_key(p.categories),) for p in images]),
    }


def _directory(name: str, keys_of_images: Sequence[Sequence[int]]) -> Arrays:
    """Images filed under their keys, for binary search. A key of 0 is none."""
    pairs = sorted((key, image) for image, keys in enumerate(keys_of_images) for key in keys if key)
    return {
        f"{name}_keys": np.array([key for key, _ in pairs], np.uint64),
        f"{name}_images": np.array([image for _, image in pairs], np.int32),
    }


def _strings(name: str, strings: Iterable[str]) -> Arrays:
    encoded = [string.encode(errors="replace") for string in strings]
    return _ragged(name, Ragged.from_lengths(np.frombuffer(b"".join(encoded), np.uint8), list(map(len, encoded))))


def _ragged(name: str, ragged: Ragged) -> Arrays:
    return {name: ragged.values, f"{name}_offsets": ragged.offsets}
