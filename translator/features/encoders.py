"""The networks and dictionaries behind the features of `full`. Each loads on first use and remembers its answers."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ...indexer.pictures.encoder import ImageEncoder
from ..dictionary import Dictionaries
from .sentence_encoder import SentenceEncoder
from .text_tower import TextTower

DEFAULT_SENTENCE_ENCODER = "sentence-transformers/LaBSE"

_sentence_encoder = lru_cache(maxsize=1)(SentenceEncoder)


class Encoders:
    def __init__(
        self,
        sentence_encoder: str | None = None,
        image_encoder: ImageEncoder | None = None,
        device: str | None = None,
        dictionary_files: Sequence[Path] = (),
    ) -> None:
        self.device, self.dictionaries = device, Dictionaries(dictionary_files)
        self.sentences = _sentence_encoder(sentence_encoder or DEFAULT_SENTENCE_ENCODER, device)
        self.encoder = image_encoder
        self.tower = TextTower(image_encoder) if image_encoder and TextTower.exists_in(image_encoder.name) else None
        self.reader = self.tower if self.tower and self.tower.is_multilingual else None  # of any language
