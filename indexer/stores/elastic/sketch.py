"""Vectors in a byte for each dimension, with a known error, which the server scans several times as fast as floats.

They are centred and rotated first, so that all dimensions have about one spread and a single step suits them all.
The server's own quantisation would be as fast, but says nothing of its error, so no result could be shown to be exact.
"""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

_SAMPLE = 4096  # vectors
_FITTING = 0.999  # the share of them that are to fit into a byte's range
_ROUNDING = 1 + 1e-6  # of the server's scores


@dataclass(frozen=True)
class Sketching:
    centre: list[float]
    step: float

    @classmethod
    def fitted(cls, vectors: np.ndarray) -> Self:
        sample = vectors[:_SAMPLE].astype(np.float64)
        centre = sample.mean(axis=0).tolist()
        reach = np.quantile(np.abs(cls(centre, 1)._rotated(sample)).max(axis=1), _FITTING)
        return cls(centre, float(reach) / 127 or 1.0)

    @property
    def error(self) -> float:
        """The farthest that a stored sketch may be from its vector: four deviations more than rounding gives."""
        return self.step * (np.sqrt(len(self.centre) / 12) + 0.55)

    def sketches(self, vectors: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Each in hexadecimal, and how far it is from its vector."""
        rotated = self._rotated(vectors)
        steps = np.rint(rotated / self.step).clip(-128, 127)
        return [row.tobytes().hex() for row in steps.astype(np.int8)], np.linalg.norm(
            rotated - steps * self.step, axis=1
        )

    def least_distance(self, score: float, query_error: float) -> float:
        """By the triangle inequality, from the query to any vector whose sketch scores no more than `score`."""
        return self.step * np.sqrt(max(1 / (score * _ROUNDING) - 1, 0)) - self.error - query_error

    def _rotated(self, vectors: np.ndarray) -> np.ndarray:
        """Fixed random signs and a cosine transform keep all distances, at any width, without a matrix to store."""
        from scipy.fft import dct

        signs = np.frombuffer(hashlib.shake_128(b"sketch").digest(len(self.centre)), np.uint8) % 2 * 2.0 - 1
        return dct((vectors - np.array(self.centre)) * signs, norm="ortho")
