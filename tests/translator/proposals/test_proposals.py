"""The real sentence encoder and a real scoring model, on lists written to hold one fault each."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from samples import save_vectors

import pivots
from pivots.translator import dictionary
from pivots.translator.first_pass.neural import ConvertedModel, NeuralFirstPass, scored
from pivots.translator.rerank.weights import LinearModel

CAPTIONS = {
    "dog.jpg": ["A dog catches a ball.", "A dog runs on the grass.", "The dog catches a red ball."],
    "cat.jpg": ["A cat sleeps on a green sofa.", "A grey cat sleeps on the sofa.", "Three cats on a green sofa."],
    "band.jpg": ["A guitarist plays on the sand.", "The guitarist sits on the sand.", "A guitarist stands."],
    "chair.jpg": ["Three wooden chairs by Eames in Paris.", "A wooden chair by Eames, 1950.", "Three chairs in Paris."],
}
VECTORS = dict(zip(CAPTIONS, np.eye(4), strict=True))


@pytest.fixture(scope="module")
def propose(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proposals")
    rows = [f"{image}\t{text}\n" for image, texts in CAPTIONS.items() for text in texts]
    (folder / "captions.tsv").write_text("".join(rows * 3))
    pivots.index(folder / "captions.tsv", folder / "index", vectors=save_vectors(folder / "v.npz", VECTORS))
    model, lists = NeuralFirstPass(ConvertedModel("google/flan-t5-base"), "de", "en", None), {}
    lists["Es regnet."] = [scored("It rains.", -1, 4)]

    def decode(sources):
        return [lists.get(source) or model.decode([source])[0] for source in sources]

    first_pass = SimpleNamespace(decode=decode, score=model.score)

    def propose(source, best, picture, whole="{}", **options):
        """The proposals, and the final choice. `whole` is a text that has `source` as a part."""
        (hypothesis,) = model.score([(source, best)])
        worse = scored(best.rstrip("."), hypothesis.features["LogProb"] - 4, hypothesis.features["Tokens"])
        lists[source] = [hypothesis, worse]
        translator = pivots.Translator(
            folder / "index", model=first_pass, source_language="de", neighbours=1, **options
        )
        translation = translator.translate(whole.format(source), np.float32(VECTORS[picture]))
        part = translation.parts[-1] if translation.parts else translation
        assert part.evidence.texts[0] == best
        return [h.text for h in part.segment.hypotheses if h not in lists[source]], translation.text

    return propose


@pytest.mark.parametrize(
    ("source", "best", "picture", "mended"),
    [
        ("Ein Hund fängt einen Ball.", "A hundred throws a ball.", "dog.jpg", "A dog catches a ball."),
        ("Eine Katze schläft auf einem Sofa.", "A Katze sleeps on a sofa.", "cat.jpg", "A cat sleeps on a sofa."),
    ],
)
def test_pivots_supply_the_word_that_no_hypothesis_has(propose, source, best, picture, mended):
    proposals, chosen = propose(source, best, picture)
    assert mended in proposals
    assert chosen == mended


def test_the_pivots_stand_in_for_a_dictionary(propose, write):
    source, tiny = "Eine Katze schläft auf einem Sofa.", write("words.csv", "de,en\nMond,moon\n")
    assert propose(source, "A Katze sleeps on a sofa.", "cat.jpg", dictionary=tiny)[1] == "A cat sleeps on a sofa."


def test_weights_that_know_no_dictionary_get_proposals_without_one(propose, monkeypatch):
    monkeypatch.setattr(dictionary, "open_dictionary", None)
    model = LinearModel({"decoder_margin": 0.05, "proposal_gain": 2.5, "copied_words": -0.7, "lm_3": 0.3})
    weights = replace(pivots.Weights.default("full"), model=model, without={})
    _, chosen = propose("Eine Katze schläft auf einem Sofa.", "A Katze sleeps on a sofa.", "cat.jpg", weights=weights)
    assert chosen == "A cat sleeps on a sofa."


def test_each_sentence_gets_its_proposals(propose):
    _, chosen = propose("Ein Hund fängt einen Ball.", "A hundred catches a ball.", "dog.jpg", "<p>Es regnet. {}</p>")
    assert chosen == "<p>It rains. A dog catches a ball.</p>"


@pytest.mark.parametrize(
    ("source", "best", "unsaid"),
    [
        ("Ein Hund schläft.", "A hundred sleeps.", ["cat", "sofa", "green", "grey"]),
        ("Eine braune Katze schläft.", "A Katze sleeps.", ["sofa", "green", "grey"]),
    ],
)
def test_what_only_the_picture_shows_is_never_proposed(propose, source, best, unsaid):
    proposals, _ = propose(source, best, "cat.jpg")
    assert proposals
    assert not [text for text in proposals if any(word in text for word in unsaid)]


def test_a_rare_word_is_not_given_its_common_neighbour(propose):
    proposals, chosen = propose("Ein Geiger sitzt auf Kies.", "A Geiger sitzt on Kies.", "band.jpg")
    assert any("sits" in text for text in proposals)
    assert not [text for text in [*proposals, chosen] if "guitarist" in text or "sand" in text]


def test_numbers_and_names_never_change(propose):
    source = "Zwei Stühle von Thonet in Berlin, 1859."
    proposals, chosen = propose(source, "Two Stühle by Thonet in Berlin, 1859.", "chair.jpg")
    assert chosen == "Two chairs by Thonet in Berlin, 1859."
    for text in proposals:
        assert all(fact in text for fact in ("Two", "Thonet", "Berlin", "1859"))
        assert not any(other in text.lower() for other in ("three", "eames", "paris", "1950"))
