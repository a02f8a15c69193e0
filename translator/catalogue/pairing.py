"""Which row of an earlier output is which row of today's table, after either was sorted, edited, cut or extended."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

ID_COLUMNS = "id", "sku", "handle", "url_handle", "variant_sku", "store_view_code", "product_id", "object_id"


class Traits(NamedTuple):
    """Hashes of a row's cells, each 0 where those are blank."""

    captions: tuple[int, ...]
    ids: int
    picture: int
    others: int  # all the cells but the captions


Key = Callable[[Traits], Hashable]  # a key that is false pairs nothing

# The surest first. A translation follows its text, so an id counts for less than a caption: it may be a row number.
_BY_TEXT: Sequence[Key] = (
    lambda row: row,
    lambda row: row.ids and (row.captions, row.ids),
    lambda row: row.picture and any(row.captions) and (row.captions, row.picture),
    lambda row: any(row.captions) and row.captions,
)
_IF_UNIQUE: Sequence[Key] = (
    lambda row: row.ids and (row.ids, row.picture),
    lambda row: row.ids,
    lambda row: row.others,
    lambda row: row.picture,
)


def pair_rows(old: Sequence[Traits], new: Sequence[Traits]) -> dict[int, int]:
    """The position in `new` of each row of `old` that is still there."""
    pairs: dict[int, int] = {}
    for key in _BY_TEXT:
        _pair_by(list(map(key, old)), list(map(key, new)), pairs)
    for key in _IF_UNIQUE:
        _pair_by(_unique(list(map(key, old))), _unique(list(map(key, new))), pairs)
    for column in range(len(old[0].captions) if old else 0):
        _pair_by(_unique([row.captions[column] for row in old]), _unique([row.captions[column] for row in new]), pairs)
    _pair_by_place(old, new, pairs)
    return pairs


def _pair_by(old: Sequence[Hashable], new: Sequence[Hashable], pairs: dict[int, int]) -> None:
    taken, waiting = set(pairs.values()), defaultdict[Hashable, deque[int]](deque)
    for at, key in enumerate(new):
        if key and at not in taken:
            waiting[key].append(at)
    for at, key in enumerate(old):
        if at not in pairs and waiting.get(key):
            pairs[at] = waiting[key].popleft()


def _unique(keys: Sequence[Hashable]) -> list[Hashable]:
    counts = Counter(keys)
    return [counts[key] == 1 and key for key in keys]


def _pair_by_place(old: Sequence[Traits], new: Sequence[Traits], pairs: dict[int, int]) -> None:
    """Rows between the same two neighbours, if there are as many as before and only their captions differ."""
    taken = set(pairs.values())
    for (start, new_start), (end, new_end) in pairwise([(-1, -1), *sorted(pairs.items()), (len(old), len(new))]):
        if end - start == new_end - new_start:
            for at, new_at in zip(range(start + 1, end), range(new_start + 1, new_end), strict=True):
                if new_at not in taken and old[at].others == new[new_at].others:
                    pairs[at] = new_at
                    taken.add(new_at)
