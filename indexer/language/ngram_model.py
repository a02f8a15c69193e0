"""A back-off n-gram model in flat arrays, so that it can be memory-mapped and read from compiled code."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from .corpus import END, START, Ragged


class Trie(NamedTuple):
    """A node per n-gram. Node w is the unigram of word w; the others follow by parent, then by word."""

    children: np.ndarray  # the children of node i are the nodes children[i] to children[i + 1] - 1
    words: np.ndarray  # the last word of the n-gram
    log_probabilities: np.ndarray  # natural logarithms; NaN for an n-gram that is only a context
    backoffs: np.ndarray


@dataclass(frozen=True)
class NgramModel:
    order: int
    trie: Trie

    def word_scores(self, sentences: Ragged) -> Ragged:
        """ln p of every word, and last in each row that of the end of the sentence."""
        scores = _word_scores(self.trie, self.order, sentences.values, sentences.offsets)
        return Ragged(scores, sentences.offsets + np.arange(len(sentences) + 1))

    def sentence_scores(self, sentences: Ragged) -> np.ndarray:
        scores = self.word_scores(sentences)
        return scores.sums(scores.values)


def link_trie(parents: np.ndarray, words: np.ndarray, log_probabilities: np.ndarray, backoffs: np.ndarray) -> Trie:
    """A trie from nodes that are already in its order. A unigram's parent is -1."""
    children = np.searchsorted(parents, np.arange(len(words) + 1))
    return Trie(
        children.astype(np.int32),
        words.astype(np.int32),
        log_probabilities.astype(np.float32),
        backoffs.astype(np.float32),
    )


@njit(cache=True, nogil=True)
def child(trie: Trie, node: int, word: int) -> int:
    """The node that extends `node` by `word`, or -1."""
    low, end = trie.children[node], trie.children[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if trie.words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and trie.words[low] == word else -1


@njit(cache=True, nogil=True)
def advance(trie: Trie, state: np.ndarray, word: int) -> float:
    """ln p(word | state), moving `state` past the word.

    `state` has order - 1 entries: state[k] is the node of the last k + 1 words, or -1.
    """
    score, found = 0.0, False
    for k in range(len(state) - 1, -1, -1):
        context = state[k]
        node = child(trie, context, word) if context >= 0 else -1
        if not found and context >= 0:
            found = node >= 0 and not np.isnan(trie.log_probabilities[node])
            score += trie.log_probabilities[node] if found else trie.backoffs[context]
        if k + 1 < len(state):
            state[k + 1] = node
    state[:1] = word
    return score if found else score + trie.log_probabilities[word]


@njit(cache=True, nogil=True)
def _word_scores(trie: Trie, order: int, words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    scores = np.empty(len(words) + len(offsets) - 1)
    state = np.empty(order - 1, np.int64)
    for row in range(len(offsets) - 1):
        state[:] = -1
        state[:1] = START
        for at in range(offsets[row], offsets[row + 1]):
            scores[at + row] = advance(trie, state, words[at])
        scores[offsets[row + 1] + row] = advance(trie, state, END)
    return scores
