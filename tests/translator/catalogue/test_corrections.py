"""People's cells stay, and finished rows are not done again."""

import json

import pytest
from catalogues import PLAIN, column, edit, read, save
from hypothesis import given
from hypothesis import strategies as st

import pivots
from pivots import InputError, Translation
from pivots.translator.catalogue.pairing import Traits, pair_rows

TABLE = "sku,caption\nA,A dog runs.\nB,A mole.\nC,A mole.\nD,A red chair.\nE,The house is small.\n"


@pytest.fixture
def table(write):
    return write("c.csv", TABLE)


@pytest.fixture
def out(table, shouted, forget):
    """A first output, of which the cache knows nothing."""
    pivots.translate_table(table, table.with_name("out.csv"), **PLAIN)
    shouted.clear()
    forget()
    return table.with_name("out.csv")


def translations(path):
    return [(row["translation"], row["translation_origin"], row["translation_flag"]) for row in read(path)]


def pairs(path):
    return [(pair.source, pair.translation) for pair in pivots.reviewed_pairs(path)]


@pytest.mark.parametrize("options", [{}, {"overwrite": True}, {"redo": True}, {"beam": 3}])
def test_corrections_stay_and_what_is_empty_is_filled(table, out, shouted, options):
    changes = {2: {"translation": "- Ein Muttermal."}, 3: {"translation": " "}, 4: {"translation_origin": "OK"}}
    edit(out, changes)
    for _ in ("as edited", "as rewritten"):
        assert pivots.translate_table(table, out, **PLAIN | options).kept == 2
        assert [row[:2] for row in translations(out)] == [
            ("A DOG RUNS.", "model"),
            ("A MOLE.", "model"),
            ("- Ein Muttermal.", "corrected"),
            ("A RED CHAIR.", "model"),
            ("THE HOUSE IS SMALL.", "approved"),
        ]
        assert pairs(out) == [("A mole.", "- Ein Muttermal."), ("The house is small.", "THE HOUSE IS SMALL.")]
    assert len(set(shouted)) == (3 if options.keys() & {"redo", "beam"} else 1)
    assert sorted(path.name for path in out.parent.iterdir()) == ["c.csv", "out.csv"]


def test_a_persons_row_is_flagged_from_when_its_source_changes_until_it_is_looked_at(table, out, forget):
    edit(out, {0: {"translation": "Ein Hund rennt."}, 3: {"translation_origin": "approved"}})
    table.write_text(TABLE.replace("dog", "cat").replace("red", "blue").replace("small", "old"))
    for _ in ("changed", "still unseen"):
        pivots.translate_table(table, out, **PLAIN)
        rows = translations(out)
        assert rows[0] == ("Ein Hund rennt.", "corrected", "source changed")
        assert rows[3] == ("A RED CHAIR.", "once approved", "source changed")
        assert rows[4][:2] == ("THE HOUSE IS OLD.", "model")
        assert pairs(out) == []
        forget()
    edit(out, {0: {"translation": "Eine Katze rennt."}, 3: {"translation_origin": "approved"}})
    assert pairs(out) == [("A cat runs.", "Eine Katze rennt."), ("A blue chair.", "A RED CHAIR.")]
    pivots.translate_table(table, out, **PLAIN)
    assert [translations(out)[at][1:] for at in (0, 3)] == [("corrected", ""), ("approved", "")]


def test_corrections_and_notes_follow_their_rows_through_a_spreadsheet(table, out, shouted):
    edit(out, {2: {"translation": "Ein Muttermal."}, 3: {"note": "=ask Kim"}})
    rows = [dict(sorted(row.items(), key=lambda cell: cell[0] == "caption")) for row in reversed(read(out))]
    save(out, [row | {"translation_confidence": "0,5"} for row in rows], delimiter=";")
    table.write_text(TABLE.replace("A,A dog", "N,A new mole.\nO,A mole.\nA,A dog"))
    pivots.translate_table(table, out, **PLAIN)
    assert [row["sku"] for row in read(out) if row["translation"] == "Ein Muttermal."] == ["C"]
    assert {row["sku"]: row["note"] for row in read(out) if row["note"]} == {"D": "=ask Kim"}
    assert shouted == ["A new mole."]


@pytest.mark.parametrize("loss", ["row", "cell"])
def test_work_that_cannot_be_carried_over_is_set_aside(table, out, loss, caplog):
    edit(out, {3: {"translation": "Ein roter Stuhl."}})
    if loss == "row":
        pivots.translate_table(table, out, **PLAIN)
        table.write_text(TABLE.replace("D,A red chair.", "F,A lamp."))
    else:
        edit(out, {0: {"sku": "mine"}})
    before = out.read_bytes()
    pivots.translate_table(table, out, **PLAIN)
    assert out.with_name("out-before-1.csv").read_bytes() == before
    assert "is kept as" in caplog.text
    assert ("Ein roter Stuhl." in column(out, "translation")) == (loss == "cell")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("sku,caption\nA,One lamp.\nB,Two lamps.\nC,Three lamps.\n", {}, "translation of another table"),
        ("text\nOne lamp.\n", {}, "no translation of this table"),
        (TABLE, {"target_language": "fr"}, "holds 'caption' in de"),
    ],
)
def test_another_tables_output_is_refused(out, write, content, options, message):
    other, before = write("other.csv", content), out.read_bytes()
    with pytest.raises(InputError, match=message):
        pivots.translate_table(other, out, **PLAIN | options)
    assert out.read_bytes() == before
    pivots.translate_table(other, out, **PLAIN | options, overwrite=True)
    assert out.read_bytes() != before == out.with_name("out-before-1.csv").read_bytes()


def test_neither_the_table_nor_its_copy_nor_a_reviewed_output_is_replaced(table, out, write):
    with pytest.raises(InputError, match="already an input"):
        pivots.translate_table(table, table, **PLAIN, overwrite=True)
    with pytest.raises(InputError, match="holds no translations by pivots"):
        pivots.translate_table(table, write("copy.csv", TABLE), **PLAIN)
    for option in ("explain", "in_place"):
        with pytest.raises(InputError, match="not as pivots left it"):
            pivots.translate_table(table, out.with_name("new.csv"), **PLAIN, **{option: out})


def test_an_output_can_be_the_next_table(out, shouted):
    edit(out, {0: {"translation": "Ein Hund rennt."}, 1: {"caption": "A vole."}, 3: {"translation": "Ein Stuhl."}})
    edit(out, {3: {"caption": "A chair."}})
    pivots.translate_table(out, again := out.with_name("again.csv"), **PLAIN)
    assert list(read(again)[0]) == list(read(out)[0])
    assert column(again, "translation")[:4] == ["Ein Hund rennt.", "A VOLE.", "A MOLE.", "Ein Stuhl."]
    assert (translations(again)[3][2], shouted) == ("source changed", ["A vole."])
    edit(out, {0: {"translation": "Ein Hund läuft."}})
    pivots.translate_table(out, again, **PLAIN)
    assert translations(again)[0] == ("Ein Hund rennt.", "corrected", "corrected otherwise in the table")


def test_translations_that_came_with_the_table_stay_and_are_not_learnt(write, tmp_path, shouted):
    table, out = write("c.csv", "caption,translation\nA dog.,Ein Hund.\nA cat.,\n"), tmp_path / "out.csv"
    pivots.translate_table(table, out, **PLAIN)
    table.write_text(table.read_text().replace("Hund", "Dackel"))
    pivots.translate_table(table, out, **PLAIN)
    assert [row[:2] for row in translations(out)] == [("Ein Dackel.", "given"), ("A CAT.", "model")]
    assert pairs(out) == []
    pivots.translate_table(table, tmp_path / "new.csv", **PLAIN, overwrite=True)
    assert column(tmp_path / "new.csv", "translation") == ["A DOG.", "A CAT."]


def test_without_its_stamps_every_cell_stays_and_none_is_learnt(table, out):
    edit(out, {0: {"translation": "Ein Hund rennt."}})
    save(out, [{name: row[name] for name in ("sku", "caption", "translation")} for row in read(out)])
    with pytest.raises(InputError, match="no translations with their _check column"):
        pairs(out)
    pivots.translate_table(table, out, **PLAIN)
    assert (translations(out)[0][:2], pairs(out)) == (("Ein Hund rennt.", "given"), [])


def test_what_a_spreadsheet_does_by_itself_is_no_correction(write, tmp_path, shouted):
    table, out = write("c.csv", 'caption\n007\n"One line.\nAnother."\n@ the park\n'), tmp_path / "out.csv"
    pivots.translate_table(table, out, **PLAIN)
    _, lines, guarded = column(out, "translation")
    assert "\n" in lines
    assert guarded.startswith("'@")
    changes = [
        {"caption": "7", "translation": "7"},
        {"translation": lines.replace("\n", "\r\n")},
        {"translation": guarded[1:]},
    ]
    edit(out, dict(enumerate(changes)))
    assert pairs(out) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", "".join(json.dumps({"caption": f"A {w}.", "image": f"{w}.jpg"}) + "\n" for w in ("dog", "cat"))),
        ("c.tsv", "dog.jpg\tA dog.\ncat.jpg\tA cat.\n"),
    ],
)
def test_json_lines_and_tables_without_a_header_go_round_too(write, shouted, name, content):
    table = write(name, content)
    pivots.translate_table(table, out := table.with_stem("out"), **PLAIN)
    out.write_text(out.read_text().replace("A CAT.", "Eine Katze."))
    pivots.translate_table(table, out, **PLAIN)
    assert list(pivots.reviewed_pairs(out)) == [("A cat.", "Eine Katze.", "en", "de", "cat.jpg", "corrected")]


def test_a_new_name_or_an_edited_index_redoes_nothing_but_another_index_does(table, write, tmp_path, shouted):
    options = {"index": tmp_path / "index", "source_language": "en", "method": "txt"}
    pivots.index(write("de.txt", "Ein Hund.\n"), options["index"], language="de")
    pivots.translate_table(table, tmp_path / "one.csv", **options)
    pivots.add(write("more.txt", "Eine Katze.\n"), options["index"])
    assert pivots.translate_table(table, tmp_path / "two.csv", **options).reused == 5
    pivots.index(write("other.txt", "Ein Haus.\n"), options["index"], language="de", replace=True)
    assert pivots.translate_table(table, tmp_path / "two.csv", **options).reused == 1


def test_a_row_says_where_the_translator_found_it(table, tmp_path, shouted, monkeypatch):
    monkeypatch.setattr(Translation, "origin", "memory", raising=False)
    pivots.translate_table(table, tmp_path / "out.csv", **PLAIN)
    assert (set(column(tmp_path / "out.csv", "translation_origin")), pairs(tmp_path / "out.csv")) == ({"memory"}, [])


@given(st.permutations(range(1, 9)), st.sets(st.integers(1, 8)), st.sets(st.integers(1, 8)))
def test_rows_with_ids_are_found_whatever_is_moved_reworded_or_dropped(order, reworded, dropped):
    old = [Traits((1 + key % 2,), key, 0, key) for key in range(1, 9)]
    left = [key for key in order if key not in dropped]
    new = [Traits((100 + key if key in reworded else 1 + key % 2,), key, 0, key) for key in left]
    assert pair_rows(old, new) == {key - 1: at for at, key in enumerate(left)}


def test_rows_with_nothing_but_captions_are_found_by_their_place():
    def rows(*captions):
        return [Traits((caption,), 0, 0, 0) for caption in captions]

    assert pair_rows(rows(1, 2, 3, 4), rows(9, 1, 7, 3)) == {0: 1, 1: 2, 2: 3}
