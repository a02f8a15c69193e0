import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivots.indexer.language.corpus import number_texts, number_words
from pivots.indexer.language.tokenizer import tokenize


# Indexes store tokens: changing a row of this table needs a new tokenizer version.
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A dog's ball.", "a dog ' s ball ."),
        ("a dog ’s ball .", "a dog ' s ball ."),
        ("T-Shirt, 3.5 cm, 1,000", "t - shirt , 3.5 cm , 1,000"),
        ("GRÖSSE Größe Gro\u0308ße", "grösse größe größe"),
        ("黒い猫とiPhone", "黒 い 猫 と iphone"),
        ("แมวดำ", "แ ม ว ด ำ"),
        ("काली बिल्ली", "काली बिल्ली"),
        ("soft\u00adhyphen\u200bnext\u00a0word", "softhyphen next word"),
        ("<s> <unk>", "< s > < unk >"),
        (" \t", ""),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@given(st.text("aAäÄéÉñİ 한글が.-"))
def test_composed_and_decomposed_text_match(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


@given(st.text())
def test_no_token_holds_white_space(text):
    assert all(token.split() == [token] for token in tokenize(text))


@given(st.lists(st.text("aAΣς.1 \n\0\u0301\u00a0猫"), max_size=5))
def test_many_texts_at_once(texts):
    (words, tokens), (plain_words, plain) = number_texts(texts), number_words(map(tokenize, texts))
    assert (words, tokens.values.tolist(), tokens.offsets.tolist()) == (
        plain_words,
        plain.values.tolist(),
        plain.offsets.tolist(),
    )
