"""Both stores against the formulas."""

import numpy as np
import pytest
from brute_force import BruteForce
from samples import save_vectors

import pivots
from pivots.indexer import edit
from pivots.indexer.captions import Columns, read_captions
from pivots.indexer.captions.records import Caption
from pivots.indexer.language.idf import general_idf
from pivots.indexer.language.tokenizer import tokenize
from pivots.indexer.pictures.picture import Picture
from pivots.indexer.pictures.vector_file import read_vectors
from pivots.indexer.stores import assembly, embedded, locate
from pivots.indexer.stores.assembly import collection_of
from pivots.indexer.stores.elastic.options import ElasticOptions
from pivots.translator.formats.nbest import read_nbest
from pivots.translator.rerank.weights import LinearModel, Weights
from pivots.translator.retrieval.pivots import Retrieval
from pivots.translator.segment import Hypothesis, Segment

WORDS = [
    *["a", "the", "dog", "cat", "runs", "red", "ball", "on", "grass", ".", ",", "3.5", "猫", "犬", "größe"],
    *(f"w{n}" for n in range(25)),
]
SETTINGS = [
    Retrieval(kn=0, km=7, kr=0, neighbours=5),
    Retrieval(kn=1, km=1, kr=2, neighbours=1),
    Retrieval(kn=3, km=40, kr=4, neighbours=0),
    Retrieval(kn=0, km=5000, kr=0, neighbours=60),
]


def compare(target, captions, vectors, categories, segments, cases):
    words = sorted({word for caption in captions for word in tokenize(caption[1])})
    twin = BruteForce(captions, vectors, categories, dict(zip(words, general_idf(words, "en").tolist(), strict=True)))
    # A cluster measures in float32, but for the distances whose order that could change.
    rounding = 1e-5 if target.startswith("http") else 1e-9
    compared = 0
    for method, settings in cases:
        weights = Weights(method, settings, LinearModel({"decoder": 1.0, "relevance": 2.0}))
        translations = pivots.Translator(target, weights=weights).run(segments)
        for segment, translation in zip(segments, translations, strict=True):
            texts = [hypothesis.text for hypothesis in segment.hypotheses]
            expected, fell_back = twin.pivots(method, texts, segment.image, settings)
            found = translation.explain()
            assert [(p["image"], p["caption"]) for p in found["pivots"]] == [p[:2] for p in expected]
            assert [p["score"] for p in found["pivots"]] == pytest.approx([p[2] for p in expected], rounding, 0)
            assert [p["distance"] for p in found["pivots"]] == pytest.approx([p[3] for p in expected], abs=rounding)
            assert found["fallback"] == fell_back
            shown = segment.hypotheses[: min(settings.kr or 8, 8)]
            totals = [h.score + 2 * twin.relevance(h.text, expected) for h in shown]
            assert [h["score"] for h in found["hypotheses"][:8]] == pytest.approx(totals)
            assert found["choice"] == np.argmax([h["score"] for h in found["hypotheses"]])
            compared += len(expected)
    assert compared


def publish(target, captions, vectors, categories, shards=1):
    names = {image for image, *_ in captions} - {""}
    pictures = [Picture(n, vector=vectors.get(n), categories=categories.get(n, frozenset())) for n in names]
    collection = collection_of([Caption(*caption) for caption in captions], pictures, "en")
    locate(target, ElasticOptions(shards=shards)).publish(collection)


@pytest.mark.parametrize(("seed", "scale", "shards"), [(0, 1.0, 1), (1, 0.001, 3), (2, 300.0, 2)])
def test_generated_collections_full_of_ties(target, seed, scale, shards, monkeypatch):
    monkeypatch.setattr(assembly, "SEGMENT_MEMORY", 900_000 // shards)
    random = np.random.default_rng(seed)
    frequencies = 1 / np.arange(1, len(WORDS) + 1)

    def sentence():
        return " ".join(random.choice(WORDS, random.integers(1, 6), p=frequencies / frequencies.sum()))

    def vector():  # a coarse grid far from the origin: many equal distances, and float32 at its worst
        return (scale * (random.integers(0, 4, 4) + 50 * seed)).astype(np.float32)

    def labels():
        return frozenset(random.choice(["dog", "cat", "car"], random.integers(0, 3)).tolist())

    names = [f"{n}.jpg" for n in range(400)]
    captions = [(str(random.choice([*names, "", "", ""])), sentence()) for _ in range(1500)]
    vectors = {name: vector() for name in names[:350]}
    categories = {name: labels() for name in names}
    publish(target, captions, vectors, categories, shards)

    pictures = [None, Picture("no-vector.jpg", categories=frozenset(["unicorn"]))]
    pictures += [Picture(name, vector=vectors[name], categories=categories[name]) for name in names[:3]]
    pictures += [Picture(f"new{n}.jpg", vector=vector(), categories=labels()) for n in range(5)]
    segments = [Segment("", p, [Hypothesis(sentence(), -n / 3) for n in range(6)]) for p in pictures]
    segments.append(Segment("", pictures[-1], [Hypothesis("nothing known", 0.0)]))
    cutoffs = [Retrieval(km=30, neighbours=n, cutoff=d * scale) for n in (0, 9) for d in (0, 1.2, 3.3)]
    cases = [(method, settings) for method in ("txt", "cnn", "hca") for settings in SETTINGS]
    compare(target, captions, vectors, categories, segments, cases + [("cnn", settings) for settings in cutoffs])


def test_an_edited_collection(target, write, tmp_path, monkeypatch):
    """Words that the statistics never saw count at once, and what was removed counts no more."""
    monkeypatch.setattr(edit, "STALE", 99)
    monkeypatch.setattr(embedded, "_SMALL", 10)
    random, captions, vectors, categories = np.random.default_rng(4), [], {}, {}

    def sentence(words):
        return " ".join(random.choice(words, random.integers(1, 6)))

    for turn in range(12):
        names = [f"{n}.jpg" for n in random.integers(0, 60, 4 if turn else 50)]
        rows = {(str(random.choice([*names, ""])), sentence(WORDS[: 12 + 2 * turn])) for _ in range(3 * len(names))}
        vectors |= {name: random.normal(size=4).astype(np.float32) for name in names if name not in vectors}
        categories |= {name: frozenset([f"kind{int(name[:-4]) % 3}"]) for name in names}
        lines = (f"{image}\t{text}\t{''.join(categories.get(image, ''))}\n" for image, text in sorted(rows))
        table = write("rows.tsv", "".join(["image\tcaption\tcategory\n", *lines]))
        building = {} if turn else {"language": "en"}
        (pivots.add if turn else pivots.index)(
            table, target, vectors=save_vectors(tmp_path / "v.npz", vectors), **building
        )
        captions += rows - set(captions)
        gone, text = f"{random.integers(60)}.jpg", captions[random.integers(len(captions))][1]
        pivots.remove(target, image_list=write("list", gone), captions=write("text.tsv", f"caption\n{text}\n"))
        captions = [caption for caption in captions if caption[0] != gone and caption[1] != text]
    manifest = locate(target).manifest()
    assert (manifest.captions, manifest.vectors) == (len(captions), len({image for image, _ in captions} - {""}))
    assert manifest.words <= 12

    pictures = [None, *(Picture(name, vector=vectors[name], categories=categories[name]) for name in list(vectors)[:9])]
    segments = [Segment("", p, [Hypothesis(sentence(WORDS), -n / 3) for n in range(6)]) for p in pictures]
    cases = [(method, settings) for method in ("txt", "cnn", "hca") for settings in SETTINGS]
    compare(target, captions, vectors, categories, segments, cases)


def test_more_words_than_the_server_allows_clauses(target):
    random = np.random.default_rng(3)
    words = [f"word{n}" for n in range(3000)]
    captions = [(f"{n % 1500}.jpg", " ".join(random.choice(words, random.integers(1, 5)))) for n in range(4000)]
    vectors = {f"{n}.jpg": random.normal(size=3).astype(np.float32) for n in range(1500)}
    publish(target, captions, vectors, {})
    hypotheses = [Hypothesis(" ".join(random.choice(words, 3)), -n) for n in range(5000)]
    segments = [Segment("", Picture("new.jpg", vector=np.zeros(3, np.float32)), hypotheses)]
    cases = [(method, Retrieval(km=50, neighbours=0)) for method in ("txt", "cnn")]
    compare(target, captions, vectors, {}, segments, cases)


def test_more_ties_than_one_search_returns(target):
    captions = [(f"{n}.jpg", "Untitled") for n in range(10_500)]
    vectors = dict.fromkeys((image for image, _ in captions), np.ones(2, np.float32))
    publish(target, captions, vectors, {})
    segments = [Segment("", Picture("new.jpg", vector=np.zeros(2, np.float32)), [Hypothesis("untitled", 0.0)])]
    cases = [("txt", Retrieval(km=3)), ("txt", Retrieval(km=10_200)), ("cnn", Retrieval(km=3, neighbours=4))]
    compare(target, captions, vectors, {}, segments, cases)


def test_the_real_collection(flickr_index, data):
    folder = data / "flickr8k"
    captions = read_captions([folder / "captions_en.json"], [], Columns()).captions
    stored = read_vectors(folder / "siglip.npz")
    lists, names = read_nbest(folder / "dev.nbest.gz"), (folder / "dev.images").read_text().split()
    segments = [Segment("", Picture(names[n], vector=stored.get(names[n])), lists[n]) for n in range(0, 500, 40)]
    cases = [
        ("txt", Retrieval(km=300)),
        ("cnn", Retrieval(km=300, neighbours=100)),
        ("cnn", Retrieval(kn=5, km=30, neighbours=0, cutoff=0.7)),
    ]
    compare(flickr_index, captions, {name: stored.get(name) for name in stored.rows}, {}, segments, cases)


def test_hca_on_coco(target, data):
    files = [data / "coco/annotations" / f"{kind}_train2017.json" for kind in ("captions", "instances")]
    indexed = read_captions(files[:1], files[1:], Columns())
    publish(target, indexed.captions, {}, indexed.categories)
    files = [path.with_name(path.name.replace("train", "val")) for path in files]
    held_out = read_captions(files[:1], files[1:], Columns())
    segments = [
        Segment(
            "",
            Picture(name, categories=held_out.categories.get(name, frozenset())),
            [Hypothesis(caption.text, 0.0) for caption in held_out.captions if caption.image == name],
        )
        for name in held_out.images
    ]
    assert any(segment.image.categories in indexed.categories.values() for segment in segments)
    compare(target, indexed.captions, {}, indexed.categories, segments, [("hca", Retrieval(km=20))])
