import pytest

import pivots
from pivots.indexer.captions.records import Caption
from pivots.translator.dictionary import open_dictionary
from pivots.translator.memory.pairs import Memory
from pivots.translator.memory.repair import Repair
from pivots.translator.memory.terms import Terms

PAIRS = [
    ("Holds up to 12 bottles of wine.", "Bietet Platz für bis zu 12 Weinflaschen."),
    ("Pattern drawn by Edda Quist.", "Muster von Edda Quist."),
    ("Also available in size M at our shop.", "Bei uns auch in Größe M zu haben."),
    ("Comes with a red cushion for the seat.", "Ein rotes Sitzkissen liegt bei."),
    ("Can be used in the oven.", "Darf in den Ofen."),
    ("Wash the cover at 104 °F.", "Bezug bei 40 °C waschen."),
    ("The blade is 8 inches long.", "Die Klinge ist 8 Zoll (20 cm) lang."),
    ("The table folds away in seconds.", "Der Tisch ist im Nu zusammengeklappt."),
    ("Not for babies under 6 months.", "Nicht für Babys unter 6 Monaten."),
    ("Birkholm Colander - Moss", "Birkholm Seiher – Moosgrün"),
]


@pytest.fixture(scope="module")
def memory():
    return Memory([Caption("", text, source) for source, text in PAIRS], open_dictionary("en", "de"))


def repairs(memory, source, first):
    found = [Repair(source, *match, first, memory, Terms([], "en"), ()) for match in memory.near(source)]
    assert found
    return found


@pytest.mark.parametrize(
    ("source", "first", "expected"),
    [
        ("Holds up to 30 bottles of wine.", "Hält bis zu 30 Flaschen.", "Bietet Platz für bis zu 30 Weinflaschen."),
        ("Pattern drawn by Bo Lind.", "Muster gezeichnet von Bo Lind.", "Muster von Bo Lind."),
        ("Also available in size XL at our shop.", "Auch in Größe XL.", "Bei uns auch in Größe XL zu haben."),
        ("Comes with a green cushion for the seat.", "Mit einem grünen Kissen.", "Ein grünes Sitzkissen liegt bei."),
        ("The lamp folds away in seconds.", "Die Lampe klappt weg.", "Die Lampe ist im Nu zusammengeklappt."),
    ],
)
def test_a_near_match_is_repaired(memory, source, first, expected):
    assert expected in repairs(memory, source, first)[0].texts()


@pytest.mark.parametrize(
    ("source", "first"),
    [
        ("Can not be used in the oven.", "Kann nicht im Ofen verwendet werden."),
        ("Can never be used in the oven.", "Kann nie im Ofen verwendet werden."),
        ("For babies under 6 months.", "Für Babys unter 6 Monaten."),
        ("Wash the cover at 140 °F.", "Waschen Sie den Bezug bei 140 °F."),
        ("The blade is 6 inches long.", "Die Klinge ist 6 Zoll lang."),
        ("Holds up to 12 large bottles of wine.", "Hält bis zu 12 große Flaschen Wein."),
    ],
)
def test_what_cannot_be_mended_is_given_up(memory, source, first):
    assert not [text for repair in repairs(memory, source, first) for text in repair.texts()]


def test_the_old_word_is_known_in_any_hypothesis(memory):
    repair = repairs(memory, "Not for babies over 6 months.", "Nicht für Babys über 6 Monate.")[0]
    assert repair.carries_over("Nicht für Babys unter 6 Monaten.")
    assert not repair.carries_over("Nicht für Babys ab 6 Monaten.")


def test_a_label_teaches_its_terms_at_once(memory):
    found = memory.terms.find("Two colanders in moss")
    assert [span.term.targets for span in found] == [["Seiher"], ["Moosgrün"]]


def test_with_a_real_model(remember):
    translator = pivots.Translator(remember(PAIRS), model="google-t5/t5-small", source_language="en")
    sources = "Holds up to 30 bottles of wine.", "Not for babies over 6 months.", "Large Steel Colander - Moss"
    number, opposite, title = translator.translate_many(sources)
    assert (number.text, number.origin) == ("Bietet Platz für bis zu 30 Weinflaschen.", "near match")
    assert "unter" not in opposite.text
    assert "seiher" in title.text.lower()
    assert title.text.endswith(" – Moosgrün")


def test_a_model_that_cannot_score_gets_only_sure_repairs(remember, echo):
    translator = pivots.Translator(remember(PAIRS), model=echo, source_language="en", method="fast")
    number, other = translator.translate_many(["Holds up to 30 bottles of wine.", "Can be used on the oven."])
    assert (number.text, other.origin) == ("Bietet Platz für bis zu 30 Weinflaschen.", "model")
