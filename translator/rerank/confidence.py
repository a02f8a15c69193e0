"""How good a translation is likely to be: an estimate of its chrF against a reference, from 0 to 1."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
import orjson

from ..features import consensus, fluency, surface
from ..features.evidence import Batch, Evidence
from ..features.vocabulary import links_in

_FAULTS = "unsupported_words", "foreign_words", "unlisted_words", "disagreeing_nouns", "copied_words"


def signs_of_quality(evidence: Evidence, choice: int, features: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Measures that can be compared between segments. It loads nothing that the `features` did not."""
    length, chosen = max(int(evidence.words.tokens.lengths[choice]), 1), evidence.words.hypotheses[choice]
    batch, best = Batch([evidence]), evidence.words.hypotheses[0].features
    signs = {"agreement": consensus.ngram_frequency(2, batch)[choice], "log_length": np.log(length)}
    if "LogProb" in best and "LogProb" in chosen.features and best.get("Tokens"):
        rivals = np.array([entry.features.get("LogProb", -np.inf) for entry in evidence.words.hypotheses])
        signs["sureness"] = np.exp(best["LogProb"] / best["Tokens"])
        signs["share"] = np.exp(chosen.features["LogProb"] - np.logaddexp.reduce(rivals))
    if evidence.collection.manifest.captions:
        signs["unknown"] = surface.unknown_words(batch)[choice] / length
        signs["fluency"] = fluency.word_scores[3](batch)[choice].mean()
    if "unguided_departure" in features:
        signs["trust"] = fluency.trust(batch)[choice]
    if "dictionary_coverage" in features and (links := links_in(evidence)).units:
        words = len(links.words)
        signs["rendered"] = features["dictionary_coverage"][choice] / words
        signs |= {name: features[name][choice] / words for name in _FAULTS if name in features}
    if "source_similarity" in features:
        (comparison,) = evidence.encoders.sentences.compare(evidence.source, [chosen.text])
        signs["similarity"] = comparison.similarity
        signs["coverage"] = comparison.source_matches.sum() / max(len(comparison.source_matches), 1)
        signs["support"] = comparison.target_matches.sum() / max(len(comparison.target_matches), 1)
    return {name: float(value) for name, value in signs.items()}


@cache
def _regression() -> dict[str, list[float]]:
    """For each sign its weight, and its usual value, which stands in where a segment lacks it."""
    return orjson.loads(files(__package__).joinpath("defaults/confidence.json").read_bytes())


def estimate_confidence(evidence: Evidence, choice: int, features: Mapping[str, np.ndarray]) -> float:
    signs = signs_of_quality(evidence, choice, features)
    return float(
        1 / (1 + np.exp(-sum(weight * signs.get(name, usual) for name, (weight, usual) in _regression().items())))
    )
