"""`--explain` on a fixed set equals what tests/support/pinned.py recorded."""

import pinned
import pytest
from samples import rounded

from pivots.translator.first_pass.neural import DEFAULT_BEAM

NEURAL = {"source_similarity", "source_coverage", "source_support", "distortion", "picture_similarity"}


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    return pinned.prepare(tmp_path_factory.mktemp("pinned"))


@pytest.mark.parametrize("method", ["decoder", "txt", "cnn", "hca", "fast"])
def test_count_based_methods(arguments, method):
    assert pinned.explanations(method, arguments) == rounded(pinned.recorded(method))


def test_full(arguments):
    """Networks run in another precision on another processor, which moves their features and may flip a near-tie."""
    pairs = list(zip(pinned.explanations("full", arguments), pinned.recorded("full"), strict=True))
    for found, wanted in pairs:
        for key in ("source", "image", "fallback_reason", "weights", "pivots"):
            assert found[key] == rounded(wanted[key])
        for new, old in zip(found["hypotheses"], wanted["hypotheses"], strict=True):
            assert (new["text"], new["loses"]) == (old["text"], old["loses"])
            assert new["features"].keys() ^ old["features"].keys() <= {"picture_similarity"}
            for name in new["features"].keys() & old["features"].keys():
                value = old["features"][name]
                near = pytest.approx(value, abs=0.02 if "similarity" in name else 0.15)
                assert new["features"][name] == (near if name in NEURAL else rounded(value))
    assert sum(found["translation"] != wanted["translation"] for found, wanted in pairs) <= 1


def test_first_pass_and_proposals(arguments):
    """The model's 8-bit arithmetic also differs between processors, and with it the tail of a list."""
    pairs = list(zip(pinned.explanations("proposals", arguments), pinned.recorded("proposals"), strict=True))

    def proposed(side):
        return {h["text"] for pair in pairs for h in pair[side]["hypotheses"][DEFAULT_BEAM:]}

    assert len(proposed(0) & proposed(1)) >= 0.6 * len(proposed(0) | proposed(1)) > 0
    assert sum(found["translation"] != wanted["translation"] for found, wanted in pairs) <= 3
