import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from elastic_server import free_port
from samples import RIGHT, as_options


def test_index_tune_translate_evaluate(park, run, target, tmp_path):
    assert "Indexed 8 captions" in run("index", park.captions, "--index", target, "--vectors", park.vectors).stderr
    options = as_options({"index": target, "nbest": park.lists, "image_list": park.images, "vectors": park.vectors})
    run("tune", *options, "--method", "cnn", "--ref", park.ref, "-o", "weights.json")
    done = run("translate", *options, "--weights", "weights.json", "--explain", "why.jsonl")
    assert done.stdout.splitlines() == RIGHT
    assert "0 of 2 pictures are in the index" in done.stderr
    assert len((tmp_path / "why.jsonl").read_text().splitlines()) == 2
    (tmp_path / "out").write_text(done.stdout)
    (result,) = json.loads(run("evaluate", "--ref", park.ref, "out", "--json").stdout)
    assert (result["name"], result["scores"]["bleu"]) == ("out", pytest.approx(100))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["index", "absent.csv", "--index", "index"], "absent.csv: cannot be read"),
        (["index", "captions.csv"], "--index"),
        (["translate", "--index", "absent", "--nbest", "lists.nbest"], "absent: there is no index"),
        (["translate", "--index", "x", "--nbest", "lists.nbest", "--method", "best"], "no method 'best'"),
        (["translate", "--index", "x", "--nbest", "lists.nbest", "--km", "0"], "km is 0"),
        (["evaluate", "--ref", "ref.txt", "lists.nbest"], "has 6 lines but ref.txt has 2"),
    ],
)
def test_bad_input_exits_2_with_one_line(park, run, arguments, message):
    done = run(*arguments, status=2)
    assert done.stdout == ""
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_no_password_is_printed(park, run):
    address = f"http://me:hunter2@127.0.0.1:{free_port()}/captions"
    for arguments in (["captions.csv", "--index", address], [address, "--index", "folder"]):
        printed = run("index", *arguments, status=2).stderr
        assert "127.0.0.1" in printed
        assert "hunter2" not in printed


def modules_after(arguments):
    script = f"import sys, pivots.cli; pivots.cli.app({arguments!r}, standalone_mode=False); print(*sys.modules)"
    return subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()


def test_only_what_a_run_needs_is_imported(park):
    assert "numpy" not in modules_after(["--help"])
    inputs = park.indexed()
    index = ["index", park.captions, *as_options({name: inputs[name] for name in ("index", "vectors")})]
    for arguments in (index, ["translate", *as_options(inputs), "--method", "cnn"]):
        assert {"torch", "elasticsearch"}.isdisjoint(modules_after(list(map(str, arguments))))


@pytest.fixture
def long_run(park, write, tmp_path):
    lists = write("many", "".join(f"{n} ||| A boy {n} swings. ||| f= 0 ||| 0\n" for n in range(40_000)))
    options = as_options({"index": park.indexed()["index"], "nbest": lists, "method": "txt", "explain": "why.jsonl"})
    command = [Path(sys.executable).with_name("pivots"), "-q", "translate", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    with subprocess.Popen(command, cwd=tmp_path, **pipes, preexec_fn=interruptible) as process:
        assert process.stdout.readline() == b"A boy 0 swings.\n"
        yield process


@pytest.mark.parametrize("how", ["Ctrl-C", "terminated", "closed pipe"])
def test_a_run_cut_short_is_silent_and_leaves_no_file(long_run, tmp_path, how):
    if how == "closed pipe":
        long_run.stdout.close()
    else:
        long_run.send_signal(signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
        long_run.stdout.read()
    assert long_run.stderr.read() == b""
    assert long_run.wait() != 0
    assert not list(tmp_path.glob("*why*"))
