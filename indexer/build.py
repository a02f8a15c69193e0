"""`pivots index`: from files to a published generation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .collection import read_collection
from .collection.records import image_name
from .collection.tables import Columns
from .errors import InputError, StoreError
from .files import PathLike, Paths, as_paths, read_lines
from .images.detector import DETECTOR, MODEL_LABELLED, ObjectDetector
from .images.encoder import DEFAULT_ENCODER, ImageEncoder
from .images.pictures import Picture, check_detectable, encode_pictures, find_pictures, label_pictures, report_faults
from .images.vector_file import VectorFile, check_width, read_vectors
from .language import language_code
from .progress import log
from .stores import locate
from .stores.assembly import assemble
from .stores.elastic.options import ElasticOptions
from .stores.interface import Location
from .stores.manifest import Input, Manifest


@dataclass(frozen=True)
class IndexSummary:
    manifest: Manifest
    excluded: list[str]  # the pictures that `exclude` kept out
    faults: dict[str, str]  # pictures left without a vector, and why


def index(
    captions: Paths,
    index: PathLike,
    *,
    images: Paths = None,
    vectors: PathLike | None = None,
    encoder: str | None = None,
    instances: Paths = None,
    detect: bool = False,
    exclude: Paths = None,
    language: str = "en",
    columns: Columns | None = None,
    replace: bool = False,
    elastic: ElasticOptions | None = None,
) -> IndexSummary:
    """Build an index of `captions` in a folder or at `http(s)://host:port/name`.

    Pictures get their vectors from `vectors`, or else from their files in `images` through `encoder`.
    With neither, the index serves text and category retrieval. With `detect`, an object detector gives
    categories to the pictures that have none.
    """
    language = language_code(language)
    files = {"captions": captions, "images": images, "vectors": vectors, "instances": instances}
    paths = {role: as_paths(given) for role, given in files.items()}
    if not paths["captions"]:
        raise InputError("no caption files; name at least one")
    if detect:
        check_detectable(paths["images"])
    location = locate(index, elastic)
    collection = read_collection(paths["captions"], paths["instances"], columns or Columns())
    stored = read_vectors(Path(vectors)) if vectors else None
    model = _encoder(encoder, stored, bool(paths["images"]))
    inputs = [Input.of(role, path) for role, given in paths.items() for path in given]
    if detect:
        inputs.append(Input("detector", DETECTOR, DETECTOR, None))
    if not replace:
        _check_same_inputs(location, inputs, language, model)

    if (stored or paths["images"] or paths["instances"]) and not collection.images:
        raise InputError(f"{paths['captions'][0]}: names no pictures; name their column with --image-column")
    if paths["instances"] and collection.categories.keys().isdisjoint(collection.images):
        raise InputError(f"{paths['instances'][0]}: has none of the captions' pictures; give the matching file")
    pictures = find_pictures(collection.images, paths["images"], stored, collection.categories)
    excluded = _excluded(pictures, as_paths(exclude), paths["images"], stored)
    kept = [caption for caption in collection.captions if caption.image not in excluded]
    if not kept:
        raise InputError("--exclude leaves no captions; check that it lists the tuning and test pictures only")
    pictures = encode_pictures([picture for picture in pictures if picture.name not in excluded], model)
    report_faults(pictures, str(vectors or next(iter(paths["images"]), "")))
    _check_widths(pictures, model)
    if detect:
        pictures = label_pictures(pictures, ObjectDetector())
        labelled = sum(bool(p.categories) and p.category_origin == MODEL_LABELLED for p in pictures)
        log.info(f"{labelled:,} of {len(pictures):,} pictures have {MODEL_LABELLED} categories, from {DETECTOR}.")

    name, digest = (model.name, model.digest) if model else (None, None)
    generation = assemble(kept, pictures, language, name, digest, inputs)
    location.publish(generation)
    manifest = generation.manifest
    if manifest.idf == "captions":
        log.info(f"No general word frequencies for {language!r}, so IDF comes from the captions.")
    log.info(
        f"Indexed {manifest.captions:,} captions and {manifest.images:,} pictures "
        f"({manifest.vectors:,} with vectors) in {location}."
    )
    return IndexSummary(manifest, sorted(excluded), {p.name: p.fault for p in pictures if p.fault})


def _encoder(name: str | None, stored: VectorFile | None, has_files: bool) -> ImageEncoder | None:
    if stored is None:
        return ImageEncoder(name or DEFAULT_ENCODER) if has_files else None
    models = [ImageEncoder(given) for given in (name, stored.encoder) if given]
    if len({model.name for model in models}) > 1:
        raise InputError(f"{stored.path}: holds vectors of {stored.encoder}, not {name}; leave out --encoder")
    return models[0] if models else None


def _check_same_inputs(location: Location, inputs: Sequence[Input], language: str, model: ImageEncoder | None) -> None:
    old = location.manifest()
    if old is None:
        return
    same_files = all(a.is_among(old.inputs) for a in inputs) and all(a.is_among(inputs) for a in old.inputs)
    if not same_files or old.language != language or old.encoder != (model and model.name):
        names = ", ".join([*(entry.name for entry in old.inputs), *filter(None, [old.encoder, old.language])])
        raise StoreError(f"{location}: was built from other inputs ({names}); add --replace to overwrite it")


def _excluded(
    pictures: Sequence[Picture], lists: Sequence[Path], folders: Sequence[Path], stored: VectorFile | None
) -> set[str]:
    """The pictures that the lists name, and their copies under other names."""
    names = {image_name(line) for path in lists for line in read_lines(path)} - {""}
    keys = {key for picture in find_pictures(names, folders, stored, {}) for key in picture.content_keys} - {0}
    excluded = {p.name for p in pictures if p.name in names or (keys and keys.intersection(p.content_keys))}
    if lists:
        log.info(f"--exclude lists {len(names):,} pictures and matched {len(excluded):,} in the collection.")
    return excluded


def _check_widths(pictures: Sequence[Picture], model: ImageEncoder | None) -> None:
    widths = sorted({len(picture.vector) for picture in pictures if picture.vector is not None})
    name = model.name if model else "--vectors"
    if len(widths) > 1:
        raise InputError(f"{name}: its vectors and the stored ones differ in width {widths}; use one encoder")
    for width in widths:
        check_width(width, name)
