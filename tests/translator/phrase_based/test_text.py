"""Preprocessing, spacing and restoration."""

import random
import sys
from itertools import product

import numpy as np
import pytest

import pivots
from pivots.indexer.language.corpus import Ragged, number_words
from pivots.indexer.language.ngram_model import NgramModel
from pivots.translator.phrase_based.compounds import split_compound
from pivots.translator.phrase_based.preprocessing import Preprocessor
from pivots.translator.phrase_based.restoration import NO_MARK, ORDER, learn_restoration, likeliest_forms
from pivots.translator.phrase_based.spacing import join, learn_spacing
from pivots.translator.phrase_based.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("side", "text", "words"),
    [
        (Preprocessor("en"), "Two dogs, running!", "two dogs , running !"),
        (Preprocessor("en", punctuation=False), "A T-shirt, 3.5 m.", "a t - shirt 3.5 m"),
        (Preprocessor("en", digits=True), "Twenty-one dogs and one cat", "21 dogs and one cat"),
        (Preprocessor("de", digits=True), "Zwei Hunde und ein Mann", "2 hunde und ein mann"),
        (Preprocessor("zh", digits=True), "二十五个孩子", "25 个 孩子"),
        (Preprocessor("zh"), "狗在草地上跑。", "狗 在 草地 上 跑 。"),
        (Preprocessor("ja"), "彼はTVを見た。", "彼 は tv を 見 た 。"),
        (Preprocessor("ja"), "人 生 を 送 っ た 。", "人生 を 送っ た 。"),
        (Preprocessor("ar"), "الكلب بالبيت ال", "ال كلب بال بيت ال"),
        (Preprocessor("de", compound_parts={"tennis": 3, "ball": 9}), "Ein Tennisball", "ein tennis ball"),
    ],
)
def test_words(side, text, words):
    assert side.words(text) == words.split()


def test_a_missing_library_is_named_with_its_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "text_to_num", None)
    with pytest.raises(pivots.InputError, match="its `digits` extra"):
        Preprocessor("en", digits=True).words("two")


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("Arbeitsplatz", "arbeit platz"),
        ("Hundearbeitsplatz", "hund arbeit platz"),
        ("Sportplatz", "Sportplatz"),  # commoner than its parts
        ("Hundertmal", "Hundertmal"),
    ],
)
def test_compounds(word, parts):
    counts = {"arbeit": 20, "platz": 8, "hund": 30, "sport": 5, "sportplatz": 7}
    assert split_compound(word, counts) == parts.split()


@pytest.mark.parametrize(
    ("language", "seen", "new"),
    [
        ("en", ['He said "no", and didn\'t go (yet).', 'A "red" T-shirt.'], 'Tom\'s "big" X-ray (old), then.'),
        ("en", ["he didn 't go , sadly ."], "she isn 't , no ."),
        ("en", ["Yes, a.", "No, b.", "so , so , so , c ."], "Well, so."),
        ("fr", ["Où est l'eau ?"], "C'est vrai ?"),
        ("ja", ["彼は人生を送った。"], "犬が走る。"),
        ("ar", ["في البيت الكبير"], "مع الكلب"),
    ],
)
def test_spacing_follows_the_training_text(language, seen, new):
    split = Preprocessor(language).split
    assert join(split(new), learn_spacing([(text, split(text)) for text in seen])) == new


@pytest.mark.parametrize("seed", range(5))
def test_restoration_finds_the_likeliest_of_all_spellings(seed):
    chance = random.Random(seed)
    text = [chance.choices(["a", "A", "b", "B", "c", ",", "."], k=6) for _ in range(40)]
    words = Vocabulary(number_words([["a", "b", "c", "unseen"]])[0])
    _, trie, choices = learn_restoration(text, words, punctuation=True)
    lm, forms = NgramModel(ORDER, trie), Ragged(choices.forms, choices.form_offsets)
    sentences = Ragged.from_rows([words.ids(chance.choices(words.words[3:], k=size)) for size in (4, 0, 1, 3)])
    chosen = Ragged(likeliest_forms(trie, choices, sentences.values, sentences.offsets), sentences.offsets)

    def scores(paths):
        return lm.sentence_scores(Ragged.from_rows([[t for t in np.ravel(path) if t != NO_MARK] for path in paths]))

    for row in range(len(sentences)):
        every = product(*(product(forms[word], choices.marks) for word in sentences[row]))
        assert scores([chosen[row]])[0] == pytest.approx(scores(every).max())
