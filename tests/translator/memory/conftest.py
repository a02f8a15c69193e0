import csv

import pytest

import pivots


class Echo:
    """A model that only marks what it was given, and lists that."""

    def __init__(self):
        self.asked = []

    def decode(self, sources):
        self.asked += sources
        return [[(f"Mt {source}", 0.0)] for source in sources]


@pytest.fixture
def echo():
    return Echo()


@pytest.fixture
def table(tmp_path):
    def table(rows, name="pairs.csv", header=("en", "de", "image")):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header[: len(rows[0])], *rows])
        return tmp_path / name

    return table


@pytest.fixture
def remember(table, tmp_path):
    """Indexes pairs of English and German."""

    def remember(rows, index=tmp_path / "index", **options):
        columns = pivots.Columns("de", source="en")
        pivots.index(table(rows), index, columns=columns, source_language="en", language="de", **options)
        return index

    return remember
