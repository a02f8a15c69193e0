import math

import pytest
import wordfreq

from pivots.indexer.language.idf import general_idf, idf_from_text


def test_idf_counts_lines_not_tokens(write):
    idf = idf_from_text(write("text", "A a a dog\n\na cat\u2028dog\na\n"))(["a", "dog", "unseen"])
    assert idf.tolist() == pytest.approx([0, math.log(3 / 2), math.log(3)])


def test_the_default_comes_from_general_frequencies():
    dog = -math.log(20 * wordfreq.word_frequency("dog", "en"))
    assert general_idf(["the", "dog", ".", "qzqzq"], "en").tolist() == pytest.approx([0.05, dog, 0.1, -math.log(2e-7)])


@pytest.mark.parametrize("language", ["ja", "th", "la"])
def test_languages_without_general_frequencies(language):
    assert general_idf(["x"], language) is None
