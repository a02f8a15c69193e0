"""Finding the spans of a text that must come through unchanged."""

from collections.abc import Callable, Iterator
from functools import cache

import regex

from ...indexer.language.frequencies import commonest_words, zipf
from ...indexer.language.tokenizer import UNSPACED
from .atoms import ATOM, Atoms, Kind
from .capitals import Case, is_international, usual_case, word_classes
from .casing import looks_like_title
from .conventions import Conventions, language_for
from .numbers import is_number

_LETTER = rf"[\w--{UNSPACED}]"
_IN_URL = r"[^\s<>\"“”«»\\，。、（）\p{Co}\p{Extended_Pictographic}]"
_URL_END = rf"(?:\({_IN_URL}{{0,80}}?\)|[{_IN_URL}--[()]])*(?<![.,;:!?'’\]])"
_ENDINGS = "com|org|net|edu|gov|info|io|shop|eu|uk|de|fr|nl|ch|jp|cn|jpe?g|png|gif|webp|tiff?|pdf|html?"
_EMOJI = r"(?:[\d#*]\ufe0f?\u20e3|[[\p{Extended_Pictographic}\p{Regional_Indicator}]--[©®™]]\p{Grapheme_Extend}*)"
_FORMAT = r"[-+0#]?\d{0,3}(?:\.\d{1,2})?l{0,2}[sdifu@](?!\p{L})"

# In the order in which they are tried. Each is bounded or starts at a word's start, so time stays linear.
_SYNTAX = {
    Kind.BREAK: r"(?:\\[nrt])+|\{%.{0,300}?%\}|\{\{[#/][^{}]{1,200}\}\}",
    Kind.POSITIONAL: rf"(?<![\d%])%{_FORMAT}|\{{(?::[^{{}}\s]{{1,12}})?\}}",
    Kind.WORD: "|".join(
        [
            r"\{\{.{0,300}?\}\}+|[$#%]?\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){1,300}\}|<[%?].{0,300}?[%?]>",
            rf"%(?:\d{{1,2}}\$|\(\w{{1,60}}\)){_FORMAT}|%%?[A-Za-z_]\w{{1,60}}%%?|\*\|\w{{1,60}}\|\*",
            r"\[\[[^\[\]\n]{1,200}\]\]|\[/?(?:[a-z][\w-]*|[A-Z][A-Z\d_]+)(?: [^\[\]=\n]{0,99}=[^\[\]\n]{0,300})? ?/?\]",
            r"<[A-Za-z_][\w-]{0,60}>|(?<!\w)\$[A-Za-z_]\w+|[\p{Co}]+",
        ]
    ),
    Kind.ADDRESS: "|".join(
        [
            rf"(?<![A-Za-z\d])(?i:[a-z]{{2,12}}://|www\.|mailto:){_URL_END}",
            rf"(?<![{_LETTER}.+-])[{_LETTER}.+-]{{1,64}}@[{_LETTER}-]+(?:\.[{_LETTER}-]+)+",
            rf"(?<![{_LETTER}.-])(?:[{_LETTER}-]{{1,99}}\.){{1,5}}(?:{_ENDINGS})(?!{_LETTER})(?:/{_URL_END})?",
            rf"(?<![^\s(])/[\w.-]+/{_URL_END}",
            rf"(?<![{_LETTER}&])(?:#\d*[\p{{L}}_]\w*|@\w+(?:[.@]\w+)*)",
        ]
    ),
    Kind.ORNAMENT: rf"{_EMOJI}(?:[\u200d\p{{Emoji_Modifier}}]|{_EMOJI})*",
}
_SPAN = regex.compile("(?V1)" + "|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _SYNTAX.items()))
_SHORTCODE = regex.compile(r"\[/?([\w-]+)")

_NAME = r"(?:\p{Lu}\.|\p{Lu}[\p{L}\p{M}'’-]*)"
_NAMES = rf"{_NAME}(?: (?:(?:&|de|van|von|der) )?{_NAME}){{0,4}}"
_CREDIT = regex.compile(
    rf"©(?: ?\d{{4}}(?:[-–]\d{{2,4}})?,?)?(?: ?{_NAMES}(?: ?/ ?{_NAMES}){{0,3}})?"
    # An agency and its photographer, at the end of a caption: REUTERS/Ann Lee, (Photo by Ann Lee/Getty Images)
    rf"|(?<=[.!?] \(?|(?:^|\(|[.!?] )\p{{L}}+(?::| \p{{Ll}}+) )(?=\p{{Lu}}{{2,}}/{_NAME} |{_NAME} )"
    rf"{_NAMES}(?:/{_NAMES}){{1,3}}(?=\)|$)"
)
_CODE = regex.compile(
    r"(?<![\w.,:/-])(?:\d+(?:\.\d+){2,}|\d+(?:/\d+){2,}|\d+(?:-\d+){2,}|\d\d?(?::\d\d){1,2}(?! ?(?i:[ap]\.?m))"
    r"|[A-Z]{1,8}[-.]?\d+(?:[-./]?[A-Z\d]++)*+)(?!\w|[.,:/-]\d)"
)
_CAPITALISED = regex.compile(rf"(?<![\w'’-]){_NAMES}")
# Models translate these, and write the target language's own.
_PUNCTUATION = regex.compile(r"[\s\p{Terminal_Punctuation}\p{Quotation_Mark}\p{Pd}…¿¡（）・\u00ad\u200b-\u200f]")
_UNKNOWN_WORD = 2.0  # in Zipf units
_ALWAYS = frozenset("©®™<>{}\\")


def spans_in(text: str) -> list[str]:
    """The placeholders, addresses and emoji of a text."""
    return [match[0] for match in _SPAN.finditer(text)]


def without_spans(text: str) -> str:
    return _SPAN.sub("|", text)


def set_aside_syntax(raw: str, atoms: Atoms, document: str, plain: Callable[[str], str]) -> str:
    """With atoms for placeholders, addresses and emoji. `plain` decodes the text between them."""
    pieces, done = [], 0
    for match in _SPAN.finditer(raw):
        kind, shortcode = Kind[match.lastgroup or ""], _SHORTCODE.match(match[0])
        if shortcode and f"[/{shortcode[1]}]" in document:  # a pair, which must stay in order
            kind = Kind.BREAK
        pieces += [plain(raw[done : match.start()]), atoms.add(kind, match[0])]
        done = match.end()
    return "".join([*pieces, plain(raw[done:])])


def set_aside_words(text: str, atoms: Atoms, conventions: Conventions, written: Callable[[str], str]) -> str:
    """With atoms for credits, codes, brands and what the model cannot write. `written` undoes the decoding."""

    def atom(kind: Kind, span: str) -> str:
        if kind is Kind.CODE and _unwritable(span, conventions):
            kind = Kind.WORD
        return atoms.add(kind, written(span))

    def credit(match: regex.Match[str]) -> str:
        # "Navy Blue/White" has the form of one, but no name.
        words = regex.findall(r"\p{L}{3,}", match[0].lower())
        classes = zip(words, word_classes(words, language), strict=True)
        cases = [usual_case(*pair, language, conventions.vocabulary.word_scores) for pair in classes]
        is_credit = Case.CAPITAL in cases or regex.match(r"©|\p{Lu}{2,}/", match[0])
        return atom(Kind.WORD, match[0]) if is_credit else match[0]

    def code(match: regex.Match[str]) -> str:
        return match[0] if is_number(match[0], conventions.source) else atom(Kind.CODE, match[0])

    def brand(match: regex.Match[str]) -> str:
        # In an ordinary sentence its capitals show the model a name, but not that "&" belongs to it.
        if "&" not in match[0] and not is_title:
            return match[0]
        openings = (words for words in _openings(match[0]) if " " in words or zipf(words, language) < _UNKNOWN_WORD)
        kept = next(filter(conventions.is_kept, openings), "")
        return atom(Kind.WORD, kept) + match[0][len(kept) :] if kept else match[0]

    def chunk(match: regex.Match[str]) -> str:
        span = match[0]
        if not _unwritable(span, conventions) or _is_translatable(span, language, conventions):
            return span
        if regex.search(r"\p{N}", span) and not regex.search(r"\p{L}{3}|\p{L}[²³]", span):
            return atom(Kind.QUANTITY, span)
        return atom(Kind.WORD if any(map(str.isalnum, span)) or span in "<>" else Kind.ORNAMENT, span)

    is_title, language = looks_like_title(text, conventions.source), language_for(text, conventions.source)
    if conventions.kept_terms:
        text = conventions.kept_terms.sub(lambda match: atom(Kind.WORD, match[0]), text)
    text = _CREDIT.sub(credit, text)
    text = _CAPITALISED.sub(brand, _CODE.sub(code, text))
    if not (strange := _unwritable(text, conventions)):
        return text
    symbols = "".join(regex.escape(character) for character in sorted(strange) if not character.isalpha())
    number = rf"(?:[\p{{N}}{symbols}]|(?<=\d)(?:[.,](?=\d)| (?=\p{{No}})))++"
    # Numbers with the signs between them (12 × 8½), a run of a script without spaces, or a word with its signs.
    chunks = rf"(?V1)(?=[{symbols}\d]{{0,3}}\p{{N}}){number}(?: [{symbols}×] {number})*+(?!{_LETTER})|{UNSPACED}+"
    return regex.sub(rf"{chunks}|(?:[{_LETTER}{symbols}]|(?<=\d)[.,](?=\d)|(?<=\p{{L}})-(?=\p{{Lu}}))+", chunk, text)


def readable(text: str, conventions: Conventions) -> str:
    """With small letters for capitals that the model lacks, as T5 lacks Ä and Ö."""
    writes = conventions.vocabulary.writes
    small = {character: character.lower()[0] for character in _unwritable(text, conventions)}
    return text.translate({ord(capital): character for capital, character in small.items() if writes(character)})


def _openings(names: str) -> Iterator[str]:
    """The first words of a run of capitalised ones, longest first."""
    return (names[: match.end()] for match in reversed(list(regex.finditer(r"\p{Lu}\S*", names))))


def _unwritable(text: str, conventions: Conventions) -> set[str]:
    writes = conventions.vocabulary.writes
    doubtful = (character for character in set(text) if character in _ALWAYS or not writes(character))
    return {character for character in doubtful if not _PUNCTUATION.match(character) and not ATOM.match(character)}


def _is_translatable(word: str, language: str, conventions: Conventions) -> bool:
    """Whether it is an ordinary word of the source language, whose letters the model has no need to write."""
    if not all(_alphabet(language).match(character) for character in _unwritable(word, conventions)):
        return False
    # A name in another script is there to be transcribed.
    return not (regex.match(r"(?V1)[\p{Lu}&&\p{Latin}]", word) and is_international(word, language))


@cache
def _alphabet(language: str) -> regex.Pattern[str]:
    """Matches the letters of the language's everyday words, or where those are not known, any letter."""
    letters = "".join(set(filter(str.isalpha, "".join(commonest_words(language, 5000)))))
    if not letters:
        return regex.compile(r"[\p{L}\p{M}]")
    return regex.compile(rf"[{letters}\p{{M}}]", regex.IGNORECASE)
