"""All that training learns, and how it is laid out as named arrays."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import orjson

from ...indexer.language.corpus import Ragged
from ...indexer.language.ngram_model import Trie
from ..word_links.lexicon import Lexicon
from .ibm3 import Model3
from .phrases import PhraseTable
from .postprocessing import Postprocessor
from .preprocessing import Preprocessor
from .restoration import Choices
from .rules import Rules
from .stems import Stems
from .vocabulary import Vocabulary

_PREFIX = "model_"  # tells the model's arrays from the collection's


@dataclass(frozen=True)
class Conventions:
    """How text becomes words, and words become text."""

    source_language: str
    target_language: str
    digits: bool
    restore: list[str]
    capitalise: bool
    compound_parts: Mapping[str, int]
    spacing: Mapping[str, int]

    @cached_property
    def source(self) -> Preprocessor:
        return Preprocessor(self.source_language, self.digits, "punctuation" not in self.restore, self.compound_parts)

    @cached_property
    def target(self) -> Preprocessor:
        return Preprocessor(self.target_language, self.digits, "punctuation" not in self.restore)


@dataclass(frozen=True, eq=False)
class Tables:
    """Direct models generate the target from the source. Field names, nested ones too, are the stored format."""

    conventions: Conventions
    source_words: Vocabulary
    target_words: Vocabulary
    source_text: Ragged
    target_text: Ragged
    direct_t1: Lexicon
    inverse_t1: Lexicon
    direct_t3: Lexicon
    inverse_t3: Lexicon
    direct_model3: Model3
    inverse_model3: Model3
    association: Lexicon
    word_rules: Rules
    block_rules: Rules
    phrases: PhraseTable
    lm: Trie
    spellings: Vocabulary
    spelling_lm: Trie
    spelling_choices: Choices

    @cached_property
    def postprocessor(self) -> Postprocessor:
        conventions = self.conventions
        restoration = (self.spellings, self.spelling_lm, self.spelling_choices) if conventions.restore else None
        return Postprocessor(self.target_words, conventions.spacing, conventions.capitalise, restoration)

    @cached_property
    def source_stems(self) -> Stems:
        return Stems(self.source_words, self.source_text.values)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for field in fields(self):
            name, value = _PREFIX + field.name, getattr(self, field.name)
            if field.type is Conventions:
                arrays[name] = np.frombuffer(orjson.dumps(asdict(value), option=orjson.OPT_SORT_KEYS), np.uint8)
            elif field.type is Vocabulary:
                arrays[name] = value.pack()
            else:
                arrays |= {f"{name}_{part}": getattr(value, part) for part in field.type.__annotations__}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def read(name: str, kind: Any) -> Any:
            if kind is Conventions:
                return Conventions(**orjson.loads(arrays[name].tobytes()))
            if kind is Vocabulary:
                return Vocabulary.unpack(arrays[name])
            return kind(*(arrays[f"{name}_{part}"] for part in kind.__annotations__))

        return cls(*(read(_PREFIX + field.name, field.type) for field in fields(cls)))
