import inspect
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from samples import RIGHT, VECTORS, noise_picture

import pivots
from pivots import InputError, ModelError, Segment
from pivots.translator import pipeline, proposals
from pivots.translator.retrieval import pivots as retrieval

SOURCE = "Ein Junge schwingt den Schläger."
BALL, TENNIS = (np.float32(VECTORS[name]) for name in ("new-ball.jpg", "new-tennis.jpg"))


def both_readings(sources):
    return [[(RIGHT[0], -1.1), (RIGHT[1], -1.0)] for _ in sources]


@pytest.fixture
def make(park):
    index = park.indexed()["index"]
    defaults = {"model": SimpleNamespace(decode=both_readings), "method": "cnn", "neighbours": 2}
    return lambda **options: pivots.Translator(index, **defaults | options)


def test_any_object_with_decode_is_a_first_pass(make):
    assert [t.text for t in make().translate_many([SOURCE] * 2, [BALL, TENNIS])] == RIGHT
    assert make(method="decoder").translate(SOURCE).text == RIGHT[1]


def test_a_first_pass_that_breaks_its_contract(make):
    with pytest.raises(InputError, match="an object with `decode`"):
        make(model=7)
    with pytest.raises(ModelError, match="0 lists for 1 sources"):
        make(model=SimpleNamespace(decode=lambda sources: [])).translate(SOURCE)
    model = SimpleNamespace(decode=lambda sources: [[("A bat.", float(source.split()[1]))] for source in sources])
    bad, good = make(model=model).translate_many(["score nan", "score 1"])
    assert "not finite" in bad.fault
    assert (good.text, good.fault) == ("A bat.", None)


@pytest.mark.parametrize(
    ("segment", "text", "fault"),
    [
        (Segment("x" * 20_001, BALL), "", "at most 20,000 characters"),
        (Segment(None), "", "must be text"),
        (Segment("half a pair \ud83d"), "", "must be text"),
        (Segment(SOURCE, "absent.jpg"), RIGHT[1], "absent.jpg: no such file"),
        (Segment(SOURCE, np.float32([1, 0])), RIGHT[1], "2 wide and the index's 3"),
        (Segment(SOURCE, np.float32([1, np.nan, 0])), RIGHT[1], "finite numbers"),
        (Segment(SOURCE, 7), RIGHT[1], "not a path, bytes or a vector"),
    ],
)
def test_a_fault_stays_on_its_segment(make, segment, text, fault):
    translator = make()
    before, bad, after = translator.run([Segment(SOURCE, BALL), segment, Segment(SOURCE, TENNIS)])
    assert [(t.text, t.fault) for t in (before, after)] == [(right, None) for right in RIGHT]
    assert bad.text == text
    assert fault in bad.fault
    with pytest.raises(InputError, match=fault):
        translator.translate(segment.source, segment.image)


def test_a_name_a_path_and_bytes_are_the_same_picture(make, tmp_path):
    file = noise_picture(tmp_path / "photos/a.png", 0)
    (named,) = make(method="txt", images=file.parent).find_pictures(["a.png"])
    found = make(method="txt").find_pictures([file, str(file), file.read_bytes(), named])
    assert named.digest
    assert [picture.digest for picture in found] == [named.digest] * 4


def test_neighbours_and_the_language_are_found_once(make, monkeypatch):
    calls = []
    for module, name in ((retrieval, "nearest_images"), (pipeline, "identify")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, real=real, name=name: calls.append(name) or real(*given))
    monkeypatch.setattr(proposals, "guessed_senses", lambda _, words: [[] for _ in words])
    weights = replace(pivots.Weights.default("fast"), method="full")
    model = SimpleNamespace(decode=both_readings, score=lambda pairs: [None] * len(pairs))
    translator = make(model=model, method=None, weights=weights)
    translations = list(translator.translate_many([SOURCE] * 100, [BALL] * 100))
    assert {t.segment.language for t in translations} == {"de"}
    assert calls == ["identify", "nearest_images", "nearest_images"]  # for each of two batches


def test_lists_at_hand_share_a_batch_and_a_first_pass_does_not_wait_for_one(make):
    def read_before_the_first_answer(segment):
        segments = iter([segment] * 2000)
        next(make().run(segments))
        return 2000 - len(list(segments))

    assert read_before_the_first_answer(Segment(SOURCE)) == 64
    assert read_before_the_first_answer(Segment(SOURCE, hypotheses=[("A bat.", 0.0)])) == 1024


@pytest.mark.parametrize("name", ["Translator", "index", "add", "translate", "translate_table", "tune", "ablate"])
def test_keywords_are_real_and_a_mistyped_one_names_the_function(name):
    function = getattr(pivots, name)
    parameters = inspect.signature(function).parameters
    assert "encoder" in parameters
    assert all(p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in parameters.values())
    required = {key: "x" for key, p in parameters.items() if p.default is p.empty}
    with pytest.raises(TypeError, match=rf"^{name}(\.__init__)?\(\) got an unexpected keyword argument 'encodr'"):
        function(**required, encodr="x")
