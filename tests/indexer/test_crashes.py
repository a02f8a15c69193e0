import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from samples import records, save_vectors, stored_captions

import pivots
from pivots import StoreError
from pivots.indexer.stores import locate
from pivots.indexer.stores.elastic import alias, editing, staging
from pivots.indexer.stores.embedded import Folder


@pytest.fixture
def versions(write):
    return {name: write(f"{name}.txt", "".join(f"{name} caption {n}\n" for n in range(300))) for name in ("one", "two")}


def whole_version(target):
    """Which version the index holds, after checking that its arrays and its search agree on all of it."""
    translator = pivots.Translator(target, method="txt", km=1000)
    found = [pivot.caption for pivot in translator.rerank([("one two", 0)]).pivots()]
    name = found[0].split()[0]
    assert sorted(found) == sorted(f"{name} caption {n}" for n in range(300))
    return name


def leftovers(target, generations=2):
    """What lies beside the index, and on a cluster beside the generation before."""
    if Path(target).is_dir():
        pointer = Path(target, "pivots-index.json").read_text()
        return [p for p in Path(target).iterdir() if not p.name.startswith("pivots-index.") and p.name not in pointer]
    connection = locate(target).connection
    return list(connection.client.indices.get(index=f"{connection.name}*"))[generations:]


def test_fifty_builds_killed_at_random_moments(target, versions, killable):
    def build(name, seconds=None):
        return killable("index", {"captions": versions[name], "index": target, "replace": True}, seconds)

    moments, killed = random.Random(0), 0
    duration = min(build("one")[1] for _ in range(3))
    while killed < 50:
        other = {"one": "two", "two": "one"}[whole_version(target)]
        killed += build(other, moments.uniform(0, 1.1 * duration))[0] != 0
    whole_version(target)
    build("two")
    assert (whole_version(target), leftovers(target)) == ("two", [])


def test_a_killed_edit_or_compaction_leaves_the_index_whole_and_repeating_it_finishes_it(
    target, versions, killable, write, tmp_path
):
    rows = [(f"{n % 4}.jpg", f"more {n}") for n in range(8)]
    vectors = save_vectors(tmp_path / "v.npz", {f"{n}.jpg": [n, 1] for n in range(5)})
    table = write("more.tsv", "".join(f"{image}\t{text}\n" for image, text in rows))
    pivots.index([versions["one"], write("kept.tsv", "4.jpg\tkept\n")], target, vectors=vectors)
    kept, moments = stored_captions(target), random.Random(0)
    steps = [
        ("add", {"captions": table, "vectors": vectors}, sorted(kept + rows)),
        ("remove", {"captions": write("texts.txt", "".join(f"{text}\n" for _, text in rows))}, kept),
        ("compact", {}, kept),
    ]
    durations = {verb: killable(verb, keywords | {"index": target})[1] for verb, keywords, _ in steps}
    for verb, keywords, expected in steps * 8:
        killable(verb, keywords | {"index": target}, moments.uniform(0, durations[verb]))
        captions, pictures = records(target)
        assert set(kept) <= set(captions) <= {*kept, *rows}
        assert pictures.keys() <= {image for image, _ in captions}
        assert whole_version(target) == "one"
        killable(verb, keywords | {"index": target})
        (captions, pictures), manifest = records(target), locate(target).manifest()
        assert (captions, pictures.keys()) == (expected, {image for image, _ in expected} - {""})
        assert (manifest.captions, manifest.vectors) == (len(captions), len(pictures))
        assert bool(manifest.uncounted) == (verb != "compact")
    assert leftovers(target, 1) == []


def test_a_kill_after_the_pointer_has_moved_leaves_nothing_for_good(versions, tmp_path, monkeypatch):
    pivots.index(versions["one"], target := tmp_path / "index")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "_sweep", lambda _: None)
        pivots.index(versions["two"], target, replace=True)
    assert leftovers(target)
    pivots.add(versions["two"], target)  # which changes nothing
    assert leftovers(target) == []


def test_the_next_writer_finishes_a_rebuild_that_had_named_its_successor(es_target, versions, write, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    pivots.index(versions["one"], es_target)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(alias, "move_alias", killed)
        pivots.index(versions["two"], es_target, replace=True)
    assert whole_version(es_target) == "one"
    pivots.add(write("more.txt", "More."), es_target)
    assert (whole_version(es_target), len(stored_captions(es_target))) == ("two", 301)


@pytest.mark.parametrize("inner", ["edit", "compaction"])
def test_a_compaction_and_an_edit_that_overlap_both_take_effect(es_target, versions, write, monkeypatch, inner):
    pivots.index(versions["one"], es_target)
    pivots.add(write("first.txt", "First."), es_target)
    jobs = [lambda: pivots.add(write("second.txt", "Second."), es_target), lambda: pivots.compact(es_target)]
    module, (within, around) = (staging, jobs) if inner == "edit" else (editing, jobs[::-1])
    send, waiting = module.send_documents, [within]

    def overtaken(*arguments, **keywords):
        if waiting:
            waiting.pop()()
        send(*arguments, **keywords)

    monkeypatch.setattr(module, "send_documents", overtaken)
    around()
    assert {("", "First."), ("", "Second.")} <= set(stored_captions(es_target))
    assert (locate(es_target).manifest().captions, leftovers(es_target, 1)) == (302, [])


def test_readers_during_rebuilds_see_one_version_whole(target, versions):
    pivots.index(versions["one"], target)
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        for name in ("two", "one", "two"):
            rebuild = pool.submit(pivots.index, versions[name], target, replace=True)
            while not rebuild.done():
                seen.add(whole_version(target))
            rebuild.result()
    assert seen == {"one", "two"}


def test_writers_at_once_lose_nothing(target, versions, write):
    with ThreadPoolExecutor(4) as pool:
        builds = [pool.submit(pivots.index, path, target) for path in versions.values()]
        assert sorted(isinstance(build.exception(), StoreError) for build in builds) == [False, True]
        whole_version(target)
        list(pool.map(lambda n: pivots.add(write(f"{n}.txt", f"added {n}"), target), range(4)))
    assert len(stored_captions(target)) == locate(target).manifest().captions == 304


def test_clean_up_spares_a_build_that_is_running(es_target, versions, monkeypatch):
    paused, resume, send = threading.Event(), threading.Event(), staging.send_documents

    def slow_once(*arguments):
        if not paused.is_set():
            paused.set()
            assert resume.wait(60)
        send(*arguments)

    monkeypatch.setattr(staging, "send_documents", slow_once)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(pivots.index, versions["one"], es_target, replace=True)
        assert paused.wait(60)
        for _ in range(2):
            pivots.index(versions["two"], es_target)
        resume.set()
        slow.result()
    assert (whole_version(es_target), leftovers(es_target)) == ("one", [])


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("this user may not mount a small file system")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_disk_that_fills_up(versions, write, run, tmp_path):
    large = write("large.txt", "".join(f"two caption {n}\n" for n in range(30_000)))
    nbest = write("lists", "".join(f"{n} ||| {'long ' * 200}||| f= 0 ||| 0\n" for n in range(3000)))
    with small_disk(tmp_path / "disk") as disk:
        pivots.index(versions["one"], disk / "index")
        assert "cannot be written" in run("index", large, "--index", disk / "index", "--replace", status=2).stderr
        assert "cannot be written" in run("add", large, "--index", disk / "index", status=2).stderr
        assert (whole_version(disk / "index"), leftovers(disk / "index")) == ("one", [])
        (disk / "out").write_text("earlier")
        options = ["--index", disk / "index", "--nbest", nbest, "--method", "decoder"]
        assert "No space left" in run("translate", *options, "-o", disk / "out", status=2).stderr
        assert ((disk / "out").read_text(), len(list(disk.iterdir()))) == ("earlier", 2)
        pivots.index(versions["two"], disk / "index", replace=True)
        assert whole_version(disk / "index") == "two"
