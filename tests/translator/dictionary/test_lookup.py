from concurrent.futures import ThreadPoolExecutor

import pytest

from pivots.translator.dictionary import open_dictionary


def senses(word, source="en", target="fr"):
    return {sense.word: sense for sense in open_dictionary(source, target).translations(word)}


def test_both_directions_count_and_earlier_is_better(install):
    install("eng-fra", "spring <n>\nprintemps, ressort, source\n", "spring <v>\n1. bondir\n")
    install("fra-eng", "source <n>\nspring\n", "fontaine\nfountain, well, spring\n")
    found = senses("SPRING")
    assert [word for word in found if word != "bondir"] == ["source", "printemps", "ressort", "fontaine"]
    assert [found[word].noun for word in ("source", "bondir", "fontaine")] == [True, False, None]
    assert all(0 < sense.weight < 1 and not sense.inflected for sense in found.values())


def test_inflected_words_get_their_lemmas_translations_too(install):
    install("eng-fra", "irons\nfers\n", "iron\nfer\n", "fire engine\ncamion de pompiers\n")
    install("deu-fra", "Maus\nsouris\n")
    assert [(word, sense.inflected) for word, sense in senses("Irons").items()] == [("fers", False), ("fer", True)]
    assert senses("fire  engines")["camion de pompiers"].inflected
    assert list(senses("MÄUSE", "de")) == ["souris"]


def test_a_language_without_lemmas_is_looked_up_as_written(install):
    install("wol-fra", "ndox\neau\n")
    assert list(senses("ndox", "wo")) == ["eau"]


def test_bridges_weigh_less_and_more_with_their_number_and_agreement(install):
    install("eng-fra", "ram\nbouc\n")
    install("eng-deu", "ram <n>\nWidder\n")
    install("eng-pol", "ram <n>\nbaran\n")
    install(
        "deu-fra", "Widder <n>\nbélier\n", "Widder <n>\nmouton\n", "Widder <v>\nenfoncer\n", "Widder <pn>\nBélier\n"
    )
    install("fra-pol", "mouton <n>\nbaran\n")
    found = senses("ram")
    assert list(found) == ["bouc", "mouton", "bélier", "enfoncer"]
    assert len({sense.weight for sense in found.values()}) == 4


@pytest.mark.parametrize("word", ["", " ", "'; --", "\0", "\ud800", "c%", "a" * 10_000], ids=range(7))
def test_odd_words_have_no_translations(install, word):
    install("eng-fra", "cat\nchat\n")
    assert senses(word) == {}


@pytest.mark.parametrize("languages", [("en", "en"), ("en", "xx"), ("", "fr"), ("en", "not a code")])
def test_odd_languages_have_an_empty_dictionary(install, languages):
    install("eng-fra", "cat\nchat\n")
    assert not open_dictionary(*languages)


def test_threads_share_a_dictionary(install):
    install("eng-fra", "cat\nchat\n", "dog\nchien\n")
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(open_dictionary("en", "fr").translations, ["cats", "dog"] * 100)
        assert [sense.word for (sense,) in found] == ["chat", "chien"] * 100


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_conversion_is_made_again(install, cache, kept):
    install("eng-fra", "cat\nchat\n")
    open_dictionary("en", "fr")
    (file,) = cache.glob("*.sqlite")
    file.write_bytes(file.read_bytes()[:kept])
    assert list(senses("cat")) == ["chat"]


def test_an_installed_dictionary_needs_no_cache(install, cache):
    install("eng-fra", "cat\nchat\n")
    cache.parent.write_text("a file, so that nothing can be made below it")
    assert list(senses("cat")) == ["chat"]
