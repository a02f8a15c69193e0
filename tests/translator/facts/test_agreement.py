"""With FreeDict's real genders."""

from functools import cache

import pytest

from pivots.translator.dictionary import Dictionary, open_dictionary
from pivots.translator.facts.agreement import disagreements, in_agreement

into = cache(lambda language: open_dictionary("en", language))


@pytest.mark.parametrize(
    ("language", "text", "count"),
    [
        ("de", "Eine blaue Vase steht auf dem runden Tisch.", 0),
        ("de", "Ein Vase steht auf der runden Tisch.", 2),
        ("de", "Ein blauer Regal.", 1),
        ("de", "Blauer Regal mit Tür", 1),
        ("de", "Kleine rote Tassen", 0),
        ("de", "Kinder Fahrrad", 0),
        ("de", "Ein Löwen.", 1),
        ("de", "Das Bild von einem Löwen.", 0),
        ("de", "Zwei Lampe.", 1),
        ("de", "Die Mädchen mit den Tellern.", 0),
        ("de", "Ein Sammlerkanne.", 1),
        ("de", "Eine Gruppe Kinder.", 0),
        ("de", "Eine Frau, die Tee trinkt.", 0),
        ("de", "Ein rosa Kissen im Xqzwk.", 0),
        ("fr", "Une table et un grand miroir.", 0),
        ("fr", "Un table sous la miroir.", 2),
    ],
)
def test_disagreements(language, text, count):
    assert disagreements(text, into(language)) == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("auf einem alten Treppe", ["auf eine alte Treppe", "auf einer alten Treppe"]),
        ("Hoher blauer Regal", ["Hohes blaues Regal"]),
        ("Im warmen Küche", ["In der warmen Küche"]),
        ("auf einer alten Treppe", ["auf einer alten Treppe"]),
    ],
)
def test_a_phrase_is_offered_in_each_case(text, expected):
    assert in_agreement(text, len(text) - 1, into("de")) == expected


def test_a_language_without_rules_always_agrees():
    assert disagreements("En hus.", Dictionary("en", "sv")) == 0
    assert in_agreement("En hus.", 3, Dictionary("en", "sv")) == ["En hus."]
