"""`pivots learn`: what people corrected or approved in a catalogue goes into the memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...indexer.captions.records import Caption, Entry, pair_entry
from ...indexer.captions.tmx import in_language
from ...indexer.edit import Addition, add_from
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike, Paths
from ...indexer.runtime.progress import log
from ...indexer.stores import locate
from ...indexer.stores.collection import Collection
from ...indexer.stores.elastic.options import ElasticOptions
from ...indexer.stores.manifest import Edit
from ...indexer.stores.records import Change
from ..catalogue.outcomes import CORRECTED
from ..catalogue.reviewed import ReviewedPair, reviewed_pairs


@dataclass(frozen=True, kw_only=True)
class _Lesson(Addition):
    pairs: Sequence[Entry]

    def entries(self, language: str) -> Iterator[Iterator[tuple[Entry, None]]]:
        yield ((entry, None) for entry in self.pairs)


def learn(
    output: PathLike,
    index: PathLike,
    *,
    images: Paths = None,
    fetch: bool = False,
    fetch_private: bool = False,
    vectors: PathLike | None = None,
    encoder: str | None = None,
    instances: Paths = None,
    detect: bool = False,
    device: str | None = None,
    elastic: ElasticOptions | None = None,
) -> list[ReviewedPair]:
    """Add the reviewed translations into the index's language, and return them. The machine's own rows stay out.

    A correction takes the place of earlier corrections of the same source and picture.
    """
    location, reviewed = locate(index, elastic), list(reviewed_pairs(output))
    collection = location.open()
    manifest, languages = collection.manifest, dict.fromkeys(pair.language for pair in reviewed)
    if not reviewed:
        log.warning(f"{output}: nobody has corrected or approved a translation, so there is nothing to learn.")
        return []
    if not (language := in_language(languages, manifest.tag)):
        raise InputError(f"{output}: is reviewed in {', '.join(languages)}, not {manifest.tag}; give that --index")
    reviewed = [pair for pair in reviewed if pair.language == language]
    # An index with vectors takes no picture that it cannot see.
    takes_any = images or vectors or fetch or fetch_private or not manifest.vectors
    entries = [
        pair_entry(
            pair.image if pair.image and (takes_any or collection.picture(pair.image)) else "",
            pair.translation,
            pair.source,
            str(output),
        )._replace(source_language=_named(pair.source_language), corrected=pair.origin == CORRECTED)
        for pair in reviewed
    ]
    lesson = _Lesson(
        output,
        index,
        images=images,
        fetch=fetch,
        fetch_private=fetch_private,
        vectors=vectors,
        encoder=encoder,
        instances=instances,
        detect=detect,
        device=device,
        elastic=elastic,
        pairs=entries,
    )
    add_from(lesson)
    location.edit(partial(_superseded, [entry for entry in entries if entry.corrected], Path(output).name))
    corrected = sum(entry.corrected for entry in entries)
    log.info(f"Learnt {corrected:,} corrected and {len(entries) - corrected:,} approved translations.")
    return reviewed


def _named(language: str) -> str:
    return "" if language == "und" else language


def _superseded(corrections: Sequence[Entry], name: str, collection: Collection) -> Change:
    latest = defaultdict(set)
    for entry in corrections:
        latest[entry.image, entry.source].add(entry.text)

    def is_outdated(caption: Caption) -> bool:
        return caption.corrected and caption.text not in latest.get((caption.image, caption.source), [caption.text])

    old = list(filter(is_outdated, collection.translations(source for _, source in latest)))
    before = list(collection.groups({c.image for c in old if c.image}, {c.text for c in old if not c.image}).values())
    kept = [{key: c for key, c in group.captions.items() if not is_outdated(c)} for group in before]
    after = [group._replace(captions=captions) for group, captions in zip(before, kept, strict=True) if captions]
    return Change(Edit(name), before, after)
