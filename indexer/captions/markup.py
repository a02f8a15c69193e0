"""Telling HTML from plain text, and cutting it into tags and text without changing a character."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark q s samp small span strike strong "
    "sub sup svg time tt u var wbr".split()
)
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
NOT_PROSE = frozenset("math script style svg template".split())

_ELEMENTS = "|".join([*INLINE, *VOID, *NOT_PROSE, *"blockquote div h[1-6] li ol p table td tr ul".split()])
# "a <b and c> d" is no tag and "<name>" is a placeholder, so a start tag must be a known one, with values if anything.
_TAG = re.compile(rf"</[a-z][\w:-]*\s*>|<!--|<(?:{_ELEMENTS})(?:\s*/?>|\s[^<>=]*=[^<>]*>)", re.IGNORECASE)
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|([A-Za-z][A-Za-z0-9]{1,31}));")


class Token(NamedTuple):
    kind: Literal["text", "start", "end", "empty", "other"]  # "empty" needs no end tag; "other" is a comment or such
    raw: str
    name: str = ""
    attributes: tuple[tuple[str, str | None], ...] = ()


def is_html(text: str) -> bool:
    """Whether a text has a tag or an entity. A `<` or a `&` alone is plain text."""
    has_entity = "&" in text and any(not name or f"{name};" in html5 for name in ENTITY.findall(text))
    return has_entity or ("<" in text and bool(_TAG.search(text)))


def html_tokens(text: str) -> list[Token]:
    """Tokens whose `raw` add up to `text`."""
    parser = _Tokenizer(text)
    # The parser raises on a marked section that it does not know, and reads any other `<!` as a comment.
    parser.feed(text.replace("<![", "<!_"))
    parser.close()
    ends = pairwise([*(start for start, _ in parser.found), len(text)])
    tokens = (token._replace(raw=text[start:end]) for (start, end), (_, token) in zip(ends, parser.found, strict=True))
    return [token for token in tokens if token.raw]


def without_markup(caption: str, between_blocks: str = " ") -> str:
    """The words that a reader of the caption sees."""
    if not is_html(caption):
        return caption
    blocks, hidden = [list[str]()], ""
    for token in html_tokens(caption):
        if hidden:
            hidden = "" if (token.kind, token.name) == ("end", hidden) else hidden
        elif token.kind == "text":
            blocks[-1].append(html.unescape(token.raw))
        elif token.kind == "start" and token.name in NOT_PROSE:
            hidden = token.name
        elif token.kind != "other" and token.name not in INLINE - {"img"}:
            blocks.append([])
    return between_blocks.join(filter(None, (" ".join("".join(block).split()) for block in blocks)))


class _Tokenizer(HTMLParser):
    """Notes where each token starts."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.found = [(0, Token("text", ""))]

    def _note(self, token: Token) -> None:
        line, column = self.getpos()
        if not token.kind == self.found[-1][1].kind == "text":
            self.found.append((self._line_starts[line - 1] + column, token))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note(Token("empty" if tag in VOID else "start", "", tag, tuple(attrs)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note(Token("empty", "", tag, tuple(attrs)))

    def handle_endtag(self, tag: str) -> None:
        self._note(Token("end", "", tag))

    def handle_data(self, data: str) -> None:
        self._note(Token("text", ""))

    def handle_comment(self, data: str) -> None:
        self._note(Token("other", ""))

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    handle_pi = handle_comment
