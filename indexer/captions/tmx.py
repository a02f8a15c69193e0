"""Pairs from TMX, in which translation tools exchange their memories."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from xopen import xopen

from ..runtime.errors import InputError
from .records import Entry, pair_entry

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = "bpt", "ept", "it", "ph", "ut"  # they hold the markup of the file that the text came from


class Languages(NamedTuple):
    """Those that were named. A file with two languages that says which is the source needs neither."""

    source: str = ""
    target: str = ""


UNNAMED = Languages()


def read_tmx(path: Path, languages: Languages) -> Iterator[Entry]:
    source, target, stated, seen, units, pairs = *languages, "", set[str](), 0, 0
    try:
        with xopen(path, "rb", threads=0) as file:
            for _, element in iterparse(file):
                if element.tag == "header":
                    stated = element.get("srclang", "").replace("*all*", "")
                if element.tag != "tu":
                    continue
                units, texts = units + 1, _texts(element)
                element.clear()
                seen.update(texts)
                source = source or _the_other(texts, target) or stated
                target = target or _the_other(texts, source)
                if (given := in_language(texts, source)) != (wanted := in_language(texts, target)) and given and wanted:
                    pairs, place = pairs + 1, f"{path}, unit {units}"
                    yield pair_entry("", texts[wanted], texts[given], place)._replace(source_language=source)
    except (ParseError, EOFError, ValueError) as error:
        raise InputError(f"{path}: is no TMX that can be read ({error}); export it again, as UTF-8") from None
    if not pairs:
        raise InputError(
            f"{path}: has no pairs from {source or 'one language'} to {target or 'one other'} among its languages "
            f"({', '.join(sorted(seen)) or 'none'}); name two of them with --source-language and --language"
        )


def in_language(tags: Mapping[str, object], language: str) -> str:
    """The tag that is `language`, or else its bare code, or else another variety of it. Empty for none."""
    wanted = _subtags(language)
    alike = (tag for tag in tags if language and _subtags(tag)[0] == wanted[0])
    return min(alike, key=lambda tag: (_subtags(tag) != wanted, len(_subtags(tag))), default="")


def _subtags(tag: str) -> list[str]:
    return tag.lower().replace("_", "-").split("-")


def _the_other(texts: Mapping[str, str], language: str) -> str:
    others = set(texts) - {in_language(texts, language)}
    return others.pop() if len(texts) == 2 and len(others) == 1 else ""


def _texts(unit: Element) -> dict[str, str]:
    variants = ((tuv.get(_LANGUAGE) or tuv.get("lang"), tuv.find("seg")) for tuv in unit.iter("tuv"))
    return {tag: _text(segment) for tag, segment in variants if tag and segment is not None}


def _text(segment: Element) -> str:
    """A code that is a placeholder, such as {0}, belongs to the sentence. Tags go with the rest of the markup."""
    for code in (element for element in segment.iter() if element.tag in _CODES):
        if code.tag != "ph" or (code.text or "").lstrip().startswith("<"):
            code.text = " " if code.tag == "ph" else ""
            del code[:]
    return "".join(segment.itertext())
