import io
import shutil
import subprocess
import zipfile

import pytest
from catalogues import PLAIN, with_cells
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

import pivots
from pivots import Columns
from pivots.indexer.captions import read_captions

ROWS = [["id", "image", "caption"], [1, "a.jpg", "A dog."], [2, None, "A cat."], [3, None, "A cow."]]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def book():
    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


@pytest.fixture
def translated(book, tmp_path, shouted):
    """Saves `book`, with changes to the XML of its parts, and translates it."""

    def translated(*changes, **options):
        book.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "c.xlsx", "w") as new:
            parts = {name: old.read(name).decode() for name in old.namelist()}
            for name, before, after in changes:
                assert before in parts.setdefault(name, "")
                parts[name] = parts[name].replace(before, after)
            for name, text in parts.items():
                new.writestr(name, text)
        pivots.translate_table(tmp_path / "c.xlsx", tmp_path / "out.xlsx", **PLAIN, **options)
        return load_workbook(tmp_path / "out.xlsx")

    return translated


def cells(sheet, column):
    return [cell.value for cell in sheet[column]]


def test_a_workbook_keeps_its_formulas_styles_charts_and_other_sheets(tmp_path):
    book = Workbook()
    sheet = book.active
    for row in [["Spring"], ["caption", "t", "price"], ["a <b>", "old", 1.5, "=C3*2"], [], ["c", None, 2]]:
        sheet.append(row)
    sheet["A3"].font = sheet["B3"].font = sheet["H3"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 3, 3, 5))
    sheet.add_chart(chart)
    book.create_sheet("Notes").append(["kept"])
    book.save(tmp_path / "c.xlsx")

    written = io.BytesIO(with_cells(tmp_path / "c.xlsx", [("=HYPERLINK(1) & <x>\x00", 0.5), ("", "")]))
    result = load_workbook(written).active
    assert [list(row[:5]) for row in result.values][1:] == [
        ["caption", "t", "price", None, "c"],
        ["a <b>", "=HYPERLINK(1) & <x>", 1.5, "=C3*2", 0.5],
        [None] * 5,
        ["c", None, 2, None, None],
    ]
    assert (result["B3"].data_type, result["D3"].data_type) == ("s", "f")
    assert all(result[cell].font.bold for cell in ("A3", "B3", "H3"))
    with zipfile.ZipFile(tmp_path / "c.xlsx") as old, zipfile.ZipFile(written) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [SHEET]


def test_a_filter_takes_in_the_added_columns(book, translated, tmp_path):
    book.active.auto_filter.ref = "A1:C4"
    assert translated().active.auto_filter.ref == "A1:H4"
    assert b"$A$1:$H$4" in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/workbook.xml")


def test_a_table_takes_in_the_added_columns_and_those_between(book, translated):
    book.active.add_table(Table(displayName="Goods", ref="A1:C4"))
    book.active["E1"] = "note"
    sheet = translated().active
    table = sheet.tables["Goods"]
    assert (table.ref, table.autoFilter.ref) == ("A1:J4", "A1:J4")
    assert table.column_names == [cell.value for cell in sheet[1]]
    assert len({column.id for column in table.tableColumns}) == 10


def test_the_first_visible_sheet_with_captions_is_read_and_the_others_are_named(book, translated, tmp_path, caplog):
    book.active.sheet_state = "hidden"
    for name, rows in {"Cover": [["Spring"]], "Goods": ROWS[:2], "More": [["text"], ["A hen."]], "Empty": []}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.active = 2
    result = translated()
    assert (result["Sheet"].max_column, result["Goods"]["D2"].value) == (3, "A DOG.")
    assert "Cover, More is left out" in caplog.text
    assert read_captions([tmp_path / "c.xlsx"], [], Columns(sheet="more")).captions[0].text == "A hen."
    pivots.translate_table(tmp_path / "out.xlsx", tmp_path / "both.xlsx", **PLAIN, columns=Columns(sheet="More"))
    both = load_workbook(tmp_path / "both.xlsx")
    both["More"]["B2"], both["Goods"]["G2"] = "Ein Huhn.", "approved"
    both.save(tmp_path / "both.xlsx")
    assert [pair.translation for pair in pivots.reviewed_pairs(tmp_path / "both.xlsx")] == ["A DOG.", "Ein Huhn."]


def test_merged_cells(book, translated, tmp_path):
    book.active.merge_cells("B2:B4")
    book.active.merge_cells("C3:F3")
    assert cells(translated().active, "G") == ["translation", "A DOG.", "A CAT.", "A COW."]
    assert [caption.image for caption in read_captions([tmp_path / "c.xlsx"], [], Columns()).captions] == ["a.jpg"] * 3


def test_added_columns_are_not_hidden(book, translated):
    book.active.column_dimensions.group("D", "XFD", hidden=True)
    formats = translated().active.column_dimensions.values()
    assert [(each.min, each.max, each.hidden) for each in formats] == [(4, 8, False), (9, 16384, True)]


def test_formulas_without_a_result_are_flagged(book, translated, tmp_path, caplog):
    book.active["C3"], book.active["C4"] = "=B9", "#N/A"
    book.active.append([4, None, '=""'])
    sheet = translated((SHEET, '<c r="C5">', '<c r="C5" t="str">')).active
    assert cells(sheet, "D")[2:] == [None] * 3
    flags = ["the source is a formula that was never calculated", "the source is the error #N/A", None]
    assert cells(sheet, "F")[2:] == flags
    assert len(read_captions([tmp_path / "c.xlsx"], [], Columns()).captions) == 1
    assert "row 3 (a formula that was never calculated), 4 (the error #N/A)" in caplog.text


def test_an_escaped_line_break_is_one(book, translated, tmp_path, shouted):
    book.active["C2"] = "A dog._x000D_\nA hen."
    assert translated().active["D2"].value.split() == ["A", "DOG.", "A", "HEN."]
    assert read_captions([tmp_path / "c.xlsx"], [], Columns()).captions[0].text == "A dog.\r\nA hen."


def test_replacing_formulas_leaves_no_trace_of_them(book, translated, tmp_path):
    book.active["C2"], book.active["C3"] = "=X", "=Y"
    translated(
        (SHEET, '<c r="C2"><f>X</f>', '<c r="C2" t="str"><f t="shared" ref="C2:C3" si="0">Z2</f><v>A dog.</v>'),
        (SHEET, "<f>Y</f>", '<f t="shared" si="0"/>'),
        ("xl/calcChain.xml", "", '<calcChain><c r="C2" i="1"/></calcChain>'),
        ("[Content_Types].xml", "</Types>", '<Override PartName="/xl/calcChain.xml" ContentType="x"/></Types>'),
        ("xl/_rels/workbook.xml.rels", "</Rel", '<Relationship Id="c" Type="x" Target="calcChain.xml"/></Rel'),
        in_place=tmp_path / "import.xlsx",
    )
    assert cells(load_workbook(tmp_path / "import.xlsx").active, "C") == ["caption", "A DOG.", None, "A COW."]
    for name, has_chain in {"out.xlsx": True, "import.xlsx": False}.items():
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert any(b"calcChain" in archive.read(part) for part in archive.namelist()) == has_chain


def test_a_review_in_libreoffice_goes_round(book, translated, tmp_path, shouted, forget):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    book.active.auto_filter.ref = "A1:C4"
    book.active.column_dimensions.group("D", "XFD", hidden=True)
    reviewed = translated()
    reviewed.active["D3"] = "Eine Katze."
    reviewed.save(tmp_path / "out.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", "out.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True)
    saved = tmp_path / "saved/out.xlsx"
    sheet = load_workbook(saved).active
    assert (sheet.auto_filter.ref, sheet.column_dimensions["D"].hidden) == ("A1:H4", False)
    forget()
    assert pivots.translate_table(tmp_path / "c.xlsx", saved, **PLAIN).reused == 2
    assert cells(load_workbook(saved).active, "G")[1:] == ["model", "corrected", "model"]
    assert saved.with_name("out-before-1.xlsx").exists()
