import numpy as np
import pytest

import pivots
from pivots.translator.dictionary import Dictionary, open_dictionary
from pivots.translator.memory.alignment import align
from pivots.translator.memory.units import sentences_of

PAIRS = [
    ("Hand wash only. Keep away from open fire.", "Nur Handwäsche. Von offenem Feuer fernhalten."),
    ("Birkholm Kettle - Slate", "Birkholm Wasserkessel – Schiefer"),
    ("Birkholm Colander - Moss", "Birkholm Seiher – Moosgrün"),
    (
        "<ul><li>Oiled oak</li><li>Brass &amp; steel</li></ul>",
        "<ul><li>Eiche, geölt</li><li>Messing &amp; Stahl</li></ul>",
    ),
    ("Only {{ count }} left.", "Nur noch {{ count }} da."),
    ("Lorem ipsum was never translated", "Lorem ipsum was never translated"),
]


def translator(index, model, **options):
    return pivots.Translator(index, model=model, source_language="en", method="decoder", **options)


def test_what_people_translated_needs_no_model_on_either_store(remember, target, echo):
    expected = {
        PAIRS[0][0]: PAIRS[0][1],
        "Keep away from open fire.  Hand wash only.": "Von offenem Feuer fernhalten.  Nur Handwäsche.",
        "Birkholm Kettle - Moss": "Birkholm Wasserkessel – Moosgrün",
        '<p class="a">Brass &amp; steel</p>': '<p class="a">Messing &amp; Stahl</p>',
        "<p><b>Oiled oak</b></p>": "<p><b>Eiche, geölt</b></p>",
        "🔥 Only {{ count }} left.": "🔥 Nur noch {{ count }} da.",
    }
    translations = list(translator(remember(PAIRS, target), echo).translate_many(expected))
    assert [t.text for t in translations] == list(expected.values())
    assert {(t.origin, t.confidence, *t.flags) for t in translations} == {("memory", 1.0)}
    assert not [source for source in echo.asked if source != "Oiled oak"]


def test_the_model_gets_only_the_rest(remember, echo):
    sources = ["Hand wash only. It holds a litre.", "Lid: Hand wash only.", PAIRS[-1][0], "Do not hand wash only."]
    mixed, headed, untranslated, denied = translator(remember(PAIRS), echo).translate_many(sources)
    assert (mixed.text, mixed.origin) == ("Nur Handwäsche. Mt It holds a litre.", "memory+model")
    assert headed.text.endswith(": Nur Handwäsche.")
    assert untranslated.origin == denied.origin == "model"
    assert "Hand wash only." not in echo.asked


def test_a_whole_match_loads_no_model_and_names_the_language(remember):
    found = pivots.Translator(remember([("Slate", "Schiefer")]), model="nobody/no-such-model", method="decoder")
    assert found.translate("Slate").text == "Schiefer"


def test_pairs_from_another_language_are_not_used(remember, echo):
    found = pivots.Translator(remember([("Pain", "Schmerz")]), model=echo, source_language="fr", method="decoder")
    assert found.translate("Pain").origin == "model"


def test_an_open_translator_sees_added_pairs(remember, table, target, echo):
    found = translator(remember(PAIRS, target), echo)
    assert found.translate("Made in Wales.").origin == "model"
    more = table([("Made in Wales.", "In Wales gefertigt.")], "more.csv")
    pivots.add(more, target, columns=pivots.Columns("de", source="en"))
    assert found.translate("Made in Wales.").text == "In Wales gefertigt."


def test_the_nearest_picture_wins_and_else_the_commonest(remember, echo, tmp_path):
    vectors = {"bird": (1, 0), "site": (0, 1), "dock": (0.1, 1), "marsh": (1, 0.2), "port": (0.3, 1)}
    np.savez(tmp_path / "v.npz", names=list(vectors), vectors=np.array(list(vectors.values()), np.float32))
    rows = [("A crane", "Ein Kranich", "bird"), ("A crane", "Ein Kran", "site"), ("A crane", "Ein Kran", "dock")]
    index = remember(rows, vectors=tmp_path / "v.npz")
    found = pivots.Translator(index, model=echo, source_language="en", method="fast", vectors=tmp_path / "v.npz")
    texts = [t.text for t in found.translate_many(["A crane"] * 3, ["marsh", "port", None])]
    assert texts == ["Ein Kranich", "Ein Kran", "Ein Kran"]


def aligned(source, target, dictionary):
    return align([(sentences_of(source, "en"), sentences_of(target, "de"))], dictionary)[0]


RED, SHELF = "The red lamp has a long cable and a switch.", "The shelf is made of solid oak and glass."
LAMPE, REGAL = "Die rote Lampe hat ein langes Kabel und einen Schalter.", "Das Regal ist aus massiver Eiche und Glas."


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (f"{RED} Our dogs love to sleep in the garden. {SHELF}", f"{LAMPE} {REGAL}", [(RED, LAMPE), (SHELF, REGAL)]),
        (f"{RED} {SHELF}", f"Unsere Hunde schlafen gern im Garten. {LAMPE} {REGAL}", [(RED, LAMPE), (SHELF, REGAL)]),
        (
            f"The lamp is red. It has a long cable and a switch. {SHELF}",
            f"Die Lampe ist rot und hat ein langes Kabel und einen Schalter. {REGAL}",
            [
                (
                    "The lamp is red. It has a long cable and a switch.",
                    "Die Lampe ist rot und hat ein langes Kabel und einen Schalter.",
                ),
                (SHELF, REGAL),
            ],
        ),
    ],
    ids=["skipped", "added", "joined"],
)
def test_sentences_are_aligned_where_their_counts_differ(source, target, expected):
    assert sorted(aligned(source, target, open_dictionary("en", "de"))) == sorted(expected)


def test_sentences_in_another_order_are_not_paired_by_their_places():
    assert set(aligned(f"{RED} {SHELF}", f"{REGAL} {LAMPE}", open_dictionary("en", "de"))) <= {
        (RED, LAMPE),
        (SHELF, REGAL),
    }


def test_without_evidence_no_sentence_is_guessed():
    assert aligned("Dry flat. Iron cool.", "Kühl bügeln.", Dictionary("en", "de")) == []


@pytest.mark.parametrize(
    "pair", [("🙂", "🙂!"), ("...", "Ja. Nein."), ("One. Two. Three.", "-"), ("赤い傘。青い傘。", "Rot. Blau.")]
)
def test_odd_pairs_do_no_harm(remember, echo, pair):
    found = pivots.Translator(remember([pair]), model=echo, source_language="en", method="fast")
    known, other = found.translate_many([pair[0], "Something else."])
    assert (known.text, other.origin) == (pair[1], "model")


def test_an_unclear_source_column_is_refused(table, tmp_path):
    for options, message in [
        ({"columns": pivots.Columns("de", source="fr")}, "no column 'fr'.*--source-column"),
        ({"columns": pivots.Columns("de", source="de")}, "needs another column"),
        ({"columns": pivots.Columns("de"), "source_language": "en"}, "--source-column"),
    ]:
        with pytest.raises(pivots.InputError, match=message):
            pivots.index(table(PAIRS), tmp_path / "index", language="de", **options)
