"""Reading and editing catalogues as a reviewer would."""

import csv
import io

from pivots import Columns
from pivots.translator.catalogue.formats import open_sheet

PLAIN = {"target_language": "de", "method": "decoder", "source_language": "en"}


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def edit(path, changes):
    """`changes` has new cells by the position of their row."""
    save(path, [row | changes.get(at, {}) for at, row in enumerate(read(path))])


def column(path, name):
    return [row[name] for row in read(path)]


def with_cells(path, cells, names=("t", "c")):
    file, sheet = io.BytesIO(), open_sheet(path, Columns())
    rows = zip(sheet.rows(), cells, strict=True)
    sheet.write(file, names, ((number, dict(zip(names, new, strict=True))) for (number, _), new in rows))
    return file.getvalue()
