"""`pivots search`: the collection by text, picture and category, scored as pivots are."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...indexer.collection.records import category_set, image_name
from ...indexer.errors import InputError
from ...indexer.files import PathLike, Paths, as_paths
from ...indexer.images.pictures import Picture
from ...indexer.images.source import PictureSource
from ...indexer.progress import log
from ...indexer.retrieval import Neighbours, best_captions, nearest_images
from ...indexer.stores.elastic.options import ElasticOptions
from ...indexer.stores.embedded_search import EmbeddedStore
from ...indexer.stores.interface import CaptionQuery, Store, no_rows
from ..nbest import Hypothesis
from ..options import Options
from ..reranker import Reranker
from ..segments import check_source
from ..weights import Retrieval
from ..word_lists import WordList
from .hits import Found, Hit, hits_of


def search(
    text: str | None = None,
    *,
    index: PathLike,
    image: PathLike | None = None,
    categories: Iterable[str] | None = None,
    exact: bool = False,
    bm25: bool = False,
    count: int = 10,
    neighbours: int | None = None,
    cutoff: float | None = None,
    idf: PathLike | None = None,
    images: Paths = None,
    vectors: PathLike | None = None,
    encoder: str | None = None,
    instances: Paths = None,
    detect: bool = False,
    elastic: ElasticOptions | None = None,
) -> Found:
    """The `count` best captions that share a word with `text`, of pictures near `image` that have `categories`.

    `image` is a file, a name in `images` or `vectors`, or the name of an indexed picture. With `instances` or
    `detect`, its categories are wanted too.
    """
    text = check_source(text or "", "the text").strip()
    wanted = category_set([categories] if isinstance(categories, str) else categories or ())
    if not (text or image or wanted):
        raise InputError("nothing to search for; give some words, --image or --category")
    if count < 1:
        raise InputError(f"--count is {count}; give a number of at least 1")
    if bm25 and not text:
        raise InputError("--bm25 scores text; give some words")
    if not image and (images or vectors or instances or detect or neighbours is not None or cutoff is not None):
        raise InputError("the options for pictures need one to search by; add --image")
    reach = Retrieval(neighbours=max(count, Retrieval.neighbours) if neighbours is None else neighbours, cutoff=cutoff)
    reranker = Options(index=index, method="txt", idf=idf, encoder=encoder, elastic=elastic).reranker()
    store = _watched(reranker.finder.store)

    picture = _picture(reranker, image, as_paths(images), vectors, as_paths(instances), detect) if image else None
    if picture and (instances or detect):
        if not picture.categories:
            raise InputError(f"{image}: no category was found for it; search without --detect and --instances")
        log.info(f"The picture's {picture.category_origin} categories: {', '.join(sorted(picture.categories))}.")
        wanted |= picture.categories
    if exact and not wanted:
        raise InputError("--exact is for categories; add --category")
    allowed = _showing(store, wanted, exact) if wanted else None
    distances = None
    if picture and picture.vector is not None and store.generation.manifest.vectors:
        near = _near(store, reach, picture.vector, allowed)
        allowed, distances = near.images, near.distances
    elif picture and not (instances or detect):
        raise InputError(f"{image}: it or the index has no vector; index with --images or --vectors, or add --detect")

    hits = _captions(store, reranker.finder.idf, text, allowed, distances, count, bm25)
    return Found(hits, getattr(store, "requests", None))


def _watched(store: Store) -> Store:
    if isinstance(store, EmbeddedStore):
        return store
    from ...indexer.stores.elastic.search import WatchedStore

    return WatchedStore(**vars(store))


def _picture(
    reranker: Reranker,
    image: PathLike,
    folders: list[Path],
    vectors: PathLike | None,
    instances: list[Path],
    detect: bool,
) -> Picture:
    collection, name = reranker.finder.store.generation, os.fspath(image)
    if not folders and not vectors:
        if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            folders, name = [Path(name).parent], Path(name).name
        elif len(known := collection.same_pictures(Picture(image_name(name)))):
            return collection.picture(int(known[0]))
        else:
            raise InputError(f"{name}: neither a file nor a picture of the index; check the name")
    stored = Path(vectors) if vectors else None
    source = PictureSource(collection.manifest, folders, stored, instances, reranker.models.encoder, detect)
    (picture,) = source.named([name], bool(collection.manifest.vectors))
    if picture is None or picture.fault:
        raise InputError(f"{image}: {picture.fault if picture else 'not a name'}; give a whole picture file")
    return picture


def _showing(store: Store, categories: frozenset[str], exact: bool) -> np.ndarray:
    if not len(store.generation.arrays["category_set_images"]):
        raise InputError("the index has no categories; build it with --instances, a category column or --detect")
    images = store.images_showing(categories)
    return np.intersect1d(images, store.generation.same_categories(categories)) if exact else images


def _near(store: Store, reach: Retrieval, vector: np.ndarray, allowed: np.ndarray | None) -> Neighbours:
    """The nearest among the allowed images, so that a rare category is not crowded out by nearer pictures."""
    barred = no_rows() if allowed is None else np.setdiff1d(store.generation.arrays["vector_image"], allowed)
    return nearest_images(store, [vector], [barred], reach.neighbours, reach.radius)[0]


def _captions(
    store: Store,
    idf: np.ndarray,
    text: str,
    images: np.ndarray | None,
    distances: np.ndarray | None,
    count: int,
    bm25: bool,
) -> list[Hit]:
    collection = store.generation
    words = WordList.of([Hypothesis(text, 0)], collection)
    scores: np.ndarray | None = None
    if not text:
        assert images is not None
        rows = collection.ragged("image_captions").take(images[:count]).values
    elif not bm25:
        (matches,) = best_captions(store, [CaptionQuery(*words.term_weights(idf), images, distances)], count)
        rows, scores = matches.rows, matches.text_scores
    else:
        # Distances can change the order of any of the neighbours' captions, so all of those are scored.
        rows, scores = store.bm25_captions(text, images, count if distances is None else collection.manifest.captions)
    if images is None or distances is None:
        return hits_of(collection, rows[:count], scores, None, words.types)
    by_image = np.zeros(collection.manifest.images)
    by_image[images] = distances
    own = by_image[collection.arrays["caption_image"][rows]]
    if bm25 and scores is not None:
        order = np.lexsort((rows, own - np.log(scores)))
        rows, scores, own = rows[order], scores[order], own[order]
    return hits_of(collection, rows[:count], scores, own, words.types)
