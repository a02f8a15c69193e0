"""The words of one side of a model, and their ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from ...indexer.language.corpus import UNKNOWN


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]

    @classmethod
    def unpack(cls, packed: np.ndarray) -> Self:
        return cls(packed.tobytes().decode().split("\n"))

    def pack(self) -> np.ndarray:
        return np.frombuffer("\n".join(self.words).encode(), np.uint8)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._ids.get, words, repeat(UNKNOWN)), np.int32)
