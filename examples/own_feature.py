"""A feature of one's own: `pivots tune ... --feature examples/own_feature.py:same_ending`."""

from pivots import Evidence


def same_ending(segment: Evidence) -> list[float]:
    """1 for each hypothesis that ends in a full stop just if the source does."""
    return [text.endswith(".") == segment.source.endswith(".") for text in segment.texts]
