"""Several columns and languages, shops' exports, and copies to import."""

import json

import pytest
from catalogues import PLAIN, column, edit, read
from samples import noise_picture, save_vectors
from tiny_encoder import tiny_encoder

import pivots
from pivots import Columns, InputError
from pivots.indexer.pictures import encoder
from pivots.indexer.pictures.encoder import ImageEncoder
from pivots.translator.catalogue.formats import Catalogue, open_sheet
from pivots.translator.first_pass import passes

SHOPIFY = """\
Handle,Title,Body (HTML),Option1 Value,Image Src,Image Alt Text,SEO Title,Variant Image
jug,A jug,<p>The jug is blue.</p>,Small,https://shop.test/files/jug.jpg?v=1,,,
jug,,,Large,https://shop.test/files/jug-side.jpg?v=2,The jug from the side,,
jug,,,Huge,,- the largest jug,,
"""
WOOCOMMERCE = """\
ID,SKU,Name,Short description,Description,Images,Parent
8,,A small jug,,,,id:7
7,J,A jug,It is blue.,,"https://shop.test/jug.jpg, https://shop.test/jug-side.jpg",
9,,A large jug,,,,J
"""
MAGENTO = """\
sku,store_view_code,name,url_key,description,base_image
J,,A jug,jug,It is blue.,/j/u/jug.jpg
J,uk,A pitcher,,,
"""
NEW_SHOPIFY = "Title,URL handle,Description,Product image URL\nA jug,jug,It is blue.,//shop.test/jug.jpg\nLarge,jug,,\n"


@pytest.mark.parametrize(
    ("export", "columns", "pictures"),
    [
        (SHOPIFY, ["Title", "Body (HTML)", "Image Alt Text"], ["jug.jpg?v=1", "jug-side.jpg?v=2", "jug.jpg?v=1"]),
        (NEW_SHOPIFY, ["Title", "Description"], ["jug.jpg"] * 2),
        (WOOCOMMERCE, ["Name", "Short description"], ["jug.jpg"] * 3),
        (MAGENTO, ["name", "description"], ["jug.jpg"] * 2),
    ],
)
def test_an_export_needs_no_names_of_columns(write, tmp_path, shouted, caplog, export, columns, pictures):
    table, out = write("shop.csv", export), tmp_path / "out.csv"
    lines = Catalogue.of(open_sheet(table, Columns()), Columns()).lines()
    assert [line.image.rpartition("/")[2] for line in lines] == pictures
    summary = pivots.translate_table(table, out, **PLAIN)
    assert [name.removesuffix("_de") for name in read(out)[0] if name.endswith("_de")] == columns
    assert (summary.faults, "only the text is used" in caplog.text) == ({}, True)


def test_a_copy_in_place_has_the_exports_columns_and_the_corrections(write, tmp_path, shouted):
    table, out, copy = write("shop.csv", SHOPIFY), tmp_path / "out.csv", tmp_path / "import.csv"
    pivots.translate_table(table, out, **PLAIN, in_place=copy)
    edit(out, {2: {"Image Alt Text_de": "- der größte Krug"}, 0: {"Title_de": "=Krug"}})
    pivots.translate_table(table, out, **PLAIN, in_place=copy)
    expected = read(table)
    expected[0] |= {"Title": "'=Krug", "Body (HTML)": "<p>THE JUG IS BLUE.</p>"}
    expected[1]["Image Alt Text"], expected[2]["Image Alt Text"] = "THE JUG FROM THE SIDE", "- der größte Krug"
    assert read(copy) == expected
    assert {pair.image for pair in pivots.reviewed_pairs(out)} == {"https://shop.test/files/jug.jpg?v=1"}
    edit(copy, {0: {"Title": "Ein Krug"}})
    with pytest.raises(InputError, match="not as pivots left it"):
        pivots.translate_table(table, out, **PLAIN, in_place=copy)


def test_an_export_may_gain_a_column_of_text(write, tmp_path, shouted):
    table, out = write("shop.csv", "Handle,Title,Image Src\njug,A jug,\n"), tmp_path / "out.csv"
    pivots.translate_table(table, out, **PLAIN)
    edit(out, {0: {"translation": "Ein Krug"}})
    edit(table, {0: {"SEO Title": "Buy a jug"}})
    pivots.translate_table(table, out, **PLAIN)
    assert [read(out)[0][name] for name in ("Title_de", "SEO Title_de")] == ["Ein Krug", "BUY A JUG"]


def test_a_language_can_be_added_or_left_out_later(write, tmp_path, shouted):
    table, out = write("c.csv", "caption\nA jug.\nA cup.\n"), tmp_path / "out.csv"
    pivots.translate_table(table, out, **PLAIN)
    edit(out, {0: {"translation": "Ein Krug."}})
    pivots.translate_table(table, out, **PLAIN | {"target_language": ["de", "pt-BR"]})
    edit(out, {1: {"caption_pt-BR": "Uma xícara."}})
    pivots.translate_table(table, out, **PLAIN)
    found = [(pair.language, pair.translation) for pair in pivots.reviewed_pairs(out)]
    assert found == [("de", "Ein Krug."), ("pt-BR", "Uma xícara.")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_language": ["de", "de"]}, "is the second for de"),
        ({"target_language": ["de", "fr"], "explain": "why.jsonl"}, r"put \{language\} into its name"),
        ({"translation_column": "German"}, "has several columns of captions"),
        ({"columns": Columns(["Title", "Subtitle"])}, "no column 'Subtitle'"),
        ({"columns": Columns("Title"), "translation_column": "image src"}, "would name a column of the source"),
    ],
)
def test_requests_that_make_no_sense(write, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        pivots.translate_table(write("shop.csv", SHOPIFY), tmp_path / "out.csv", **PLAIN | options)


def test_one_run_loads_each_model_and_encodes_each_picture_once(write, tmp_path, monkeypatch):
    vit = tiny_encoder(tmp_path / "vit")
    for seed, name in enumerate(["jug.jpg", "jug-side.jpg", "old.jpg"]):
        noise_picture(tmp_path / "photos" / name, seed)
    for language, caption in {"de": "Der Krug ist blau.", "fr": "La cruche est bleue."}.items():
        captions = write(f"{language}.csv", f"old.jpg,{caption}\n")
        pivots.index(captions, tmp_path / language, language=language, images=tmp_path / "photos", encoder=vit)
    calls = []

    def counting(owner, name, size=lambda *_: 1):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.extend([name] * size(*given)) or original(*given))

    counting(passes, "ConvertedModel")
    counting(encoder, "_load")
    counting(ImageEncoder, "encode", lambda _, images: len(images))
    options = {"model": "google-t5/t5-small", "source_language": "en", "method": "cnn", "beam": 2}
    options |= {"index": [tmp_path / "de", tmp_path / "fr"], "images": tmp_path / "photos"}
    files = {"in_place": tmp_path / "shop.{language}.csv", "explain": tmp_path / "{language}.jsonl"}
    summary = pivots.translate_table(write("shop.csv", SHOPIFY), tmp_path / "out.csv", **options, **files)
    assert (sorted(calls), summary.faults) == (["ConvertedModel", "_load", "encode", "encode"], {})
    for language, word in {"de": "blau", "fr": "bleu"}.items():
        assert word in column(tmp_path / "out.csv", f"Body (HTML)_{language}")[0]
        assert word in column(tmp_path / f"shop.{language}.csv", "Body (HTML)")[0]
        explained = list(map(json.loads, (tmp_path / f"{language}.jsonl").read_text().splitlines()))
        assert [record["id"] for record in explained] == [0, 1, 5, 8]


def test_addresses_find_stored_vectors_and_an_ambiguous_one_flags_its_row(park, write, tmp_path, shouted):
    vectors = save_vectors(tmp_path / "v.npz", {"a.jpg": [1, 0, 0], "x/b.jpg": [0, 1, 0], "y/b.jpg": [0, 0, 1]})
    table = write("c.csv", "caption,image\nEins.,https://shop.test/a.jpg\nZwei.,https://shop.test/b.jpg\n")
    options = {"index": park.indexed()["index"], "source_language": "de", "method": "cnn", "vectors": vectors}
    summary = pivots.translate_table(table, tmp_path / "out.csv", **options)
    assert list(summary.faults) == ["https://shop.test/b.jpg"]
    assert "could be any of x/b.jpg, y/b.jpg" in column(tmp_path / "out.csv", "translation_flag")[1]


def test_the_command_takes_several_columns_and_languages(write, run, tmp_path):
    options = ["--table", write("c.csv", "A,B\n1,2\n"), "--caption-column", "A", "--caption-column", "B"]
    options += ["--method", "decoder", "--source-language", "en", "--model", "google-t5/t5-small"]
    languages = ["--target-language", "de", "--target-language", "fr"]
    run("translate", *options, *languages, "-o", "out.csv", "--in-place", "{language}.csv")
    assert [read(tmp_path / "out.csv")[0][name] for name in ("A_de", "A_fr", "B_de", "B_fr")] == list("1122")
    assert (tmp_path / "fr.csv").read_text() == "A,B\n1,2\n"
    assert "several languages go with --table" in run("translate", "A dog.", *languages, status=2).stderr
