"""One segment as the page's script wants it."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

import regex

from ....indexer.language.tokenizer import UNSPACED, tokenize
from ..account import Account
from .thumbnails import LARGE, SMALL, Thumbnails

Marked = list[tuple[str, str]]  # pieces that join up to a text, each with its mark or ""

_HYPOTHESES = 8
_BOUNDARY = regex.compile(rf"(\s+|{UNSPACED}\p{{M}}*|(?<!\d)[\p{{P}}\p{{S}}]|[\p{{P}}\p{{S}}](?!\d))")


def entry_of(account: Account, thumbnails: Thumbnails) -> dict[str, Any]:
    translation, picture = account.translation, account.translation.evidence.picture
    before, after = difference(account.decoder, translation.text)
    runner_up = None
    if account.rival and account.rival_text is not None:
        runner_up, after = difference(account.rival_text, translation.text)
    ours, theirs = set(tokenize(translation.text)), set(tokenize(account.rival_text or translation.text))
    pivots = [
        {
            "caption": _matches(hit.caption, hit.matched, ours - theirs, theirs - ours),
            "image": hit.image,
            "thumbnail": thumbnails.number(indexed, SMALL),
            "score": hit.score,
            "distance": hit.distance,
            "categories": hit.categories,
            "origin": hit.category_origin,
        }
        for hit, indexed in zip(account.pivots, account.pivot_pictures, strict=True)
    ]
    return {
        "id": account.segment,
        "source": translation.source,
        "image": picture and picture.name,
        "thumbnail": thumbnails.number(picture, LARGE),
        "categories": sorted(picture.categories) if picture else [],
        "origin": picture and picture.category_origin,
        "before": before,
        "after": after,
        "references": account.references,
        "changed": translation.changed,
        "confidence": translation.confidence,
        "flags": translation.flags,
        "pictureChose": translation.picture_chose,
        "fallback": translation.fallback,
        "rival": account.rival,
        "runnerUp": runner_up,
        "moves": [[name, *(float(f"{n:.5g}") for n in numbers)] for name, *numbers in account.moves if numbers[-1]],
        "pivots": pivots,
        "pivotCount": len(translation.evidence.pivots.matches),
        "hypotheses": _hypotheses(account),
    }


def difference(before: str, after: str) -> tuple[Marked, Marked]:
    """Both texts, with the words that only one has marked "against" in the first and "for" in the second."""
    old, new = _pieces(before), _pieces(after)
    old_marks, new_marks = ["against"] * len(old), ["for"] * len(new)
    # Spaces are junk to the matcher, or it would rather line them up than the words.
    for start, other, size in SequenceMatcher(str.isspace, old, new, autojunk=False).get_matching_blocks():
        old_marks[start : start + size] = new_marks[other : other + size] = [""] * size
    return _joined(old, old_marks), _joined(new, new_marks)


def _matches(caption: str, matched: Iterable[str], ours: set[str], theirs: set[str]) -> Marked:
    marks = {word: "for" if word in ours else "against" if word in theirs else "match" for word in matched}
    pieces = _pieces(caption)
    return _joined(pieces, [next(filter(None, map(marks.get, tokenize(piece))), "") for piece in pieces])


def _hypotheses(account: Account) -> list[dict[str, Any]]:
    """The best, then the first few that lose a fact of the source. Only finalists' scores can be compared."""
    translation = account.translation
    if translation.ranking is None:
        return []
    scores, finalists, texts = (
        translation.ranking.scores.tolist(),
        translation.ranking.finalists.tolist(),
        translation.evidence.texts,
    )
    best = sorted(sorted(finalists), key=lambda row: -scores[row])[:_HYPOTHESES]
    ruled_out = sorted(translation.lost)[: _HYPOTHESES // 2]
    return [
        {"rank": row + 1, "text": texts[row], "score": scores[row], "loses": translation.lost.get(row, [])}
        for row in best + ruled_out
    ]


def _pieces(text: str) -> list[str]:
    """Unlike tokens, these join up to the text exactly as it was written."""
    return list(filter(None, _BOUNDARY.split(text)))


def _joined(pieces: Sequence[str], marks: Sequence[str]) -> Marked:
    runs = groupby(zip(pieces, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(piece for piece, _ in run), mark) for mark, run in runs]
