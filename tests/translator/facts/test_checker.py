"""Museum and shop captions, model-written. The collection is made to favour the hypothesis that loses the fact."""

import pytest

import pivots
from pivots.indexer.language.identification import identify
from pivots.translator.facts.checker import FactChecker

# The source, the decoder's best, a more fluent hypothesis, and what that loses.
LOSSES = [
    ("Stuhl, Modell Nr. 14", "Chair, Model No. 14", "Chair, Model No.", "14"),
    ("Stuhl, Modell Nr. 14", "Chair, Model No. 14", "Chair, Model No. 141", "14"),
    ("Vase, Höhe 3,5 cm", "Vase, height 3.5 cm", "Vase, height 35 cm", "3,5"),
    ("Auflage von 1.200 Stück", "Edition of 1200 pieces", "Edition of 200 pieces", "1.200"),
    ("Teppich, 20 x 20 cm", "Rug, 20 x 20 cm", "Rug, 20 cm", "20"),
    ("Krug aus dem 19. Jahrhundert", "Jug of the 19th century", "Jug of the century", "19"),
    ("Zwei Tassen aus Glas", "Two cups of glass", "Three cups of glass", "Zwei"),
    ("Ferne Galaxien leuchten", "Outer galaxies shine", "Four galaxies shine", "adds 4"),
    ("Ein Satz Tassen", "A set of cups", "A set of 12 cups", "adds 12"),
    ("Bohrer XK-200 mit Koffer", "Drill XK-200 with case", "Drill XR-200 with case", "XK-200"),
    ("Heft im Format A4", "Notebook in format A4", "Notebook in format", "A4"),
    ("Hemd in der Größe M", "Shirt in the size M", "Shirt in the size", "M"),
    ("Hülle für das iPhone", "Case for the iPhone", "Case for the phone", "iPhone"),
    ("Ein Stuhl von Thonet aus Buche", "A chair by Thonet of beech", "A chair of beech", "Thonet"),
    ("Eine Figur von Kaendler", "A figure by Kaendler", "A figure by candle", "Kaendler"),
    ("Ein Teller aus Meißen", "A plate from Meissen", "A plate from porcelain", "Meißen"),
    ("Ein Blatt aus Dürers Werkstatt", "A sheet from Dürer's workshop", "A sheet from the workshop", "Dürers"),
    ("Ein Gemälde von Paul Klee", "A painting by Paul Klee", "A painting by Paul clover", "Klee"),
    ("Rembrandt malt ein Bild", "Rembrandt paints a picture", "A man paints a picture", "Rembrandt"),
    ("Ein Kelch aus Nürnberg", "A goblet from Nürnberg", "A goblet", "Nürnberg"),
    ("Une chaise de Prouvé en acier", "A chair by Prouvé in steel", "A chair in steel", "Prouvé"),
    ("Ein Hund in Quedlinburg.", "A dog in Quedlinburg.", "A dog in the snow.", "Quedlinburg"),
    ("Ein Markt in Wernigerode", "A market in Wernigerode", "A market in Germany", "Wernigerode"),
    ("Eine Brücke in Berlin", "A bridge in Berlin", "A bridge in Paris", "Berlin"),
    ("Ein Brunnen in München", "A fountain in Munich", "A fountain in a park", "München"),
    ("Die Kanne ist nicht ofenfest", "The jug is not ovenproof", "The jug is ovenproof", "negation"),
    ("Ein Glas mit Deckel", "A jar with its lid", "A jar without a lid", "negation"),
    ("Für Kinder ab dem Schulalter", "For children over school age", "For children under school age", "direction"),
    ("椅子、モデル１４番", "Chair, model 14", "Chair, model", "１４"),
]
# The source, the decoder's best, and a better hypothesis that loses nothing.
REPAIRS = [
    ("Ein Junge schwingt den Schläger.", "A boy swings the Schläger.", "A boy swings the bat."),
    ("Ein Hund rennt im Park.", "A Hund runs in the park.", "A dog runs in the park."),
    ("Eine Teekanne von Thonet", "A Teekanne by Thonet", "A teapot by Thonet"),
    ("Zuckerdose mit einem Deckel", "Zuckerdose with a lid", "Sugar bowl with a lid"),
    ("Ein Hundeauslaufschild steht dort", "A Hundeauslaufschild stands there", "A dog sign stands there"),
    ("Ein Kelch aus Nürnberg", "A goblet from Nürnberg", "A goblet from Nuremberg"),
    ("Eine Frau sucht ihr Handy", "A woman looks for her Handy", "A woman looks for her phone"),
    ("Ein Dampfer auf dem Bodensee", "A steamer on the Bodensee", "A steamer on Lake Constance"),
    ("Ein Ball liegt dort", "A ball lies there", "A football lies there"),
    ("Satz mit 3 Tassen", "Set with 3 cups", "Set of three cups"),
    ("Drei Tassen, 2,5 dl", "Free cups, dl", "Three cups, 2.5 dl"),
    ("Auflage von 1.200 Stück", "Edition from 1.200 pieces", "Edition of 1,200 pieces"),
    ("Ein 14-jähriger Junge", "A 14-jähriger boy", "A 14-year-old boy"),
    ("Théière en porcelaine avec un couvercle", "Théière in porcelain with a lid", "Teapot in porcelain with a lid"),
]


def checker(source, texts=(), language=None, target="en"):
    hypotheses = [pivots.Hypothesis(text, 0.0) for text in texts]
    return FactChecker(pivots.Segment(source, hypotheses=hypotheses, language=language or identify(source)[0]), target)


def lost(source, texts, *languages):
    return checker(source, texts, *languages).lost(texts)


@pytest.mark.parametrize(("source", "best", "other", "fact"), LOSSES)
def test_what_is_lost(source, best, other, fact):
    found = lost(source, [best, other])
    assert (list(found), fact in found[1]) == ([1], True)


@pytest.mark.parametrize(("source", "best", "other"), REPAIRS)
def test_what_is_no_loss(source, best, other):
    assert lost(source, [best, other]) == {}


def test_what_the_decoder_lost_itself_rules_out_nothing():
    assert lost("Stuhl Nr. 14", ["Chair No.", "A chair"], "de") == {}


def test_a_name_may_become_the_targets_own_but_only_as_a_whole():
    texts = ["Ein Boot auf dem Lake Constance", "Ein Boot auf dem Bodensee", "Ein Boot auf dem Wasser"]
    assert lost("A boat on Lake Constance", texts, "en", "de") == {2: ["Lake", "Constance"]}
    texts = ["Ein Foto von Anna Cook", "Ein Foto von Anna Koch"]
    assert lost("A photo taken by Anna Cook", texts, "en", "de") == {1: ["Cook"]}


def test_the_list_decides_what_may_be_either():
    source, rival = "Blick auf die Zugspitze", "View of the mountain"
    copying = [f"{start} the Zugspitze" for start in ("View of", "View on", "A view of", "Look at")]
    assert lost(source, [*copying, rival], "de") == {4: ["Zugspitze"]}
    assert lost(source, [copying[0], rival], "de") == {}


def test_a_noun_that_a_weak_model_always_copies_is_no_name():
    texts = [f"A Katze {verb} on a Kissen" for verb in ("sleeps", "sleep", "is sleeping", "lies")]
    assert not checker("Eine Katze schläft auf einem Kissen", texts, "de").names.words


@pytest.mark.parametrize(
    "source", ["Brown Horse Grazing in a Field", "BROWN HORSE GRAZING IN A FIELD", "Horse grazing"]
)
def test_titles_capitals_and_first_words_make_no_names_even_where_not_recased(source):
    assert not checker(source, language="en", target="de").names.words


@pytest.mark.parametrize("method", ["fast", "full"])
def test_fluency_costs_no_fact_and_mends_untranslated_nouns(write, tmp_path, method):
    cases = [(source, best, other) for source, best, other, _ in LOSSES] + REPAIRS[:5]
    pivots.index(write("captions.txt", "".join(f"{other}\n" * 20 for _, _, other in cases)), tmp_path / "index")
    translator = pivots.Translator(tmp_path / "index", method=method)
    results = [translator.rerank([(best, -1.0), (other, -1.0)], source) for source, best, other in cases]
    assert [result.text for result in results] == [case[1] for case in LOSSES] + [case[2] for case in REPAIRS[:5]]
    # Without its source, and so without the guard, the same reranker takes the fluent one.
    assert translator.rerank([(LOSSES[0][1], -1.0), (LOSSES[0][2], -1.0)]).text == "Chair, Model No."


@pytest.mark.parametrize(
    ("source", "translation", "missing"),
    [
        ("Stuhl Nr. 14 von Thonet, 1859", "Chair No. 14 by Thonet, 1859", []),
        ("Stuhl Nr. 14 von Thonet, 1859", "Chair No. by the maker, 1895", ["14", "1859", "Thonet"]),
        ("Ein Kind mit einem Hut und einem Rock am See", "A child with a hat and a skirt at the lake", []),
        ("Ein Mann im T-Shirt spielt Gitarre", "A man in a t-shirt plays guitar", []),
        ("Ein Mops im Sprung auf einer grünen Wiese", "A pug jumping in a green meadow", []),
        ("Stuhl Nr. 14", "Chair No. 14", []),
        ("Une vue de Londres par Monet", "A view of London", ["Monet"]),
    ],
)
def test_what_a_translation_is_flagged_for(source, translation, missing):
    assert checker(source, [translation]).missing(translation) == missing
