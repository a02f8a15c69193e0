import gzip

import pytest

import pivots
from pivots.indexer.stores import locate

TMX = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="en-US">
    <seg>A <bpt i="1">&lt;b&gt;</bpt>warm<ept i="1">&lt;/b&gt;</ept> hat for <ph>{{0}}</ph></seg></tuv>
    <tuv xml:lang="de-DE"><seg>Eine <hi>warme</hi> Mütze für <ph>{{0}}</ph></seg></tuv>{french}</tu>
<tu><tuv xml:lang="en-US"><seg>Not translated yet</seg></tuv></tu>
</body></tmx>"""
FRENCH = '<tuv lang="FR"><seg>Un bonnet chaud</seg></tuv>'
ENGLISH, GERMAN = "A warm hat for {0}", "Eine warme Mütze für {0}"


def pairs_in(index):
    return sorted((c.source, c.text, c.source_language) for c in locate(index, None).open().translations())


@pytest.mark.parametrize(("name", "encoding"), [("a.tmx", "UTF-8"), ("a.tmx", "UTF-16"), ("a.tmx.gz", "UTF-8")])
def test_two_languages_need_no_naming(write, tmp_path, name, encoding):
    content = TMX.format(encoding=encoding, french="").encode(encoding)
    pivots.index(write(name, gzip.compress(content) if name.endswith("gz") else content), tmp_path / "index")
    assert pairs_in(tmp_path / "index") == [(ENGLISH, GERMAN, "en-US")]


def test_the_index_and_the_options_choose_among_more(write, target):
    file = write("a.tmx", TMX.format(encoding="UTF-8", french=FRENCH))
    with pytest.raises(pivots.InputError, match=r"\(FR, de-DE, en-US\).*--language"):
        pivots.index(file, target)
    pivots.index(file, target, language="de")
    pivots.add(file, target, source_language="fr")
    assert pairs_in(target) == [(ENGLISH, GERMAN, "en-US"), ("Un bonnet chaud", GERMAN, "fr")]


def test_a_broken_file_is_refused_with_its_line(write, tmp_path):
    with pytest.raises(pivots.InputError, match=r"a.tmx: .*line 2"):
        pivots.index(write("a.tmx", "<tmx>\n<body></tmx>"), tmp_path / "index")
