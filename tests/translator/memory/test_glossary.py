import pytest

import pivots
from pivots.translator.memory.glossary import GlossaryFile
from pivots.translator.memory.terms import Term, Terms, has_term

GLOSSARY = "en,de,fr,remark\nbag,Beutel,sac,ours\ncutting board,Schneidebrett,planche,\nlamp,Leuchte,,\nRed Kite,,,\n"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Two Cutting-Boards and a board", ["cutting board", "board"]),
        ("knives for children", ["knife", "child"]),
        ("a boarder with a penknife", []),
        ("it is IT", ["IT"]),
        ("赤い雨傘です", ["雨傘"]),
    ],
)
def test_terms_are_found_in_their_forms(text, found):
    terms = Terms([Term(source, ["x"]) for source in ("board", "cutting board", "knife", "child", "IT", "雨傘")], "en")
    assert [span.term.source for span in terms.find(text)] == found


@pytest.mark.parametrize(
    ("text", "term", "has"),
    [
        ("mit zwei Stühlen", "Stuhl", True),
        ("ein Küchentisch", "Tisch", True),
        ("vier Gartenschürzen", "Gartenschürze", True),
        ("aus massivem Holz", "massives Holz", True),
        ("sehr praktisch", "Tisch", False),
        ("eine Schürze", "Gartenschürze", False),
    ],
)
def test_a_translation_may_inflect_and_compound_a_term(text, term, has):
    assert has_term(text, Term("", [term]), "de") == has


def test_terms_are_placed_and_agree(write):
    options = {"target_language": "de", "source_language": "en", "glossary": write("terms.csv", GLOSSARY)}
    translator = pivots.Translator(model="google-t5/t5-small", **options)
    expected = {
        "A woman carries a red bag.": "einen roten Beutel",
        "We sell two cutting boards.": "zwei Schneidebretter",
        "<p>The <b>lamp</b> is made by Red Kite.</p>": "Leuchte</b>",
        "The Red Kite collection is new.": "Red Kite",
    }
    for translation, phrase in zip(translator.translate_many(expected), expected.values(), strict=True):
        assert phrase in translation.text
        assert not translation.flags


def test_each_language_has_its_column(write):
    file = GlossaryFile(write("terms.csv", GLOSSARY.replace(",", ";")))
    source = "A bag and a lamp by Red Kite"
    assert file.between("en-GB", "de").unplaced(source, "") == ["Red Kite", "Beutel", "Leuchte"]
    assert file.between("en", "fr").unplaced(source, "Un sac et une lamp") == ["Red Kite"]
    assert file.between("en", "it").unplaced(source, "") == ["Red Kite"]
    assert file.between("de", "fr").unplaced("Ein Beutel", "") == ["sac"]


def test_a_given_list_keeps_to_the_glossary_or_is_flagged(write):
    options = {"target_language": "de", "source_language": "en", "method": "decoder"}
    translator = pivots.Translator(glossary=write("terms.csv", GLOSSARY), **options)
    assert translator.rerank([("Eine Tasche", 0), ("Ein Beutel", -1)], "A bag").text == "Ein Beutel"
    assert translator.rerank([("Eine Tasche", 0)], "A bag").flags == ["glossary: Beutel"]


def test_a_model_that_only_decodes_gets_masks(write, echo):
    options = {"target_language": "de", "source_language": "en", "method": "decoder"}
    translator = pivots.Translator(model=echo, glossary=write("terms.csv", GLOSSARY), **options)
    echo.decode = lambda sources: [[("Hier ist ein ZX." if "ZX" in s else "Hier ist ein Ding.", 0)] for s in sources]
    assert translator.translate("Here is a bag.").text == "Hier ist ein Beutel."


def test_the_glossary_revises_the_memory_where_it_can(remember, write):
    pairs = [
        ("The lamp is easy to move.", "Die Lampe lässt sich leicht umstellen."),
        ("Take the bag along.", "Immer dabei."),
    ]
    options = {"source_language": "en", "glossary": write("terms.csv", GLOSSARY), "model": "google-t5/t5-small"}
    revised, free = pivots.Translator(remember(pairs), **options).translate_many(source for source, _ in pairs)
    assert (revised.text, revised.origin) == ("Die Leuchte lässt sich leicht umstellen.", "near match")
    assert (free.text, free.flags) == ("Immer dabei.", ["glossary: Beutel"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,translation\nbag,Beutel\n", "names no language"),
        ("fr,de\nsac,Beutel\n", "no column for 'en'"),
        ("", "names no language"),
    ],
)
def test_a_glossary_without_the_languages_is_refused(write, echo, content, message):
    options = {"target_language": "de", "source_language": "en", "method": "decoder", "model": echo}
    with pytest.raises(pivots.InputError, match=f"terms.csv: .*{message}"):
        pivots.Translator(glossary=write("terms.csv", content), **options).translate("A bag")
