"""The default weights and a real dictionary, on lists that hold one fault each. All are as likely as each other."""

import numpy as np
import pytest

import pivots
from pivots import Hypothesis


@pytest.fixture(scope="module")
def translator():
    return pivots.Translator(source_language="en", target_language="de")


def listed(*texts, step=0.1):
    return [Hypothesis(text, -at * step, {"LogProb": -3 - at * step, "Tokens": 8}) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("source", "good", "bad", "feature"),
    [
        ("A mango.", "Eine Mango.", "Eine mango.", "respelled_words"),
        ("A garden chair.", "Ein Gartenstuhl.", "Ein Garten Stuhl.", "respelled_words"),
        ("A judo suit.", "Ein Judo-Anzug.", "Ein Judo Anzug.", "respelled_words"),
        ("A wooden ladder.", "Eine hölzerne Leiter.", "Eine wooden Leiter.", "foreign_words"),
        ("A striped woollen scarf.", "Ein gestreifter Wollschal.", "Ein Wollschal.", "dropped_words"),
        ("A candle.", "Eine Kerze.", "Ein Kerze.", "disagreeing_nouns"),
        ("A squirrel.", "Ein Eichhörnchen.", "Ein Squirrelchen.", "unlisted_words"),
    ],
)
def test_a_fault_is_counted_and_not_chosen(translator, source, good, bad, feature):
    translation = translator.rerank(listed(good, bad), source)
    assert np.diff(translation.features[feature]) > 0.5
    assert translation.text == good


@pytest.mark.parametrize(
    ("source", "bad", "good"),
    [
        ("A wooden ladder.", "Eine wooden Leiter.", "Eine hölzerne Leiter."),
        ("A striped woollen scarf.", "Ein Wollschal.", "Ein gestreifter Wollschal."),
        ("A candle.", "Ein Kerze.", "Eine Kerze."),
    ],
)
def test_a_fault_is_mended_unless_the_model_is_sure(translator, source, bad, good):
    assert translator.rerank(listed(bad, good), source).text == good
    assert translator.rerank(listed(bad, good, step=30), source).text == bad


def test_a_change_needs_a_better_reason_where_the_collection_is_about_something_else(write, tmp_path):
    captions = "\n".join(f"Ein {word} steht auf der Wiese." for word in ("Pferd", "Hund", "Esel", "Kind") * 5)
    pivots.index(write("captions.txt", captions), tmp_path / "index", language="de")
    translator = pivots.Translator(tmp_path / "index", source_language="en")
    near = translator.rerank(listed("Ein Esel steht auf einer Wiese.", "Ein Esel steht auf der Wiese."), "A donkey.")
    texts = "Waschbarer Bezug aus Leinen", "Waschbarer Überzug aus Leinen"
    far = translator.rerank(listed(*texts), "Washable cover of linen")
    assert near.features["unguided_departure"][1] < 0.5 < far.features["unguided_departure"][1]
    assert far.text == texts[0]


def test_confidence_puts_an_untranslated_title_below_a_half_and_a_right_sentence_above(translator):
    title, warning = "Large wooden serving board with handle", "Keep away from children."
    assert translator.rerank(listed(title), title).confidence < 0.5
    assert translator.rerank(listed("Von Kindern fernhalten."), warning).confidence > 0.5
