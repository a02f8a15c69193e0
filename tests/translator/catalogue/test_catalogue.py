import bz2
import gzip
import io
import json
import lzma
import os
from types import SimpleNamespace

import pytest
from catalogues import PLAIN, read, with_cells
from samples import as_options

import pivots
from pivots import Columns, Hypothesis, InputError
from pivots.translator.catalogue import rows
from pivots.translator.catalogue.formats import Catalogue, open_sheet
from pivots.translator.catalogue.survey import survey
from pivots.translator.first_pass.neural import NeuralFirstPass
from pivots.translator.first_pass.passes import FirstPasses

OPTIONS = {"model": "google-t5/t5-small", "source_language": "en", "target_language": "de", "method": "fast", "beam": 2}
TABLE = "id,caption\n1,A dog runs.\n2,\n3,A dog runs.\n4,The house is small.\n5,A red chair.\n"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "c.csv",
            '\ufeffShop\r\n\r\n"id",caption,x\r\n007,"a\r\nb",=1+1\r\n,,\r\n1.50, c',
            '\ufeffShop\r\n\r\n"id",caption,x,t,c\r\n007,"a\r\nb",=1+1,"x, ""y""",0.500\r\n,,\r\n1.50, c,,\'=A1,0.250',
        ),
        ("c.csv", "caption;x\na;1,5\nb;\n\n", 'caption;x;t;c\na;1,5;"x, ""y""";0,500\nb;;\'=A1;0,250\n\n'),
        ("c.csv", "caption\na, b\nc\n", 'caption,t,c\n"a, b","x, ""y""",0.500\nc,\'=A1,0.250\n'),
        ("c.tsv", 'id\tcaption\n1\t"a" b\n2\tc\n', 'id\tcaption\tt\tc\n1\t"a" b\tx, "y"\t0.500\n2\tc\t\'=A1\t0.250\n'),
        ("c.csv", 'caption,T,z\na,old,"1,5"\nb\n', 'caption,T,z,c\na,"x, ""y""","1,5",0.500\nb,\'=A1,,0.250\n'),
        (
            "c.jsonl",
            '{"n":1.50,"caption":"\\u00e4"}\r\n\n{"caption": "b", "T": "old"}',
            '{"n":1.50,"caption":"\\u00e4", "T": "x, \\"y\\"", "c": 0.5}\r\n\n{"caption": "b", "T": "=A1", "c": 0.25}',
        ),
    ],
)
def test_text_tables_keep_every_character(write, name, before, after):
    assert with_cells(write(name, before), [('x, "y"', 0.5), ("=A1", 0.25)]).decode() == after


@pytest.fixture
def decoded(monkeypatch):
    """Every caption that the model is asked for."""
    asked, decode = [], NeuralFirstPass.decode
    monkeypatch.setattr(NeuralFirstPass, "decode", lambda self, sources: asked.extend(sources) or decode(self, sources))
    return asked


def test_blank_rows_stay_blank_and_repeats_are_decoded_once(write, tmp_path, decoded, monkeypatch):
    monkeypatch.setattr(rows, "DECODED", 2)
    decode = NeuralFirstPass.decode
    monkeypatch.setattr(
        NeuralFirstPass, "decode", lambda self, sources: decode(self, [text.replace(" 7", "") for text in sources])
    )
    summary = pivots.translate_table(
        write("c.csv", TABLE + "6,The chair 7 is here.\n"), tmp_path / "out.csv", **OPTIONS
    )
    result = read(tmp_path / "out.csv")
    assert (summary.captions, summary.flagged, len(decoded)) == (5, 1, 4)
    assert "Hund" in result[0]["translation"] == result[2]["translation"]
    assert "Haus" in result[3]["translation"]
    assert list(result[1].values()) == ["2", *[""] * 6]
    assert 0 < float(result[0]["translation_confidence"]) < 1
    assert [row["translation_flag"] for row in result] == [""] * 5 + ["missing: 7"]


def test_an_interrupted_run_resumes_unless_its_inputs_changed(write, tmp_path, decoded, monkeypatch):
    table, output = write("c.csv", TABLE), tmp_path / "out.csv"
    monkeypatch.setattr(rows, "DECODED", 2)
    run = pivots.Translator.run

    def interrupted(self, segments):
        if len(decoded) == 2:
            raise KeyboardInterrupt
        return run(self, segments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pivots.Translator, "run", interrupted)
        pivots.translate_table(table, output, **OPTIONS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.csv"]

    def decoded_by(**changes):
        decoded.clear()
        pivots.translate_table(table, output, **OPTIONS | changes)
        return list(decoded)

    assert decoded_by() == ["A red chair."]
    table.write_text(TABLE.replace("1,A dog", "1,A cat"))
    assert decoded_by() == ["A cat runs."]
    assert "Katze" in read(output)[0]["translation"]
    assert len(decoded_by(beam=3)) == 4


def test_a_sample_previews_and_writes_nothing(write, run, tmp_path):
    records = "".join(json.dumps({"Titel": f"The man has {n} dogs."}) + "\n" for n in range(10, 50))
    options = [*as_options(OPTIONS), "--table", write("c.jsonl", records), "--caption-column", "titel"]
    printed = run("translate", *options, "--sample", "2", "-o", "out.jsonl").stdout
    assert all(part in printed for part in ("10 Hunde", "30 Hunde", "All 40 captions would take"))
    assert not (tmp_path / "out.jsonl").exists()


def test_each_row_gets_its_own_picture(park, write, tmp_path, caplog):
    inputs = park.indexed()
    names = ["new-ball.jpg", "gone.jpg", "", "new-tennis.jpg"]
    table = write("c.csv", "caption,image\n" + "".join(f"Ein Junge.,{name}\n" for name in names))
    options = {"model": OPTIONS["model"], "source_language": "de", "method": "cnn", "neighbours": 1, "beam": 2}
    options |= {"index": inputs["index"], "explain": tmp_path / "why.jsonl"}
    summary = pivots.translate_table(table, tmp_path / "out.csv", **options, vectors=park.vectors)
    assert summary.faults == {"gone.jpg": "no stored vector"}
    records = list(map(json.loads, (tmp_path / "why.jsonl").read_text().splitlines()))
    assert [record["image"] or "" for record in records] == names
    assert [record["pivots"][0]["image"] for record in records[::3]] == ["ball1.jpg", "tennis1.jpg"]
    with pytest.raises(InputError, match="has none of the pictures"):
        pivots.translate_table(table, tmp_path / "out.csv", **options)


def numbered(count):
    return "caption\n" + "".join(f"{n}\n" for n in range(count))


@pytest.mark.parametrize(("count", "wanted"), [(4, ["0", "1", "3", "5"]), (9, list("0123456"))])
def test_a_sample_comes_from_all_over_the_table(write, shouted, count, wanted):
    summary = pivots.translate_table(write("c.csv", numbered(7)), sample=count, **PLAIN)
    assert [item.caption for item, _ in summary.sample] == wanted


def test_a_sample_under_other_settings_leaves_the_work_to_resume(write, tmp_path, shouted):
    files = write("c.csv", TABLE), tmp_path / "out.csv"
    pivots.translate_table(*files, **PLAIN)
    pivots.translate_table(*files, **PLAIN, sample=1, beam=3)
    assert pivots.translate_table(*files, **PLAIN).reused == 4


def test_a_repeat_within_a_batch_counts_as_reused(write, shouted):
    assert pivots.translate_table(write("c.csv", TABLE), io.BytesIO(), **PLAIN).reused == 1


@pytest.mark.parametrize(("count", "wanted"), [(200, range(200)), (399, range(0, 399, 2)), (1000, range(0, 1000, 8))])
def test_the_language_is_guessed_from_all_over_the_table(write, count, wanted):
    found = survey(Catalogue.of(open_sheet(write("c.csv", numbered(count)), Columns()), Columns()))
    assert (found.captions, found.examples) == (count, list(map(str, wanted)))


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(write, tmp_path, shouted, ending, packer):
    output = tmp_path / f"out.csv.{ending}"
    for _ in ("new", "as it was left"):
        pivots.translate_table(write("c.csv", TABLE), output, **PLAIN)
    assert packer.decompress(output.read_bytes()).splitlines()[1].startswith(b"1,A dog runs.,A DOG RUNS.,")


def test_a_compressed_workbook_is_refused(write, tmp_path):
    with pytest.raises(InputError, match=r"end the name in \.xlsx"):
        pivots.translate_table(write("c.xlsx", ""), tmp_path / "out.xlsx.gz", **PLAIN)


def test_a_pipe_as_the_output_is_refused(write, tmp_path):
    os.mkfifo(tmp_path / "out.csv")
    with pytest.raises(InputError, match="a pipe; name a file"):
        pivots.translate_table(write("c.csv", TABLE), tmp_path / "out.csv", **PLAIN)


def test_a_field_without_a_name_is_no_picture(write):
    sheet = open_sheet(write("c.jsonl", '{"": 7, "caption": "a"}'), Columns())
    assert [line.image for line in Catalogue.of(sheet, Columns(image="")).lines()] == [""]


@pytest.mark.parametrize(
    ("name", "header", "row"), [("c.csv", "caption\n", "a\n"), ("c.jsonl", "", '{"caption": "a"}\n')]
)
def test_a_row_that_is_appended_during_the_run_is_noticed(write, tmp_path, monkeypatch, name, header, row):
    table, output = write(name, header + row), tmp_path / f"out.{name}"

    def decode(sources):
        with table.open("a") as file:
            file.write(row)
        return [[Hypothesis(source, 0)] for source in sources]

    monkeypatch.setattr(FirstPasses, "for_language", lambda *_: SimpleNamespace(decode=decode))
    with pytest.raises(InputError, match="changed during the run"):
        pivots.translate_table(table, output, **PLAIN)
    assert not output.exists()


def test_a_name_that_leads_out_of_the_folder_is_a_missing_picture(write, tmp_path, shouted):
    write("outside.jpg", "")
    table = write("shop/c.csv", "caption,image\n" + "a,\n" * 200 + "b,../outside.jpg\n")
    summary = pivots.translate_table(table, tmp_path / "out.csv", **PLAIN)
    assert "outside the image folder" in summary.faults["../outside.jpg"]
    assert read(tmp_path / "out.csv")[-1]["translation"] == "B"


def test_a_private_table_has_private_outputs(write, tmp_path, shouted):
    table, outputs = write("c.csv", TABLE), [tmp_path / name for name in ("out.csv", "import.csv", "why.jsonl")]
    table.chmod(0o600)
    pivots.translate_table(table, outputs[0], in_place=outputs[1], explain=outputs[2], **PLAIN)
    assert [path.stat().st_mode & 0o777 for path in outputs] == [0o600] * 3


def test_of_two_runs_on_one_output_the_slower_is_refused(write, tmp_path, monkeypatch):
    files = write("c.csv", TABLE), tmp_path / "out.csv"

    def lower(sources):
        return [[Hypothesis(source.lower(), 0)] for source in sources]

    def upper(sources):
        monkeypatch.setattr(FirstPasses, "for_language", lambda *_: SimpleNamespace(decode=lower))
        pivots.translate_table(*files, **PLAIN, beam=3)
        return [[Hypothesis(source.upper(), 0)] for source in sources]

    monkeypatch.setattr(FirstPasses, "for_language", lambda *_: SimpleNamespace(decode=upper))
    with pytest.raises(InputError, match="was changed during the run"):
        pivots.translate_table(*files, **PLAIN)
    assert "dog runs" in read(files[1])[0]["translation"]
    pivots.translate_table(*files, **PLAIN)
    assert read(files[1])[0]["translation"] == "A DOG RUNS."


def test_numbers_and_codes_are_copied_whatever_the_model_has_learnt(write, tmp_path):
    pivots.train(
        write("de", "- 5 Hunde\n4711 - 0815\n"), write("en", "a 5 dogs\n4711 and 0815\n"), tmp_path / "m", "de", "en"
    )
    table = write("c.csv", "caption\n-5\n4711-0815\n")
    pivots.translate_table(table, tmp_path / "out.csv", model=tmp_path / "m", method="decoder")
    assert [row["translation"] for row in read(tmp_path / "out.csv")] == ["-5", "4711-0815"]


@pytest.mark.parametrize("name", ["c.json", "c.parquet"])
def test_what_cannot_be_written_back_is_refused_by_its_name(write, name):
    with pytest.raises(InputError, match="can be indexed, but not translated"):
        pivots.translate_table(write(name, "[]"), io.BytesIO(), **PLAIN)
