"""The path of a caption: its picture and its neighbours, then for each part first pass, proposals and reranking."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, Self

from ..indexer.captions.markup import without_markup
from ..indexer.language import language_tag
from ..indexer.language.identification import SURE_ENOUGH, identify
from ..indexer.pictures.folders import PictureFiles
from ..indexer.pictures.picture import Picture
from ..indexer.pictures.source import Image, PictureSource
from ..indexer.pictures.vector_file import read_vectors
from ..indexer.runtime.batches import batches
from ..indexer.runtime.errors import InputError
from ..indexer.runtime.files import PathLike, as_paths
from ..indexer.runtime.keywords import method_takes
from ..indexer.runtime.progress import log
from .dictionary import Dictionary
from .first_pass.passes import FirstPasses
from .loading import open_phrase_decoder, open_reranker, target_tag
from .memory.lists import WEIGHTS
from .memory.opening import Memories
from .options import Options
from .parts import Parted, decode_in_parts
from .proposals import Proposer
from .rerank.reranker import Reranker
from .rerank.translation import Translation
from .rerank.weights import Weights
from .segment import Hypothesis, Segment, best_first, check_source
from .text.protected import without_spans

DECODED = 64  # segments in a batch that waits for the first pass
_AT_HAND = 1024  # and in one whose lists are there, which shares one pass over the collection's vectors
_HYPOTHESES = 50_000  # in a batch, at most
_SAMPLE = 200  # sources that their language is guessed from


@dataclass(frozen=True)
class _IndexFirst(Options):
    index: PathLike | None = None


class Translator:
    """Opens the index at once and each model on first use, and keeps them. Threads may share it."""

    @method_takes(_IndexFirst)
    def __init__(self, options: _IndexFirst) -> None:
        self.options: Options = options
        stored = read_vectors(Path(options.vectors)) if options.vectors else None
        reranker = open_reranker(options, stored)
        dictionary = reranker.encoders.dictionaries.between if reranker.consults_dictionary else Dictionary
        glossary = Path(options.glossary) if options.glossary else None
        self._memories = Memories(glossary, target_tag(options, reranker.collection.manifest), dictionary)
        self._use(reranker)
        self.pictures = PictureSource(
            self.reranker.collection.manifest,
            PictureFiles(as_paths(options.images), options.fetch, options.fetch_private),
            stored,
            as_paths(options.instances),
            self.reranker.encoders.encoder,
            options.detect,
            self.reranker.encoders.device,
        )

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(**{field.name: getattr(options, field.name) for field in fields(Options)})

    def reweighted(self, weights: Weights) -> Self:
        """A translator with other weights, which shares this one's index and encoders."""
        other = copy(self)
        other._use(replace(self.reranker, weights=weights))
        return other

    def _use(self, reranker: Reranker) -> None:
        options, self.reranker = self.options, reranker
        self.phrase_decoder = open_phrase_decoder(options, reranker.weights)
        target = target_tag(options, reranker.collection.manifest)
        self._passes = FirstPasses(self.phrase_decoder or options.model, target, options.beam, reranker.encoders.device)
        proposes = options.proposals and reranker.method.proposes
        self.proposer = Proposer(reranker) if proposes else None
        # Apart from the weights as given, since an index may gain its first pairs while it is open.
        weights = reranker.weights.with_models(lambda model: model.adding(WEIGHTS))
        self._remembering = replace(reranker, weights=weights) if reranker.method.flexible else None
        self._language = self.phrase_decoder.tables.conventions.source_language if self.phrase_decoder else None
        if options.source_language:
            self._language = language_tag(options.source_language)

    def run(self, segments: Iterable[Segment]) -> Iterator[Translation]:
        """A translation for each segment, in order, holding a batch at a time.

        A caption or picture that cannot be used is the `fault` of its own translation, and harms no other.
        """
        language = None
        for batch in batches(segments, 1, _share_of_batch):
            batch = list(map(_checked, batch))
            language = language or self.language_of([segment for segment in batch if not segment.language])
            batch = [replace(s, language=s.language or language) for s in batch]
            # A caller may stop reading at any time, so a cluster is let go before the first translation is given.
            yield from list(self.reranker.finder.store.at_one_time(self._translated(batch)))

    def _translated(self, batch: Sequence[Segment]) -> Iterator[Translation]:
        wholes = self._in_parts(self._with_scenes(batch))
        reranker = self._remembering if self._memories.pairs(self.reranker.collection) else None
        chosen = (reranker or self.reranker).rerank(part for whole in wholes for part in whole.parts)
        yield from (whole.join(list(islice(chosen, len(whole.parts)))) for whole in wholes)

    def translate(self, caption: str, image: Image = None) -> Translation:
        """An image is a file, its bytes or its vector; with `images` or `vectors`, a name in those."""
        return self._alone(Segment(caption, image))

    def translate_many(self, captions: Iterable[str], images: Iterable[Image] | None = None) -> Iterator[Translation]:
        """`run` for captions and their images. It is faster than translating them one by one."""
        if isinstance(captions, str):
            raise InputError("translate_many takes several captions; give a single one to translate")
        return self.run(map(Segment, captions) if images is None else _paired(captions, images))

    def rerank(
        self, hypotheses: Sequence[Hypothesis | tuple[str, float]], source: str = "", image: Image = None
    ) -> Translation:
        """Choose from a list of the caller's own: hypotheses, or texts with scores where higher is better."""
        return self._alone(Segment(source, image, best_first(hypotheses, str(source))))

    def _alone(self, segment: Segment) -> Translation:
        (translation,) = self.run([segment])
        if translation.fault:
            raise InputError(translation.fault)
        return translation

    def matches(self, caption: str, language: str | None) -> list[str]:
        """People's translations of the caption, of its sentences and of sentences like them."""
        memory = self._memories.of(self.reranker.collection, language).memory
        return memory.matches_of(without_markup(caption, "\n")) if memory else []

    def find_pictures(self, images: Sequence[Image]) -> list[Picture | None]:
        return self.pictures.find(images, self.reranker.needs_vectors)

    def language_of(self, segments: Sequence[Segment]) -> str | None:
        """The source language as it was named, or else one guess for all these segments. None if they are blank."""
        filled = [segment for segment in segments if segment.source.strip()][:_SAMPLE]
        if self._language or not filled:
            return self._language
        language, probability = identify(" ".join(map(_words_of, filled)))
        if probability < SURE_ENOUGH and (usual := self._memories.sole_language(self.reranker.collection)):
            return usual
        if any(map(_awaits_list, filled)) and self._passes.needs_language:
            if probability < SURE_ENOUGH or language == self.reranker.collection.manifest.language:
                raise InputError("the language of the source is not clear; name it with --source-language")
            log.info(f"The source seems to be in {language!r}; --source-language overrides that.")
        return language

    def _with_scenes(self, segments: Sequence[Segment]) -> list[Segment]:
        reranker, pictures = self.reranker, self.find_pictures([segment.image for segment in segments])
        scenes = reranker.finder.scenes(pictures, reranker.weights.retrieval if reranker.finds_neighbours else None)
        return [
            replace(segment, scene=scene, fault=segment.fault or _fault_of(scene.picture))
            for segment, scene in zip(segments, scenes, strict=True)
        ]

    def _with_glossary(self, segment: Segment) -> Segment:
        """Of a list that was given, only the hypotheses with the most terms stay."""
        if not self.options.glossary or not segment.source.strip():
            return segment
        glossary = self._memories.of(self.reranker.collection, segment.language).glossary
        source = without_spans(without_markup(segment.source, "\n"))
        hypotheses = segment.hypotheses and glossary.obeying(source, segment.hypotheses)
        return replace(
            segment, hypotheses=hypotheses, unplaced=lambda text: glossary.unplaced(source, without_markup(text))
        )

    def _in_parts(self, segments: Sequence[Segment]) -> list[Parted]:
        """Segments without a list are taken apart, and get the first pass's lists and the proposals."""
        collection, segments = self.reranker.collection, list(map(self._with_glossary, segments))
        parted = {at: Parted.undivided(segment) for at, segment in enumerate(segments) if not _awaits_list(segment)}
        for language in dict.fromkeys(segment.language for segment in segments if _awaits_list(segment)):
            precedents, waiting = self._memories.of(collection, language), {}
            for at, segment in enumerate(segments):
                if _awaits_list(segment) and segment.language == language:
                    if known := Parted.remembered(segment, precedents, collection):
                        parted[at] = known
                    else:
                        waiting[at] = segment
            if waiting:
                proposes = self.options.proposals and self.reranker.method.flexible
                decoded = decode_in_parts(
                    list(waiting.values()), self._passes, collection, self.proposer, precedents, proposes
                )
                parted.update(zip(waiting, decoded, strict=True))
        return [parted[at] for at in range(len(segments))]


def _share_of_batch(segment: Segment) -> float:
    if segment.hypotheses is None:
        return 1 / DECODED
    return max(1 / _AT_HAND, len(segment.hypotheses) / _HYPOTHESES)


def _words_of(segment: Segment) -> str:
    words = without_markup(segment.source)
    return words.lower() if words.isupper() else words


def _awaits_list(segment: Segment) -> bool:
    return segment.hypotheses is None and bool(segment.source.strip())


def _checked(segment: Segment) -> Segment:
    """The segment with its source composed and its list in order, or else with a fault and nothing to choose from."""
    entries = segment.hypotheses
    try:
        source = check_source(segment.source, "the caption")
        segment = replace(segment, source=source, language=segment.language and language_tag(str(segment.language)))
        return replace(segment, hypotheses=None if entries is None else best_first(entries, source))
    except InputError as error:
        return Segment(hypotheses=(), fault=str(error))


def _fault_of(picture: Picture | None) -> str | None:
    return f"{picture.name or 'the image'}: {picture.fault}" if picture and picture.fault else None


def _paired(captions: Iterable[str], images: Iterable[Image]) -> Iterator[Segment]:
    absent: Any = object()
    for caption, image in zip_longest(captions, images, fillvalue=absent):
        if caption is absent or image is absent:
            raise InputError("there are not as many images as captions; give None for a caption without one")
        yield Segment(caption, image)
