import math
from collections import Counter

import numpy as np
import pytest

import pivots
from pivots import Hypothesis
from pivots.translator.features import FEATURES
from pivots.translator.phrase_based import rules
from pivots.translator.phrase_based.features import FLOOR, BilingualList
from pivots.translator.phrase_based.ibm3 import log_probability
from pivots.translator.word_links.lexicon import NULL

SOURCE = "Der Hund hat einen roten Ball gesehen."
RIGHT = "The dog has seen a red ball."
NAMES = (
    "ibm1_direct ibm1_inverse ibm3_direct ibm3_inverse lexicon_coverage cla word_rules block_rules phrase_ratio".split()
)


def listed(model, texts, source=SOURCE):
    return BilingualList(
        model.tables, source, [Hypothesis(text, 0) if isinstance(text, str) else text for text in texts]
    )


def test_default_weights_are_for_features_with_names_of_their_own(model):
    assert model.features().keys() >= model.default_weights().keys()
    assert not model.features().keys() & FEATURES.keys()


@pytest.mark.parametrize("direction", ["direct", "inverse"])
def test_the_ibm_features_follow_their_formulas(model, direction):
    texts, tables = [RIGHT, "The fox has a ball", "zebra zebra", "A ball."], model.tables
    source = tables.source_words.ids(tables.conventions.source.words(SOURCE))
    targets = [tables.target_words.ids(tables.conventions.target.words(text)) for text in texts]
    ibm1_scores, ibm3_scores = [], []
    for target in targets:
        given, generated = (source, target) if direction == "direct" else (target, source)
        t1, t3 = (getattr(tables, f"{direction}_t{n}").table(np.append(NULL, given), generated) + FLOOR for n in (1, 3))
        ibm1_scores.append(sum(math.log(sum(row) / (len(given) + 1)) for row in t1))
        ibm3_scores.append(log_probability(getattr(tables, f"{direction}_model3"), given, t3))
    lengths = np.array(list(map(len, targets))) * (direction == "direct")
    for n, wanted in ((1, ibm1_scores), (3, ibm3_scores)):
        found = getattr(listed(model, texts), f"ibm{n}_{direction}")()
        assert found == pytest.approx(wanted - lengths * sum(wanted) / max(lengths.sum(), 1))


@pytest.mark.parametrize("name", NAMES[:6])
def test_lexicons_prefer_the_right_word_and_a_copied_name(model, name):
    right, wrong = getattr(listed(model, [RIGHT, "The fox has seen a red ball."]), name)()
    assert right > wrong
    copied, other = getattr(listed(model, ["The Zorro.", "The Zebra."], "Der Zorro."), name)()
    assert copied > other


@pytest.mark.parametrize("name", ["word_rules", "block_rules"])
def test_rules_prefer_the_usual_order_and_no_match_is_worst(model, name):
    usual, unmoved, unrelated = getattr(listed(model, [RIGHT, "The dog has a red ball seen.", "Zebra"]), name)()
    assert 0 >= usual > unmoved > unrelated


def test_word_rules_are_relative_frequencies(model, pairs):
    """In the toy language every "Ball gesehen" is swapped, so that rule is certain and the other order unseen."""
    seen = sum("Ball gesehen" in source for source, _ in pairs[:-40])
    found = listed(model, ["seen ball", "ball seen"], "Ball gesehen").word_rules()
    assert found == pytest.approx([0, math.log(0.5 / seen)])


@pytest.mark.parametrize("seed", range(10))
def test_block_orders_agree_with_their_definition(seed):
    links = np.random.default_rng(seed).integers(-1, 8, 6).tolist()
    reach = np.repeat(np.array(links)[:, None], 2, axis=1)

    def start_of(span):
        inside = [links[at] for at in span if links[at] >= 0]
        others = [link for at, link in enumerate(links) if at not in span]
        return min(inside) if inside and not any(min(inside) <= link <= max(inside) for link in others) else None

    for length, first in rules.BLOCK_SHAPES.tolist():
        for start in range(len(links) - length + 1):
            left, right = start_of(range(start, start + first)), start_of(range(start + first, start + length))
            wanted = rules.NO_BLOCKS if None in (left, right) else rules.SWAPPED if right < left else rules.STRAIGHT
            assert rules.order_of(reach, start, length, first) == wanted


@pytest.mark.parametrize(
    "lines",
    [
        ["a b c ||| LM0= -1 ||| -1 ||| 0-0 1-2 2-1 3-3", "a b c ||| LM0= -2 ||| -2 ||| 0-0 1-1 2-2 3-3"],  # Moses
        [
            "a b c ||| 0-0 1-2 2-1 3-3 4-4 ||| F0= -1 ||| -1",
            "a b c ||| 0-0 1-1 2-2 3-3 4-4 ||| F0= -2 ||| -2",
        ],  # Marian
    ],
)
def test_rules_use_another_decoders_alignment(model, write, lines):
    hypotheses = pivots.read_nbest(write("lists", "".join(f"0 ||| {line}\n" for line in lines)))[0]
    for source in ("einen Ball gesehen heute", "einen Ball gesehen heute."):
        swapped, straight = listed(model, hypotheses, source).word_rules()
        assert swapped > straight


def test_an_alignment_to_unknown_pieces_is_not_trusted(model):
    foreign = Hypothesis(RIGHT, 0, alignment=tuple((at, 20 - at) for at in range(20)))
    assert listed(model, [foreign]).word_rules() == listed(model, [RIGHT]).word_rules()


def test_an_unseen_form_of_a_word_counts_as_the_known_one(model):
    assert listed(model, [RIGHT], "Hundes Zorro").source.tolist() == listed(model, [RIGHT], "Hund x").source.tolist()


def test_phrase_ratio(model):
    cut = Hypothesis("x y", 0, segmentation=(((3, 4), (0, 0)), ((0, 2), (1, 1))))
    assert listed(model, [cut, "x"]).phrase_ratio().tolist() == [2.5, 0]


@pytest.mark.parametrize("source", ["\u200b", "Zorro", SOURCE * 300], ids=range(3))
def test_odd_lists_get_finite_numbers(model, source):
    nbest = listed(model, ["", RIGHT, RIGHT * 300], source)
    assert np.isfinite([getattr(nbest, name)() for name in NAMES]).all()
    assert np.isfinite(model._memory.support(nbest.source, nbest.tokens, nbest.ids)).all()


def test_the_memory_retrieves_by_shared_idf_and_supports_its_translations(model, pairs):
    source, target = pairs[7]
    memory, nbest = model._memory, listed(model, [target, "The zebra has a tree."], source)
    types = [set(model.tables.source_text[row].tolist()) for row in range(len(pairs) - 40)]
    counts, asked = Counter(word for words in types for word in words), set(nbest.source.tolist())

    def weight(words):
        return sum(math.log(len(types) / counts[word]) for word in words)

    rows, likeness = memory.matches(nbest.source)
    assert rows[0] == 7
    assert likeness == pytest.approx([2 * weight(asked & types[r]) / (weight(asked) + weight(types[r])) for r in rows])
    remembered, other = memory.support(nbest.source, nbest.tokens, nbest.ids)
    assert 1 >= remembered > other > 0
