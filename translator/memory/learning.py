"""The terms that pairs teach."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..dictionary import Dictionary
from ..dictionary.links import entry_of, is_content_word
from .terms import Term, Terms
from .units import TOKEN
from .wordings import Wording
from .words import linked_spans

_LONGEST = 3  # words
_LEAST_COUNT, _LEAST_SHARE = 2, 0.5
_DOUBT = 2  # sentences that are taken to lack a term, so that a rare one counts for less


def learn_terms(units: Iterable[Wording], links: Callable[[str, str], np.ndarray], dictionary: Dictionary) -> Terms:
    """The words and phrases that people translate in one way more often than not."""
    source, target, labels = dictionary.source, dictionary.target, set[str]()
    seen, rendered = Counter[str](), defaultdict[str, Counter[str]](Counter)
    spellings = defaultdict[str, Counter[str]](Counter)
    for unit in units:
        given, written = [token.lower() for token in TOKEN.findall(unit.source)], list(TOKEN.finditer(unit.text))
        seen.update({" ".join(given[at : at + size]) for size in range(1, _LONGEST + 1) for at in range(len(given))})
        spans = list(linked_spans(links(unit.source, unit.text)))
        is_label = not unit.source.endswith((".", "!", "?"))
        # A short label that is all accounted for leaves no doubt, even if it was seen only once.
        is_plain = (
            is_label and len(given) <= _LONGEST and sum(len(written[columns]) for _, columns in spans) == len(written)
        )
        for rows, columns in spans:
            words, start = [token[0].lower() for token in written[columns]], written[columns][0].start()
            if given[rows] != words and _is_phrase(given[rows], source) and _is_phrase(words, target):
                spelling = unit.text[start : written[columns][-1].end()]
                rendered[" ".join(given[rows])][spelling.lower()] += _LEAST_COUNT if is_plain else 1
                labels.update([" ".join(given[rows])] * is_label)
                spellings[spelling.lower()][spelling] += bool(start)  # a first word's capital is not its own
    terms = []
    for phrase, renderings in rendered.items():
        ((rendering, count),) = renderings.most_common(1)
        if count < max(_LEAST_COUNT, _LEAST_SHARE * seen[phrase]):
            continue
        # Sentences are translated freely and repeated with small changes, so a word may merely keep another company.
        entry = entry_of(dictionary, phrase)
        if phrase in labels or not entry.senses or any(map(entry.strength, rendering.split())):
            ((spelling, _),) = spellings[rendering].most_common(1)
            terms.append(Term(phrase, [spelling], min(count / (seen[phrase] + _DOUBT), 1)))
    return Terms(terms, source)


def _is_phrase(words: Sequence[str], language: str) -> bool:
    return len(words) <= _LONGEST and is_content_word(words[0], language) and is_content_word(words[-1], language)
