"""Reading format 1, whose one set of arrays is a single segment and the statistics together."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..captions.records import content_id
from ..language.corpus import SPECIAL_WORDS, Ragged
from ..runtime.array_file import Arrays
from .counting import Text
from .embedded_search import EmbeddedCollection, LiveSegment
from .manifest import Manifest
from .records import id_array
from .segment import Segment
from .statistics import Statistics


def collection_in(manifest: Manifest, stored: Arrays) -> EmbeddedCollection:
    arrays = _Completed({name.replace("_images", "_rows"): array for name, array in stored.items()})
    words = int(np.count_nonzero(arrays["words"] == ord("\n"))) + 1 - len(SPECIAL_WORDS)
    return EmbeddedCollection.counted(
        replace(manifest, words=words), Statistics(arrays), [LiveSegment(Segment(arrays))], {}
    )


class _Completed(dict[str, np.ndarray]):
    """Works out each array that format 2 has added when it is first wanted."""

    @cached_property
    def _text(self) -> Text:
        segment = Segment(self)
        return Text(segment.words, segment.ragged("postings").lengths, [(segment, np.arange(len(segment.words)))])

    def __missing__(self, name: str) -> np.ndarray:
        if name in ("captions", "frequencies", "question_starts"):
            self.update(self._text.word_counts())
        elif name in ("spellings", "spellings_offsets"):
            self.update(self._text.spellings())
        elif name == "image_id":
            self[name] = id_array(map(content_id, Segment(self).ragged("image_name").texts()))
        elif name == "image_place":
            locations = Segment(self).ragged("image_location").texts()
            self[name] = id_array(content_id(location) if location else 0 for location in locations)
        elif name in ("caption_origin", "caption_origin_offsets", "caption_keys", "caption_rows"):
            # No caption has a source, and only edits look for a text, which is after they have renewed the format.
            origins = Ragged.from_lengths(np.empty(0, np.uint8), np.zeros(len(self["caption_id"]), int))
            self.update(caption_origin=origins.values, caption_origin_offsets=origins.offsets)
            self.update(caption_keys=id_array(), caption_rows=np.empty(0, np.int32))
        else:
            raise KeyError(name)
        return self[name]
