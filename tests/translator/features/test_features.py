"""The compiled features against plain definitions."""

import math
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import rounded

import pivots
from pivots.indexer.language.corpus import Ragged
from pivots.translator.commands.reading import AlignedFiles, read_segments
from pivots.translator.features import COUNTED
from pivots.translator.features.ngrams import ListNgrams
from pivots.translator.rerank.weights import LinearModel

sentences = st.lists(st.lists(st.integers(0, 3), max_size=7), min_size=1, max_size=6)


def grams(words, order):
    words = list(words) if order == 1 else ["<s>", *words, "</s>"]
    return {tuple(words[at : at + order]) for at in range(len(words) - order + 1)}


@given(
    segments=st.lists(
        st.tuples(sentences, st.lists(st.lists(st.integers(0, 5), max_size=7), max_size=6)), min_size=1, max_size=3
    )
)
@patch("pivots.translator.features.ngrams._LEAST_SHARED", 1)
@patch("pivots.indexer.runtime.threads.cores", lambda: 2)
def test_shares_of_ngrams(segments):
    hypotheses = [
        [4 * at + word for word in sentence] for at, (listed, _) in enumerate(segments) for sentence in listed
    ]
    lists, rows = (Ragged.counting([len(segment[part]) for segment in segments]) for part in (0, 1))
    ngrams = ListNgrams.of(Ragged.from_rows(hypotheses), lists, Ragged.counting([4] * len(segments)))
    captions, ids = (
        Ragged.from_rows([sentence for _, known in segments for sentence in known]),
        np.int32([0, 1, 2, 3] * len(lists)),
    )
    in_captions = ngrams.shares(captions, rows, 1.0 + rows.values, ids, 4)
    in_lists = ngrams.list_shares((1.0 + lists.values) / lists.spread(lists.sums(1.0 + lists.values)))
    for order in (1, 2, 3, 4):
        for shares, part, numbers in ((in_lists, 0, lists), (in_captions, 1, rows)):
            totals, means = [], []
            for at, segment in enumerate(segments):
                plain, weights = Counter(), 1.0 + numbers[at]
                for sentence, weight in zip(segment[part], weights, strict=True):
                    plain.update(dict.fromkeys(grams(sentence, order), weight / weights.sum()))
                for sentence in segment[0]:
                    totals.append(sum(plain[gram] for gram in grams(sentence, order)))
                    means.append(totals[-1] / max(len(grams(sentence, order)), 1))
            assert ngrams.total(order, shares).tolist() == pytest.approx(totals)
            assert ngrams.mean(order, shares).tolist() == pytest.approx(means)


@pytest.fixture
def features(park):
    park.captions.write_text(park.captions.read_text() + ",Who swings?,\n")
    weights = replace(pivots.Weights.default("fast"), model=LinearModel(dict.fromkeys(COUNTED, 0.0)), without={})
    translator = pivots.Translator(park.indexed()["index"], weights=weights, neighbours=2)

    def features(texts, source="Ein Junge zuckt", image=None):
        translation = translator.rerank([(text, 0.0) for text in texts], source, image)
        return {name: values.tolist() for name, values in translation.features.items()}

    return features


def test_counts_worked_out_by_hand(features):
    found = features(["A boy zuckt zuckt.", "A boy.", "Who swings?", "A boy?"])
    assert found["length"] == [5, 3, 3, 3]
    assert found["unknown_words"] == found["copied_words"] == [2, 0, 0, 0]
    assert found["repeated_words"] == [1, 0, 0, 0]
    assert found["question"] == [0, 0, 1, 0]
    assert found["length_posterior"] == pytest.approx(np.log([0.25, 0.75, 0.75, 0.75]))
    assert found["frequency_1"][1] == pytest.approx((3 + 3 + 2) / 4 / 3)
    assert found["posterior_2"][2] == pytest.approx((3 * math.log(0.25) + math.log(0.5)) / 4)


@pytest.mark.parametrize("name", ["picture_words", "picture_bigrams", "pivot_model", "relevance"])
def test_picture_features_follow_the_picture(features, name):
    texts = ["A boy swings a bat.", "A boy swings a racket."]
    at_ball, at_tennis = (features(texts, image=np.float32(vector))[name] for vector in ([1, 0, 0], [-3, 4, 0]))
    assert at_ball[0] > at_ball[1]
    assert at_tennis[0] < at_tennis[1]


def test_a_segment_uses_the_features_that_remain(features):
    texts, image = ["A bat.", "A racket."], np.float32([1, 0, 0])
    everything = features(texts, image=image).keys()
    assert everything - features(texts).keys() == {"picture_words", "picture_bigrams"}
    assert everything - features(texts, "", image).keys() == {"copied_words", "length_ratio"}


def test_a_language_without_spaces(write, tmp_path):
    captions = "黒い猫が庭で寝ている。\n白い猫が庭で遊んでいる。\n猫が椅子で寝ている。\n犬が庭で寝ている。\n"
    pivots.index(write("ja.txt", captions), tmp_path / "ja", language="ja")
    hypotheses = [("猫を庭が寝てるい。", -1.0), ("猫が庭で寝ている。", -1.0)]
    for method in ("fast", "full"):
        chosen = pivots.Translator(tmp_path / "ja", method=method).rerank(hypotheses, "A cat sleeps in the garden.")
        assert chosen.text == hypotheses[1][0]


def test_a_segments_features_do_not_depend_on_its_batch(flickr_index, data):
    folder = data / "flickr8k"
    files = {"nbest": "dev.nbest.gz", "source": "dev.de", "image_list": "dev.images", "vectors": "siglip.npz"}
    job = AlignedFiles(index=flickr_index, method="fast", **{name: folder / file for name, file in files.items()})
    translator = pivots.Translator.of(job)
    segments = read_segments(job, translator)[0][:80]
    segments[1:5] = [
        replace(segments[1], hypotheses=()),
        replace(segments[2], image=None),
        replace(segments[3], source="", hypotheses=segments[3].hypotheses[:1]),
        replace(segments[4], hypotheses=[pivots.Hypothesis("", 0.0)] * 2),
    ]
    together = list(translator.run(segments))
    assert "picture unlike the text" in {translation.fallback for translation in together}
    for segment, translation in zip(segments, together, strict=True):
        assert next(translator.run([segment])).explain() == rounded(translation.explain())
