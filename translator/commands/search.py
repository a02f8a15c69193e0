"""`pivots search`: the collection by text, picture and category, scored as pivots are."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...indexer.captions.records import category_set, image_name
from ...indexer.pictures.picture import Picture
from ...indexer.retrieval import nearest_images
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, Paths
from ...indexer.runtime.progress import log
from ...indexer.stores.collection import Collection, Scope
from ...indexer.stores.elastic.options import ElasticOptions
from ...indexer.stores.embedded_search import EmbeddedCollection
from ...indexer.stores.interface import Store
from ..explain.found import Found
from ..pipeline import Translator
from ..retrieval.pivots import Retrieval
from ..retrieval.search import best_hits
from ..segment import check_source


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
    device: str | None = None,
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
    if image and not (images or vectors) and os.path.isfile(image):  # noqa: PTH113 (Path.is_file raises on a long name)
        images, image = Path(image).parent, Path(image).name
    translator = Translator(
        index,
        method="txt",
        idf=idf,
        images=images,
        vectors=vectors,
        encoder=encoder,
        instances=instances,
        detect=detect and bool(images or vectors),
        device=device,
        elastic=elastic,
    )
    collection, requests = _watched(translator.reranker.collection)

    picture = _query_picture(translator, collection, image) if image else None
    if picture and (instances or detect):
        if not picture.categories:
            raise InputError(f"{image}: no category was found for it; search without --detect and --instances")
        log.info(f"The picture's {picture.category_origin} categories: {', '.join(sorted(picture.categories))}.")
        wanted |= picture.categories
    if exact and not wanted:
        raise InputError("--exact is for categories; add --category")
    if wanted and not collection.manifest.categorised:
        raise InputError("the index has no categories; build it with --instances, a category column or --detect")
    scope = Scope(categories=wanted, exact=exact)
    if picture and picture.vector is not None and collection.manifest.vectors:
        # The nearest among those with the categories, so that a rare one is not crowded out by nearer pictures.
        (near,) = nearest_images(collection, [picture.vector], [()], reach.neighbours, reach.radius, scope)
        scope = Scope(near.images, near.distances)
    elif picture and not (instances or detect):
        raise InputError(f"{image}: it or the index has no vector; index with --images or --vectors, or add --detect")

    finder = replace(translator.reranker.finder, store=Store(collection))
    return Found(best_hits(finder, text, scope, count, bm25), requests)


def _query_picture(translator: Translator, collection: Collection, image: PathLike) -> Picture:
    """From the folders or the vector file, or else the indexed picture of that name."""
    if not (translator.options.images or translator.options.vectors):
        if not (indexed := collection.picture(image_name(os.fspath(image)))):
            raise InputError(f"{image}: neither a file nor a picture of the index; check the name")
        return indexed
    (picture,) = translator.pictures.find([image], bool(collection.manifest.vectors))
    assert picture
    if picture.fault:
        raise InputError(f"{image}: {picture.fault}; give a whole picture file")
    return picture


def _watched(collection: Collection) -> tuple[Collection, list[dict[str, Any]] | None]:
    """The same collection, and the list that gathers its requests if it sends any."""
    if isinstance(collection, EmbeddedCollection):
        return collection, None
    from ...indexer.stores.elastic.search import ElasticCollection
    from ...indexer.stores.elastic.searcher import WatchedSearcher

    assert isinstance(collection, ElasticCollection)
    searcher = WatchedSearcher(collection.searcher.connection, collection.searcher.index)
    return replace(collection, searcher=searcher), searcher.requests
