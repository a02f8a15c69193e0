"""The IBM models, competitive linking and phrase extraction, each against its plain definition."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np
import pytest

from pivots.indexer.language.corpus import number_words
from pivots.translator.phrase_based import ibm3
from pivots.translator.phrase_based.alignment import CLA, GROWN, UNION, Direction, align, grow
from pivots.translator.phrase_based.phrases import LONGEST, build_table
from pivots.translator.word_links.grid import block, make_grid
from pivots.translator.word_links.hashing import find, run_keys
from pivots.translator.word_links.ibm1 import ZONES, train_ibm1
from pivots.translator.word_links.lexicon import NULL, Lexicon
from pivots.translator.word_links.linking import association, link_competitively


def numbered(sources, targets):
    return (*number_words(sources), *number_words(targets))


def random_text(seed, count=30, words=12, longest=6, repeats=True):
    chance = random.Random(seed)
    draw = chance.choices if repeats else chance.sample
    return [draw([f"w{n}" for n in range(words)], k=chance.randint(1, longest)) for _ in range(count)]


def test_ibm1_agrees_with_nltk():
    from nltk.translate import AlignedSent, IBMModel1

    # NLTK gives a word that a sentence generates twice only one count, so no such sentence is here.
    sources, targets = random_text(0), random_text(1, repeats=False)
    theirs = IBMModel1(list(map(AlignedSent, targets, sources)), 5).translation_table
    _, source, _, target = numbered(sources, targets)
    grid = make_grid(source, target)
    ours = Lexicon(grid.keys, train_ibm1(grid, 5))
    for pair in range(len(source)):
        wanted = [[theirs[e][f] for f in (None, *sources[pair])] for e in targets[pair]]
        assert ours.table(np.append(NULL, source[pair]), target[pair]) == pytest.approx(np.array(wanted), abs=1e-10)


def test_ibm1_counts_each_use_of_a_repeated_word():
    _, source, _, target = numbered([["a"]], [["x", "x", "y"]])
    grid = make_grid(source, target)
    assert Lexicon(grid.keys, train_ibm1(grid)).table(source[0], target[0]).ravel() == pytest.approx(
        [2 / 3, 2 / 3, 1 / 3]
    )


def plain_ibm3(model, given, t, links):
    """Brown et al., equation 32, with 1 / m for the position of each word of NULL."""
    m, p1, fertilities = len(t), model.spurious[0], Counter(links)
    spurious = fertilities[0]
    if 2 * spurious > m:
        return 0.0
    p = math.comb(m - spurious, spurious) * (1 - p1) ** (m - 2 * spurious) * p1**spurious
    p *= math.factorial(spurious) / m**spurious
    for i, word in enumerate(given, 1):
        p *= math.factorial(fertilities[i]) * model.fertility[word, fertilities[i]]
    for j, i in enumerate(links):
        p *= t[j, i]
        if i:
            column = model.affinity[:, int((i - 0.5) * ZONES / len(given))]
            weights = [column[int((k + 0.5) * ZONES / m)] for k in range(m)]
            p *= weights[j] / sum(weights)
    return p


@pytest.mark.parametrize("seed", range(20))
def test_ibm3_sums_over_the_neighbours_of_a_local_best(seed):
    chance = np.random.default_rng(seed)
    rows, given = chance.integers(2, 7), chance.integers(0, 5, chance.integers(2, 6)).astype(np.int32)
    fertility = chance.dirichlet(np.full(ibm3.FERTILITIES, 3), 5)
    model = ibm3.Model3(fertility, chance.uniform(0.2, 2, (ZONES, ZONES)), np.array([0.1]))
    t = chance.uniform(0.01, 1, (rows, len(given) + 1)) * [0.3, *[1] * len(given)]
    best = ibm3.climb(*ibm3.factors(model, given, t)[:2])
    links = best.links.tolist()
    near = {(*links[:j], i, *links[j + 1 :]) for j, i in product(range(rows), range(len(given) + 1))}
    for j, k in combinations(range(rows), 2):
        near.add(tuple(links[{j: k, k: j}.get(at, at)] for at in range(rows)))
    chances = {neighbour: plain_ibm3(model, given, t, neighbour) for neighbour in near}
    total = sum(chances.values())
    assert chances[tuple(links)] == pytest.approx(max(chances.values()))
    # What the formula forbids is only very unlikely here, so that any pair has a score.
    assert ibm3.log_probability(model, given, t) == pytest.approx(math.log(total), abs=5e-3)
    shares = [
        [sum(p for neighbour, p in chances.items() if neighbour[j] == i) for i in range(t.shape[1])]
        for j in range(rows)
    ]
    assert best.link_mass / best.mass == pytest.approx(np.array(shares) / total, abs=5e-3)


def test_association_is_the_log_likelihood_ratio_of_words_that_attract():
    from scipy.stats import chi2_contingency

    _, source, _, target = numbered(random_text(2, 60, 5), random_text(3, 60, 5))
    grid = make_grid(source, target)
    ids = np.arange(3, 8)
    found = Lexicon(grid.keys, association(grid)).table(ids, ids)
    for e, f in product(ids, ids):
        table = np.zeros((2, 2))
        for pair in range(len(source)):
            table[int(f in source[pair]), int(e in target[pair])] += 1
        result = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert found[e - 3, f - 3] == pytest.approx(
            result.statistic * (table[1, 1] > result.expected_freq[1, 1]), abs=1e-8
        )


@pytest.mark.parametrize("seed", range(10))
def test_competitive_linking_is_greedy(seed):
    chance = np.random.default_rng(seed)
    scores = np.maximum(chance.normal(size=chance.integers(1, 8, 2)), 0)
    links = {}
    for row, column in sorted(np.ndindex(scores.shape), key=lambda cell: -scores[cell]):
        if scores[row, column] and row not in links and column not in links.values():
            links[row] = column
    assert link_competitively(scores).tolist() == [links.get(row, -1) for row in range(len(scores))]


def test_repeated_words_are_linked_in_order():
    assert link_competitively(np.ones((3, 3))).tolist() == [0, 1, 2]


def test_growing_adds_neighbours_with_a_free_word_then_links_of_two_free_words():
    votes = np.array([[2, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 0, 0], [1, 0, 0, 0, 1]])
    assert np.argwhere(grow(votes)).tolist() == [[0, 0], [0, 1], [1, 2], [3, 4]]
    assert np.argwhere(grow(np.array([[2, 1], [0, 2]]))).tolist() == [[0, 0], [1, 1]]


def aligned(sources, targets):
    source_words, source, target_words, target = numbered(sources, targets)
    direct = Direction.train(source, target, len(source_words))
    inverse = Direction.train(target, source, len(target_words))
    return source, target, direct, inverse, align(direct.grid, direct.links, inverse.links, association(direct.grid))


def test_all_three_alignments_find_a_shuffled_dictionary():
    chance, sources = random.Random(4), random_text(4, 200, 30, 8, repeats=False)
    targets = [chance.sample(words, len(words)) for words in sources]
    *_, direct, _, flags = aligned(sources, targets)
    for pair, (source, target) in enumerate(zip(sources, targets, strict=True)):
        wanted = [[(GROWN + CLA + UNION) * (e == f) for f in source] for e in target]
        assert block(direct.grid, flags, pair)[:, 1:].tolist() == wanted


@pytest.mark.parametrize("kinds", [[GROWN], [GROWN, CLA, UNION]])
def test_the_table_pools_the_consistent_pairs_of_each_alignment(kinds):
    source, target, direct, inverse, flags = aligned(random_text(5, 25, 60, 10), random_text(6, 25, 60, 10))
    counts, inner = defaultdict(Counter), defaultdict(list)
    for pair, kind in product(range(len(source)), kinds):
        links = np.argwhere(block(direct.grid, flags, pair)[:, 1:] & kind).tolist()
        for (a, b), (c, d) in product(*(combinations(range(len(side[pair]) + 1), 2) for side in (source, target))):
            inside = [(c <= i < d, a <= j < b) for i, j in links]
            if max(b - a, d - c) <= LONGEST and (True, True) in inside and all(e == f for e, f in inside):
                f, e = tuple(source[pair][a:b]), tuple(target[pair][c:d])
                counts[f][e] += 1 / len(kinds)
                inner[f, e].append(sum(1 << LONGEST * (i - c) + j - a for i, j in links if a <= j < b))

    table, of_target = build_table(direct, inverse, flags, kinds), sum(counts.values(), Counter())
    assert len(table.keys) == len(counts)
    for f, translations in counts.items():
        (place,) = find(table.keys, run_keys(np.array(f, np.int32), LONGEST)[:1, len(f) - 1])
        rows = range(table.offsets[place], table.offsets[place + 1])
        assert len(rows) == min(len(translations), 30)
        for row in rows:
            e = tuple(target.values[table.starts[row] :][: table.lengths[row]])
            wanted = np.log([translations[e] / (translations.total() + 1), translations[e] / (of_target[e] + 1)])
            assert np.abs(table.scores[row, :2] - wanted).max() < 0.01
            assert int(table.links[row]) % 2**64 in inner[f, e]
