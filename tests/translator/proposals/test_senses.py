"""A real model writes sentences around a dictionary's words."""

from types import SimpleNamespace

import pytest
from PIL import Image
from skimage import data as photographs

import pivots
from pivots.translator.dictionary import Dictionary, open_dictionary
from pivots.translator.first_pass.neural import ConvertedModel, NeuralFirstPass
from pivots.translator.proposals.rewriting import Request, Rewriter, Term

MODEL = "google-t5/t5-base"


@pytest.fixture(scope="module")
def model():
    return ConvertedModel(MODEL)


@pytest.mark.parametrize(
    ("language", "source", "old", "word", "expected"),
    [
        ("de", "A man holds a cap.", "cap", "Haube", "eine Haube"),
        ("de", "She sits on the bank.", "bank", "Ufer", "m Ufer"),
        ("de", "Three lamps on a table.", "lamps", "Laterne", "Drei Laternen"),
        ("fr", "He holds a hat.", "hat", "casquette", "une casquette"),
    ],
)
def test_articles_and_endings_agree_with_the_word(model, language, source, old, word, expected):
    term = Term(source.index(old), source.index(old) + len(old), word, is_singular=not old.endswith("s"))
    rewriter = Rewriter(NeuralFirstPass(model, "en", language, None), open_dictionary("en", language))
    (written,) = rewriter.write([Request(source, [term])])
    assert expected in written.text


def test_a_rough_sentence_is_mended_even_where_no_dictionary_has_the_gender(model):
    request = Request(
        "A man with a green cap.", [Term(19, 22, "Haube", True)], ["Ein Mann mit einem grünen Haube."], False
    )
    (written,) = Rewriter(NeuralFirstPass(model, "en", "de", None), Dictionary("en", "de")).write([request])
    assert written.text == "Ein Mann mit einer grünen Haube."


@pytest.fixture
def translator(model, write):
    words = write("words.csv", "en,de\nchange,Veränderung; Münze\nheron,Reiher\n")
    first_pass = NeuralFirstPass(model, "en", "de", None)
    return pivots.Translator(model=first_pass, source_language="en", target_language="de", dictionary=words)


def test_the_picture_brings_a_sense_that_the_list_lacks(translator, tmp_path):
    Image.fromarray(photographs.coins()).save(tmp_path / "coins.png")
    blind, seeing = (translator.translate("Look at the change.", image) for image in (None, tmp_path / "coins.png"))
    assert not [text for text in blind.evidence.texts if "Münze" in text]
    assert "Münze" in seeing.text
    assert seeing.picture_chose == ["reading"]


def test_the_dictionary_has_the_word_that_the_model_lacks(translator):
    translation = translator.translate("A heron stands in the river.")
    assert "Reiher" not in translation.evidence.first_text
    assert "ein reiher" in translation.text.lower()


def test_a_blank_translation_is_flagged_and_not_edited(write):
    silent = SimpleNamespace(
        decode=lambda sources: [[("", 0.0)] for _ in sources], score=lambda pairs: [None] * len(pairs)
    )
    words = write("words.csv", "en,de\nheron,Reiher\n")
    translator = pivots.Translator(model=silent, source_language="en", target_language="de", dictionary=words)
    assert translator.translate("A heron.").flags == ["empty"]
