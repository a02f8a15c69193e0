import gzip
import json
import logging

import numpy as np
import pytest
from samples import as_options

import pivots
from pivots import InputError, Weights
from pivots.translator.tuning.expected_score import OBJECTIVES, Problem


def has_marker(segment):
    return ["q" in text for text in segment.texts]


@pytest.fixture
def planted(park, write):
    """Forty lists whose reference only a made-up feature can find: it is the hypothesis with a q."""
    random = np.random.default_rng(0)
    lines, references = [], []
    for key in range(40):
        right = random.integers(5)
        for rank in range(5):
            words = ["".join(random.choice(list("abcdefgh"), 5)) for _ in range(6)]
            text = " ".join(words)[:-1] + "qz"[int(rank != right)]
            lines.append(f"{key} ||| {text} ||| noise= {random.normal():.3f} ||| {-rank}\n")
            references += [text] * int(rank == right)
    inputs = {"index": park.indexed()["index"], "nbest": write("planted.nbest", "".join(lines)), "method": "fast"}
    return inputs, write("planted.ref", "\n".join(references)), references


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_a_feature_of_ones_own_is_tuned_explained_and_ablated(planted, tmp_path, write, metric):
    inputs, ref, references = planted
    refs = [ref, write("other.ref", "unrelated words\n" * 40)]
    weights = pivots.tune(**inputs, ref=refs, metric=metric, feature=[has_marker], output=tmp_path / "w.json")
    assert weights == Weights.load(tmp_path / "w.json")
    assert weights == pivots.tune(**inputs, ref=refs, metric=metric, feature=[has_marker])
    assert weights.tuning["cross_validated"] > weights.tuning["decoder"] + 50
    assert "decoder:noise" in weights.names

    inputs |= {"weights": weights, "feature": [has_marker]}
    assert pivots.translate(**inputs, explain=tmp_path / "why.jsonl") == references
    first = json.loads((tmp_path / "why.jsonl").read_text().splitlines()[0])
    assert first["hypotheses"][first["choice"]]["features"]["has_marker"] == 1
    table = {system.name: system.scores["bleu"] for system in pivots.ablate(**inputs, ref=ref)}
    assert table["all features"] == table["without lm_3"] == pytest.approx(100)
    assert table["without has_marker"] < 60


def test_cross_validation_shows_when_there_is_nothing_to_learn(planted, caplog):
    inputs, ref, _ = planted

    def noise(seed):
        feature = lambda segment: [hash_of(text, seed) for text in segment.texts]  # noqa: E731
        feature.__name__ = f"noise_{seed}"
        return feature

    def hash_of(text, seed):
        return np.random.default_rng([seed, *text.encode()]).normal()

    with caplog.at_level(logging.INFO, "pivots"):
        report = pivots.tune(**inputs, ref=ref, feature=list(map(noise, range(40)))).tuning
    assert report["tuned"] > report["cross_validated"] + 20
    assert "too small to show a gain" in caplog.text


def test_weights_are_refused_where_their_features_are_missing(planted, park, write):
    inputs, ref, _ = planted
    weights = pivots.tune(**inputs, ref=ref, feature=[has_marker])
    with pytest.raises(InputError, match=r"need the feature 'has_marker'.*--feature"):
        pivots.translate(**inputs, weights=weights)
    with pytest.raises(InputError, match="lacks the decoder's feature 'noise'"):
        pivots.translate(**inputs | {"nbest": park.lists}, weights=weights, feature=[has_marker])


def test_the_example_feature_and_an_arpa_model_from_the_command_line(park, root, run, write, tmp_path):
    arpa = "\\data\\\nngram 1=4\n\n\\1-grams:\n-1 </s>\n-99 <s>\n-3 <unk>\n-0.5 bat\n\n\\end\\\n"
    custom = ["--feature", f"{root}/examples/own_feature.py:same_ending", "--lm", write("sport.arpa", arpa)]
    options = [*as_options(park.indexed()), *custom]
    run("tune", *options, "--method", "fast", "--ref", park.ref, "-o", "w.json")
    assert {"same_ending", "arpa:sport"} <= Weights.load(tmp_path / "w.json").names
    run("translate", *options, "--weights", "w.json", "--nbest-out", "out.nbest", "-o", "out")
    lists = pivots.read_nbest(tmp_path / "out.nbest")
    assert [nbest[0].text for nbest in lists.values()] == (tmp_path / "out").read_text().splitlines()
    scores = {h.text.split()[-1]: h.features["pivots_arpa:sport"] for h in lists[0]}
    assert scores["bat."] - scores["thug."] == pytest.approx(2.5 * np.log(10))


@pytest.mark.parametrize("result", [[1.0], [float("nan")] * 3])
def test_a_feature_must_give_a_number_per_hypothesis(park, result):
    with pytest.raises(InputError, match="one finite number for each of 3"):
        pivots.translate(**park.indexed(), method="fast", feature=[lambda segment: result])


@pytest.mark.parametrize(("name", "width"), [("bleu", 10), ("chrf", 18)])
def test_the_gradient(name, width):
    random = np.random.default_rng(0)
    sizes = [3, 1, 7, 4]
    problem = Problem.of([random.normal(size=(n, 3)) for n in sizes], [random.uniform(5, 9, (n, width)) for n in sizes])
    weights, steps = random.normal(size=3), 1e-5 * np.eye(3)
    values = [[problem.expected(weights + sign * step, OBJECTIVES[name])[0] for step in steps] for sign in (1, -1)]
    assert problem.expected(weights, OBJECTIVES[name])[1] == pytest.approx(np.subtract(*values) / 2e-5, rel=1e-3)


def test_untuned_fast_gains_on_the_real_test_set_whatever_the_list_length(data, tmp_path):
    folder = data / "flickr8k"
    pivots.index(folder / "captions_en.json", tmp_path / "index", vectors=folder / "siglip.npz")
    inputs = {"nbest": folder / "test.nbest.gz", "source": folder / "test.de", "image_list": folder / "test.images"}
    inputs |= {"index": tmp_path / "index", "vectors": folder / "siglip.npz", "method": "fast"}
    sizes = (1, 5, 50)
    for size in sizes:
        pivots.translate(**inputs, kn=size, kr=size, output=tmp_path / str(size))
    results = pivots.evaluate(
        *(tmp_path / str(n) for n in sizes), ref=folder / "test.en", lowercase=True, metrics=["bleu"]
    )
    decoder, five, fifty = (system.scores["bleu"] for system in results)
    assert decoder + 1 < five < fifty
    assert fifty > decoder + 3


def test_untuned_methods_gain_on_a_weak_model(data, write, tmp_path):
    """On the first 120 development segments, as its networks are slow."""
    folder, count = data / "flickr8k", 120
    pivots.index(folder / "captions_en.json", tmp_path / "index", vectors=folder / "siglip.npz")
    with gzip.open(folder / "dev.nbest.gz", "rt", encoding="utf-8") as file:
        lists = write("lists", "".join(line for line in file if int(line.split()[0]) < count))
    source, names, ref = (
        write(end, b"".join((folder / f"dev.{end}").read_bytes().splitlines(True)[:count]))
        for end in ("de", "images", "en")
    )
    inputs = {"nbest": lists, "source": source, "image_list": names, "vectors": folder / "siglip.npz"}
    methods = ("decoder", "fast", "full")
    for method in methods:
        pivots.translate(index=tmp_path / "index", **inputs, method=method, output=tmp_path / method)
    results = pivots.evaluate(*(tmp_path / name for name in methods), ref=ref, lowercase=True, metrics=["bleu"])
    decoder, fast, full = (result.scores["bleu"] for result in results)
    assert min(fast, full) > decoder + 4


def test_a_wrong_picture_is_set_aside(data, write, tmp_path):
    folder = data / "flickr8k"
    pivots.index(folder / "captions_en.json", tmp_path / "index", vectors=folder / "siglip.npz")
    names = (folder / "dev.images").read_text().split()
    inputs = {"index": tmp_path / "index", "nbest": folder / "dev.nbest.gz", "vectors": folder / "siglip.npz"}

    def set_aside(names):
        pivots.translate(**inputs, image_list=write("list", "\n".join(names)), method="fast", explain=tmp_path / "why")
        return (tmp_path / "why").read_text().count("picture unlike the text") / len(names)

    assert set_aside(names) < 0.1
    assert set_aside(names[1:] + names[:1]) > 0.6
