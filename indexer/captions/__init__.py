"""Reading a collection of captions from files of any supported kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..runtime.errors import InputError
from ..runtime.files import suffix
from .attached import implied_folders, pictures_of, read_attached
from .columns import Columns
from .entries import read_entries
from .records import Caption, Entry
from .tmx import UNNAMED, Languages


@dataclass(frozen=True)
class CaptionFiles:
    captions: list[Caption]
    categories: Mapping[str, frozenset[str]]

    @cached_property
    def images(self) -> list[str]:
        """The names of the pictures that have a caption."""
        return sorted({caption.image for caption in self.captions} - {""})


def read_captions(
    paths: Iterable[Path], instances: Iterable[Path], columns: Columns, folders: Sequence[Path] = ()
) -> CaptionFiles:
    """The captions in `paths`, and the categories in those files and in `instances`.

    Repeats within a file all count, as two people may write the same. Files that overlap add nothing.
    """
    captions: list[Caption] = []
    seen = Counter[Caption]()  # counted only once there is a second file
    categories = defaultdict(frozenset, read_categories(instances))
    for entries in entries_by_file(list(paths), columns, folders):
        in_file = []
        for entry in entries:
            if entry.text:
                in_file.append(Caption(entry.image, entry.text))
            if entry.image and entry.categories:
                categories[entry.image] |= entry.categories
        if captions:
            seen = seen or Counter(captions)
            in_file = [caption for caption, times in Counter(in_file).items() for _ in range(times - seen[caption])]
            seen.update(in_file)
        captions += in_file
    return CaptionFiles(captions, dict(categories))


def entries_by_file(
    paths: Sequence[Path], columns: Columns, folders: Sequence[Path] = (), languages: Languages = UNNAMED
) -> Iterator[Iterator[Entry]]:
    """Pictures that come with their captions count as one file, and are named from the image `folders`."""
    pictures = {path: pictures_of(path) for path in paths}
    yield from (caption_entries(path, columns, languages) for path in paths if not pictures[path])
    if attached := list(dict.fromkeys(picture for found in pictures.values() for picture in found)):
        yield read_attached(attached, folders or implied_folders(paths))


def caption_entries(path: Path, columns: Columns, languages: Languages = UNNAMED) -> Iterator[Entry]:
    """The entries of one file as they are read, for collections that are too large to hold."""
    found = False
    for entry in read_entries(path, columns, languages):
        found = found or bool(entry.text)
        yield entry
    if not found:
        cure = "a COCO instances file goes after --instances" if suffix(path) == ".json" else "check its columns"
        raise InputError(f"{path}: holds no captions; {cure}")


def read_categories(instances: Iterable[Path]) -> dict[str, frozenset[str]]:
    """The categories of each picture, from COCO instances files or from tables."""
    categories: dict[str, frozenset[str]] = defaultdict(frozenset)
    for path in instances:
        entries = [entry for entry in read_entries(path, Columns()) if entry.categories]
        if not entries:
            raise InputError(f"{path}: holds no categories; --instances takes a COCO instances file")
        for entry in entries:
            categories[entry.image] |= entry.categories
    return dict(categories)
