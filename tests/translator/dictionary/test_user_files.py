import pytest
from dictionaries import write_dictd
from openpyxl import Workbook

from pivots.indexer.runtime.errors import InputError
from pivots.translator.dictionary import Sense, open_dictionary

pytestmark = pytest.mark.usefixtures("cache")


def words(*files, word="Nut"):
    return [sense.word for sense in open_dictionary("en", "de", files).translations(word)]


@pytest.mark.parametrize(
    "content",
    [
        "en,de\nnut,Nuss\nnut,Mutter\n",
        "\ufeffWord list;;\r\n\r\nfr;DE-de;en_GB\r\nnoix;Nuss;nut\r\n;;\r\nécrou; Mutter ;nut\r\nvis;;nut\r\n",
        "Deutsch\tEnglish\tnote\ndie Nuss\tnut\tfood\nMutter (f.)\tthe nut\n",
        'source,target\nnut,"Nuss, Mutter"\n',
        "nut,Nuss\nnut,Mutter",
        "nut;Nuss, Mutter\n",
        "My words\nnut\tNuss; Mutter\n",
    ],
)
def test_tables_as_people_save_them(write, content):
    assert words(write("words.csv", content)) == ["Nuss", "Mutter"]


@pytest.mark.parametrize("top", [[], [[None, "EN", "German"]]])
def test_a_workbook(tmp_path, top):
    book = Workbook()
    for row in [*top, [None, "nut", "Nuss"], [], [None, 7, "sieben"]]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert words(tmp_path / "words.xlsx") == ["Nuss"]


def test_pairs_have_the_full_weight_and_an_edit_is_noticed(write, cache):
    before = open_dictionary("en", "de", [write("words.csv", "nut,Nuss\n")])
    after = open_dictionary("en", "de", [write("words.csv", "nut,Kern\n")])
    assert before.translations("nut") == [Sense("Nuss", 1.0, None)]
    assert after.translations("nuts") == [Sense("Kern", 0.8, None, inflected=True)]
    assert len(list(cache.iterdir())) == 1


def test_long_terms_are_reported(write, caplog):
    assert words(write("words.csv", "nut,Nuss\nnut,eine sehr harte Frucht\n")) == ["Nuss"]
    assert "line 2: terms of more than 3 words" in caplog.text


def test_dictd_files_join_tables_and_are_turned_round_by_their_names(write, tmp_path):
    forward = write_dictd(tmp_path / "tools.index", "nut\nMutter\n")
    backward = write_dictd(tmp_path / "freedict-deu-eng.index", "Spinner\nnut\n")
    assert set(words(forward, backward, write("words.tsv", "nut\tNuss\n"))) == {"Mutter", "Spinner", "Nuss"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("words.csv", "", "no columns for en and de"),
        ("words.csv", "nut\nbolt\n", "no columns for en and de"),
        ("words.csv", "en,fr\nnut,noix\n", "no columns for en and de"),
        ("words.csv", "it,fr\nnoce,noix\n", "no columns for en and de"),
        ("words.csv", "English,French\nnut,noix\n", "no columns for en and de"),
        ("words.csv", "nut,Nuss,noix\n", "no columns for en and de"),
        ("words.csv", "en,de\n", "no word with a translation"),
        ("words.csv", "en,de,de\nnut,Nuss,Mutter\n", "two columns are for de"),
        ("words.csv", "en,de\nnut,Nuss,Mutter\n", "line 2: 3 cells"),
        ("words.csv", "nut,Nüsse".encode("latin-1"), "not UTF-8"),
        ("words.xlsx", "nut,Nuss", "cannot be read"),
        ("words.index", "nut\tA\tB\n", "entries are missing"),
        ("words.dict.dz", "", "name the .index"),
        ("freedict-eng-fra.index", "", "not a dictionary between en and de"),
    ],
)
def test_a_bad_file_gets_one_line(write, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        words(write(name, content))
    assert name in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.index", "nut,Nuss\n", "line 1: no headword"),
        ("a.index", "nut\tA\tzz\n", "past the end"),
        ("a.dict.dz", "nut", "cannot be read"),
    ],
)
def test_damaged_dictd_files(write, tmp_path, name, content, message):
    index = write_dictd(tmp_path / "a.index", "nut\nNuss\n")
    write(name, content)
    with pytest.raises(InputError, match=message):
        words(index)


@pytest.mark.parametrize("name", ["absent.csv", "absent.index", ""])
def test_a_path_without_a_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        words(tmp_path / name)
