import gzip
import json
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from pivots import Columns, InputError
from pivots.indexer.captions import read_captions

EXPECTED = [("a.jpg", 'A "big" dog, running.'), ("sub/é.jpg", "Größe; 2"), ("", "No picture")]
CSV = 'image,caption,categories\na.jpg,"A ""big"" dog, running.",dog;Grass\nsub/é.jpg,Größe; 2,\n,No picture,\n'
TSV = 'image\tcaption\tcategories\na.jpg\tA "big" dog, running.\tgrass, dog\nsub/é.jpg\tGröße; 2\n\tNo picture\n'
SEMICOLONS = (
    'Caption;File Name;Category\n"A ""big"" dog, running.";a.jpg;dog|grass\n"Größe; 2";sub\\é.jpg;\nNo picture;;\n'
)
JSONL = "\n".join(
    json.dumps({"Image": image or None, "caption": text, "categories": ["dog", "grass"] * (image == "a.jpg")})
    for image, text in EXPECTED
)


def read(path, instances=(), **columns):
    found = read_captions([path], instances, Columns(**columns))
    captions = [(caption.image, caption.text) for caption in found.captions]
    return SimpleNamespace(captions=captions, images=found.images, categories=found.categories)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", CSV),
        ("c.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("c.csv", CSV.replace("\n", "\r")),
        ("c.csv", "Catalogue 2024,,\n\n" + CSV.replace("\n,", "\n,,\n\n,")),
        ("c.csv", "Captions\n" + CSV),
        ("c.csv", CSV + CSV.splitlines()[0]),
        ("c.csv", CSV.replace("sub/é", "./sub/e\u0301")),
        ("c.csv", CSV.replace("ö", "o\u0308")),
        ("c.csv", "sep=;\n" + SEMICOLONS),
        ("c.csv", TSV),
        ("c.tsv", TSV),
        ("c.txt", TSV),
        ("c.tsv", CSV.replace(",", "\t").replace("dog\t r", "dog, r")),
        ("c.csv.gz", gzip.compress(CSV.encode())),
        ("c.jsonl", JSONL + "\n\n"),
    ],
)
def test_every_way_of_saving_gives_the_same_collection(write, name, content):
    collection = read(write(name, content))
    assert collection.captions == EXPECTED
    assert collection.categories == {"a.jpg": {"dog", "grass"}}


def test_workbook(tmp_path):
    workbook = Workbook()
    for row in [["Spring"], [], ["Foto", "Titel"], *EXPECTED, ["b.jpg", 1914]]:
        workbook.active.append(list(row))
    workbook.save(tmp_path / "c.xlsx")
    assert read(tmp_path / "c.xlsx", caption="titel", image="FOTO").captions == [*EXPECTED, ("b.jpg", "1914")]


def test_a_column_of_pictures_can_be_left_unused(write):
    assert read(write("c.csv", "photo,caption,\nhttp://x/1,A dog,\n"), image="").captions == [("", "A dog")]


def test_an_open_quote_in_tsv_swallows_no_rows(write):
    rows = [("a.jpg", '"Stop'), ("b.jpg", "A sign"), ("c.jpg", 'A screen of 15"')]
    assert read(write("c.tsv", "".join(f"{image}\t{text}\n" for image, text in rows))).captions == rows


def test_plain_text_is_a_caption_per_line(write):
    captions = read(write("c.txt", "A dog, a cat\u2028and\u0085more\n\ntext\n")).captions
    assert captions == [("", "A dog, a cat\u2028and\u0085more"), ("", "text")]


def test_repeats_count_within_a_file_but_not_across_files(write):
    path = write("c.txt", "A dog\nA dog\n")
    assert len(read_captions([path, path], [], Columns()).captions) == 2


def test_untidy_coco(write, capsys):
    images = [
        {"id": "7", "file_name": "a.jpg"},
        {"id": 8, "file_name": "bare.jpg"},
        {"id": "x", "file_name": "c.jpg"},
    ]
    captions = [{"image_id": 7, "caption": "Two\nlines \n"}, {"id": 1, "image_id": "x", "caption": "C"}]
    labels = [{"id": 1, "image_id": 7, "category_id": "18"}, {"id": 1, "image_id": 7, "category_id": 18}]
    instances = {"images": images, "annotations": labels, "categories": [{"id": 18, "name": "dog"}]}
    collection = read(
        write("captions.json", "\ufeff" + json.dumps({"images": images, "annotations": captions})),
        [write("instances.json", json.dumps(instances))],
    )
    assert collection.captions == [("a.jpg", "Two\nlines"), ("c.jpg", "C")]
    assert (collection.images, collection.categories) == (["a.jpg", "c.jpg"], {"a.jpg": {"dog"}})
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "image,caption\na.jpg,one, two\n", "line 2: 3 cells under 2 columns"),
        ("c.csv", 'image,caption\na.jpg,"open\nb.jpg,x\n', "line 2: .* check the quotes"),
        ("c.csv", "image,title\na.jpg,x\n", "no column 'caption' among 'image', 'title'.*--caption-column"),
        ("c.csv", "image,caption,Caption\na.jpg,x,y\n", "two columns"),
        ("c.csv", CSV.encode("cp1252"), "line 3: .*0xe9.*Windows-1252; save it as UTF-8"),
        ("c.json", '[\n"Größe"]'.encode("cp1252"), "line 2: .*Windows-1252"),
        ("c.csv", b"BMW \xe9", "line 1: .*Windows-1252"),
        ("c.pdf", b"%PDF-1.7\n\0\xff", "a PDF file"),
        ("c.csv", b"a.jpg".ljust(257, b"\0") + b"ustar\0" + bytes(300), "a TAR file.*unpack it"),
        ("c.xml", "<captions>\n<caption>A dog.</caption></captions>", "is .*/xml"),
        ("c.csv", "caption,\nA dog, wet,\n", "line 2: 3 cells under 2 columns"),
        ("c.parquet", "PAR1", "cannot be read as Parquet"),
        ("c.csv", "id,type,title\n1,photo,A dog\n2,text,A cat\n", "no column 'caption' among 'id'"),
        ("c.csv", "Captions\nsku,title\n1,A dog\n", "no column 'caption'"),
        ("c.csv", CSV.encode("utf-16"), "line 1: UTF-16.*save it as UTF-8"),
        ("c.csv", "", "empty"),
        ("c.csv", "image,caption\n", "holds no captions"),
        ("c.csv.gz", gzip.compress(CSV.encode())[:-12], "cannot be read"),
        ("c.txt", "x" * 30_000, "line 1: a caption of more than"),
        ("c.jsonl", '{"caption": "x"}\n{"caption": ', "line 2: not valid JSON"),
        ("c.json", "{}", "not a COCO file"),
        ("c.json", "[7]", "item 1: .*write an object"),
        ("c.json", '[{"caption": ', "line 1: not valid JSON"),
        ("c.json", '{"images": [], "annotations": [{"image_id": 1, "caption": "x"}]}', "names image 1"),
        ("c.json", '{"images": [{"id": 1}], "annotations": []}', r"missing required field `file_name`.*images\[0\]"),
        ("c.xlsx", "not a workbook", "cannot be read"),
    ],
)
def test_faults_name_their_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


TWO = [("a.jpg", "A dog, wet."), ("a.jpg", "A dog."), ("b.jpg", "text")]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("Flickr.token.txt", "a.jpg#0\tA dog, wet.\na.jpg#1\tA dog.\nb.jpg#0\ttext\n", {}),
        ("c.csv", "".join(f"{image};{text};\n" for image, text in TWO), {}),
        ("results.token", "a.jpg#0\tA dog, wet.\na.jpg#1\tA dog.\nb.jpg#0\ttext\n", {}),
        ("c.tsv", "".join(f"{text}\t{image}\n" for image, text in TWO), {}),
        ("c.csv", "image_name| number| comment\n" + "".join(f"{image}| 0| {text}\n" for image, text in TWO), {}),
        ("c.csv", 'id,type,caption,img\n1,x,"A dog, wet.",a.jpg\n2,x,A dog.,a.jpg\n3,photo,text,b.jpg\n', {}),
        ("c.csv", 'img,A,B\n"a.jpg, b.jpg","A dog, wet.",A dog.\nb.jpg|a.jpg,,text\n', {"caption": ["A", "B"]}),
        ("c.json", json.dumps([{"image": [image], "caption": text} for image, text in TWO]), {}),
        (
            "c.json",
            json.dumps({"images": [{"filename": i, "sentences": [{"raw": t, "tokens": []}]} for i, t in TWO]}),
            {},
        ),
        (
            "c.jsonl",
            "\n".join(json.dumps({"k": i, "en": {"caption": [t]}}) for i, t in TWO),
            {"caption": "en", "image": "k"},
        ),
    ],
)
def test_captions_as_they_are_distributed(write, name, content, columns):
    assert read(write(name, content), **columns).captions == TWO


def test_parquet_with_names_or_with_pictures(tmp_path):
    from pyarrow import Table, parquet

    for picture in (lambda name: name, lambda name: {"bytes": b"pixels", "path": name}):
        records = [{"image": picture(image), "text": text, "score": 1} for image, text in TWO]
        parquet.write_table(Table.from_pylist(records), tmp_path / "c.parquet")
        assert read(tmp_path / "c.parquet").captions == TWO


def test_the_first_header_counts_though_a_row_looks_more_like_one(write):
    path = write("c.csv", "id,type,caption,source\n1,text,A dog.,scan\n2,text,A cat.,photo\n")
    assert [text for _, text in read(path).captions] == ["A dog.", "A cat."]


def test_one_column_needs_no_quotes_and_another_may_be_long(write):
    texts = ["A dog, wet", "A cat, dry", "1,5 kg"]
    assert [text for _, text in read(write("c.csv", "\n".join(["caption", *texts]))).captions] == texts
    assert read(write("c.csv", f"caption,notes\nA dog,{'x' * 140_000}\n")).captions == [("", "A dog")]


def test_a_short_row_is_reported_once(write, caplog):
    path = write("c.csv", "sku,description,base_image\n1,A dog,/a.jpg\n2 A cat\n1,A pup,\n")
    assert read(path).captions == [("/a.jpg", "A dog"), ("/a.jpg", "A pup")]
    assert caplog.text.count("line 3: fewer cells") == 1


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("Smith, Jo.jpg", "Smith, Jo.jpg"),
        ("a.JPG;b.jpg", "a.JPG"),
        ("['a b.jpg', 'c.jpg']", "a b.jpg"),
        ("https://x.test/w_9,h_9/a?v=1, https://x.test/b", "https://x.test/w_9,h_9/a?v=1"),
        ("No #1", "No #1"),
    ],
)
def test_the_first_picture_of_a_list(write, cell, name):
    assert read(write("c.tsv", f"image\tcaption\n{cell}\tA dog\n")).images == [name]
