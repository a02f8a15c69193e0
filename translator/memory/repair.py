"""Mending the translation of a sentence that differs a little from the source.

Every difference must be accounted for. What the new source has in place of old words takes the place of their
translation, and a match with a difference that cannot be mended so is given up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, islice, product
from operator import itemgetter
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from ...indexer.language.frequencies import zipf
from ...indexer.language.tokenizer import tokenize
from ..dictionary.links import is_content_word
from ..facts.agreement import in_agreement
from ..facts.negation import has_negation
from ..facts.numerals import numbers_in
from ..proposals.rewriting import forms_of
from .edits import NO_EDIT, Edit, edited
from .forms import in_form_of
from .pairs import Memory
from .renderings import Renderings, Span
from .terms import Terms, words_of
from .units import TOKEN
from .wordings import Wording

Words = Sequence[regex.Match[str]]

_PUNCTUATION = regex.compile(r"[.,;:!'’\"“”„()/]|(?<=\w)-|\p{Pd}(?!\d)")
_VARIANTS = 8
_LONGEST = 4  # words of one difference
_MISSPELT = 2.0  # a Zipf frequency


class _Difference(NamedTuple):
    edits: Sequence[Edit]  # of the translation, any one of which mends it
    unmended: Edit | None = None  # of the source, which takes back what those leave out


@dataclass(frozen=True)
class Repair:
    source: str
    match: Wording
    likeness: float
    first: str  # the model's translation of `source`, which has words for what is new
    memory: Memory
    glossary: Terms
    masks: Sequence[str]

    def texts(self) -> list[str]:
        """The translation as it may read for the source, in a few forms. Empty if it cannot be mended."""
        # A number that the translator added, such as a converted size, may hang on any of the old words.
        added = set(regex.findall(r"\d+", self.match.text)).difference(regex.findall(r"\d+", self.match.source))
        if added and any(difference != ([NO_EDIT], None) for difference in self._differences):
            return []
        texts = []
        for edits in islice(product(*(difference.edits for difference in self._differences)), _VARIANTS):
            agreeing = list(filter(None, [edited(self.match.text, edits)]))
            for _, words in filter(itemgetter(1), edits):
                varied = (
                    in_agreement(text, text.find(words), self.memory.dictionary, True) or [text] for text in agreeing
                )
                agreeing = list(chain.from_iterable(varied))[:_VARIANTS]
            texts += agreeing
        return list(dict.fromkeys(self._ended(text) for text in texts if not self.carries_over(text)))

    def carries_over(self, text: str) -> bool:
        """Whether a translation has a word that only the old source called for."""
        return not self._stale.isdisjoint(words_of(text))

    @cached_property
    def _stale(self) -> set[str]:
        old, new = (_words(text) for text in (self.match.source, self.source))
        had, has = ({word[0].lower() for word in side} for side in (old, new))
        if any(self._is_same([a], [b]) for a in had - has for b in has - had):
            return set()
        gone, kept = ([word.span() for word in old if word[0].lower() in some] for some in (had - has, has))
        sure = Renderings(self.match.source, self.match.text, self.memory, guesses=False)
        stale = set[str]().union(*(found.words(gone) - found.words(kept) for found in (self._old, sure)))
        return stale.difference(self._as_is.words(word.span() for word in new), words_of(self.first))

    @property
    def foil(self) -> str:
        """The source as the mended translation is sure to fit it: with the old words wherever no edit was made.

        Only the model can tell "since" for "as" from "on" for "in", by comparing the two.
        """
        return edited(self.source, [change for d in self._differences if (change := d.unmended)])

    @cached_property
    def _differences(self) -> list[_Difference]:
        old, new = (_words(text) for text in (self.match.source, self.source))
        had, has = ([word[0].lower() for word in side] for side in (old, new))
        steps = SequenceMatcher(None, had, has, autojunk=False).get_opcodes()
        found = []
        for _, a, b, c, d in (step for step in steps if step[0] != "equal"):
            at = new[c].start() if c < len(new) else new[-1].end()
            whole = self._difference(old[a:b], new[c:d], at)
            is_word_by_word = not whole.edits and b - a == d - c > 1
            singles = zip(old[a:b], new[c:d], strict=False) if is_word_by_word else ()
            found += [self._difference([gone], [come], come.start()) for gone, come in singles] or [whole]
        return found

    def _difference(self, gone: Words, come: Words, at: int) -> _Difference:
        old, new = ([word[0] for word in side] for side in (gone, come))
        language = self.memory.dictionary.source
        if max(len(old), len(new)) > _LONGEST or any(has_negation(tokenize(" ".join(s)), language) for s in (old, new)):
            return _Difference([])
        if self._is_same(old, new):
            return _Difference([NO_EDIT])
        edits = list(self._edits(*([word for word in side if self._matters(word[0])] for side in (gone, come))))
        if edits != [NO_EDIT]:
            old = [*(word for word in old if not self._matters(word)), *filter(self._matters, new)]
        if sorted(old) == sorted(new):
            return _Difference(edits)
        words = (
            " ".join(old) if come else f"{' '.join(old)} " if self.source[at:][:1].isalnum() else f" {' '.join(old)}"
        )
        return _Difference(edits, ((at, come[-1].end() if come else at), words))

    def _edits(self, gone: Words, come: Words) -> Iterator[Edit]:
        """The ways to mend a difference in words that matter."""
        if not gone:
            yield from () if come else [NO_EDIT]
            return
        old_span = gone[0].start(), gone[-1].end()
        if not (place := self._old.of(old_span)):
            return
        span = (come[0].start(), come[-1].end()) if come else (0, 0)
        old, new, written = (
            self.match.source[slice(*old_span)],
            self.source[slice(*span)],
            self.match.text[slice(*place)],
        )
        if self._is_literal(new, written, old):
            yield place, new
        elif regex.search(r"\d", old + new + written):
            return  # it was converted, as 86 °F to 30 °C, or the words around it would have to change
        elif not come:
            yield place, ""
        elif self._as_is.of(span) == place:
            yield NO_EDIT
        else:
            for rendering in self._renderings(span):
                target = self.memory.dictionary.target
                others = forms_of(rendering, target)[1:] if written.islower() and rendering.isalpha() else []
                forms = in_form_of(written, rendering, target), rendering, *others
                yield from ((place, _cased_like(written, form, place[0] == 0)) for form in dict.fromkeys(forms))

    def _is_same(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether they differ only in spaces or by a slip of the finger."""
        a, b = ("".join(side).lower() for side in (old, new))
        if not (a.isalpha() and b.isalpha()) or any(word[0].isupper() for word in (*old, *new)):
            return a == b and a.isalpha()
        is_slip = len(old) == len(new) == 1 and min(zipf(w, self.memory.dictionary.source) for w in (a, b)) < _MISSPELT
        return a == b or (is_slip and len(a) > 5 and OSA.distance(a, b) == 1 and a[:2] == b[:2])

    def _matters(self, word: str) -> bool:
        """Of the small words, only the model can tell whether they do."""
        language = self.memory.dictionary.source
        is_letter = len(word) == 1 and word.isupper() and word != "A"
        return (
            not word.isalpha()
            or is_letter
            or is_content_word(word.lower(), language)
            or bool(numbers_in(word, language))
        )

    def _is_literal(self, words: str, written: str, old: str) -> bool:
        """Whether a number, a code or a name takes the place of one that was copied."""
        was_copied = written.lower().replace(",", ".") == old.lower().replace(",", ".")
        stays = (
            words in self.masks or not regex.search(r"\p{Ll}", words) or (words[0].isupper() and words in self.first)
        )
        return was_copied and stays and bool(words)

    def _renderings(self, span: Span) -> Iterator[str]:
        words = self.source[slice(*span)]
        for terms in self.glossary, self.memory.terms:
            for found in terms.find(words):
                if found.end - found.start == len(words):
                    yield found.term.targets[0]
                    return
        if whole := self.memory.exact(words.capitalize()):
            yield whole[0].text
        elif place := Renderings(self.source, self.first, self.memory).of(span):
            yield self.first[slice(*place)]

    def _ended(self, text: str) -> str:
        """With the source's last mark, where the match had another."""
        old, new = (regex.search(r"[.!]?$", side)[0] for side in (self.match.source, self.source))
        return text if old == new or not text.endswith(old) else text.removesuffix(old).rstrip(".!") + new

    @cached_property
    def _old(self) -> Renderings:
        return Renderings(self.match.source, self.match.text, self.memory)

    @cached_property
    def _as_is(self) -> Renderings:
        return Renderings(self.source, self.match.text, self.memory, guesses=False)


def _words(text: str) -> Words:
    """Signs such as % and $ count, and so do the marks of a question and of a negative number."""
    return [token for token in TOKEN.finditer(text) if not _PUNCTUATION.match(text, token.start())]


def _cased_like(old: str, new: str, opens: bool) -> str:
    return new[0].lower() + new[1:] if old[0].islower() and new[1:].islower() and not opens else new
