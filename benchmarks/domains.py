"""The kinds of text that the default weights are fitted on and reported on: captions, labels and product descriptions.

The pictures of Multi30k's test2016 are kept out of every index, and their lines out of the development sets. Tux Paint
has no development set, so each quarter of its collection is translated with the other three as the index.
"""

import csv
import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

import pivots

BASE, SMALL, WEAK = "google-t5/t5-base", "google-t5/t5-small", "google/flan-t5-base"
FEW_PICTURES = 40  # which have 200 captions
FOLDS = 4
MOVED = 5  # points of chrF by which a row is better or worse
WORKED_ON = 84  # the first rows of CoMMuTE in either language


@dataclass(frozen=True)
class Job:
    """Rows of a source, a picture and a reference, and the options that they are translated with."""

    rows: list
    options: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)  # by source, where they are stored

    def translator(self, **options):
        return pivots.Translator(**{"model": BASE, "source_language": "en"} | self.options | options)

    def with_totals_only(self):
        return replace(self, lists={text: [(h.text, h.score) for h in found] for text, found in self.lists.items()})

    def translations(self, translator):
        return list(translator.run(pivots.Segment(text, image, self.lists.get(text)) for text, image, _ in self.rows))


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(keepends=True)))


def lines(path):
    return path.read_text().splitlines()


def commute_rows(folder, language, split):
    tables = {each: table(folder / f"en-{each}.csv") for each in ("de", "fr")}
    worked_on = {row["en"] for rows in tables.values() for row in rows[:WORKED_ON]}
    return [row for row in tables[language] if (row["en"] in worked_on) == (split == "dev")]


@dataclass(frozen=True)
class Domains:
    """A set's name starts with that of its domain. A development set is made of one job or more."""

    data: Path
    work: Path

    def development_sets(self):
        labels, products = table(self.data / "tuxpaint/collection.csv"), table(self.data / "products/dev.csv")
        folds = np.random.default_rng(0).permutation(len(labels)) % FOLDS
        held_out = [[row for row, fold in zip(labels, folds, strict=True) if fold == k] for k in range(FOLDS)]
        return {
            "captions, German": [self.captions("en", "de")],
            "captions, French": [self.captions("en", "fr")],
            "captions, German, 200 captions indexed": [self.captions("en", "de", 250, index=self.flickr("de", True))],
            "captions, German, t5-small": [self.captions("en", "de", 250, model=SMALL)],
            "captions, into English, flan-t5-base": [self.captions("de", "en", 250, model=WEAK)],
            "captions, into English, stored 50-best lists": [self.stored("dev", 250)],
            "captions, into English, those without probabilities": [self.stored("dev", 250).with_totals_only()],
            "labels, German": [self.labels(rows, "de", self.tuxpaint("de", rows)) for rows in held_out],
            "labels, French": [self.labels(rows, "fr", self.tuxpaint("fr", rows)) for rows in held_out],
            "labels, German, Flickr indexed": [self.labels(labels, "de", self.flickr("de"))],
            "labels, German, no index": [self.labels(labels[::2], "de", None)],
            "products, German": [self.descriptions(products[:100], self.products())],
            "products, German, Flickr indexed": [self.descriptions(products[:60], self.flickr("de"))],
            "senses, German": [self.senses("de")],
            "senses, French": [self.senses("fr")],
        }

    def test_sets(self):
        labels, products = table(self.data / "tuxpaint/test.csv"), table(self.data / "products/test.csv")[:80]
        return {
            "test2016, German": self.test2016("de"),
            "test2016, French": self.test2016("fr"),
            "tuxpaint, German": self.labels(labels, "de", self.tuxpaint("de")),
            "tuxpaint, French": self.labels(labels, "fr", self.tuxpaint("fr")),
            "products, German": self.descriptions(products, self.products()),
            "tuxpaint, German, Flickr indexed": self.labels(labels, "de", self.flickr("de")),
            "products, German, Flickr indexed": self.descriptions(products, self.flickr("de")),
            "flickr8k, into English, flan-t5-base": self.captions("de", "en", split="test", model=WEAK),
            "flickr8k, into English, stored 50-best lists": self.stored("test"),
        }

    def captions(self, source, target, count=None, split="dev", **options):
        folder, barred = self.data / "flickr8k", set(self._barred() if split == "dev" else ())
        rows = list(zip(*(lines(folder / f"{split}.{end}") for end in (source, "images", target)), strict=True))
        given = {"index": self.flickr(target), "vectors": folder / "siglip2.npz", "source_language": source}
        return Job([row for row in rows[:count] if row[1] not in barred], given | options)

    def stored(self, split, count=None):
        folder = self.data / "flickr8k"
        lists = zip(
            lines(folder / f"{split}.de"), pivots.read_nbest(folder / f"{split}.nbest.gz").values(), strict=True
        )
        return replace(self.captions("de", "en", count, split), lists=dict(lists))

    def test2016(self, target):
        folder = self.data / "test2016"
        rows = zip(*(lines(folder / f"test.{end}") for end in ("en", "images", target)), strict=True)
        return Job(list(rows), {"index": self.flickr(target), "images": folder / "images"})

    def labels(self, rows, target, index):
        options = {"index": index, "target_language": target, "images": self.data / "tuxpaint/images"}
        return Job([(row["en"], row["image"], row[target]) for row in rows if row[target]], options)

    def descriptions(self, rows, index):
        return Job([(row["en"], None, row["de"]) for row in rows], {"index": index})

    def senses(self, target):
        rows = [(row["en"], row["image"], row["right"]) for row in commute_rows(self.data / "commute", target, "dev")]
        return Job(rows, {"target_language": target, "images": self.data / "commute/images"})

    def flickr(self, language, is_small=False):
        folder = self.data / "flickr8k"
        captions = folder / f"captions_{language}.{'csv' if language == 'fr' else 'json'}"
        others = [i["file_name"] for i in json.loads(captions.read_text())["images"][FEW_PICTURES:]] if is_small else []
        return self._index(captions, language, (*others, *self._barred()), vectors=folder / "siglip2.npz")

    def tuxpaint(self, language, held_out=()):
        folder, barred = self.data / "tuxpaint", tuple(row["image"] for row in held_out)
        return self._index(folder / "collection.csv", language, barred, column=language, images=folder / "images")

    def products(self):
        return self._index(self.data / "products/collection.csv", "de", (), column="de")

    def _barred(self):
        return lines(self.data / "test2016/exclude.txt")

    @cache  # noqa: B019
    def _index(self, captions, language, barred, column=None, **pictures):
        folder = self.work / str(len(list(self.work.iterdir())))
        folder.mkdir()
        (folder / "barred").write_text("\n".join(barred))
        exclude, columns = folder / "barred" if barred else None, pivots.Columns(caption=column)
        pivots.index(captions, folder / "index", language=language, columns=columns, exclude=exclude, **pictures)
        return folder / "index"
