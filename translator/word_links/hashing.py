"""64-bit keys for runs of words. Models store them, so a change here needs a new format."""

import numpy as np

from ...indexer.runtime.compiled import compiled


@compiled
def extend(key: int, word: int) -> int:
    """The key of a run with one more word. That of the empty run is 0. The mixing is SplitMix64's."""
    mixed = np.uint64(key) + np.uint64(word + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed ^ mixed >> np.uint64(31))  # type: ignore[return-value]


@compiled
def run_keys(words: np.ndarray, longest: int) -> np.ndarray:
    """keys[start, length - 1], and 0 where the run would pass the end."""
    keys = np.zeros((len(words), longest), np.int64)
    for start in range(len(words)):
        key = np.int64(0)
        for at in range(start, min(start + longest, len(words))):
            key = keys[start, at - start] = extend(key, np.int64(words[at]))
    return keys


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The place of each of `wanted` among the ascending `keys`, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)
