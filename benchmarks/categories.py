"""The detector's categories against COCO's human labels; and `hca` on Flickr8k with them, tuned on dev."""

import harness
from PIL import Image

import pivots
from pivots.indexer.captions import read_categories
from pivots.indexer.pictures.detector import ObjectDetector
from pivots.indexer.pictures.folders import PictureFiles
from pivots.indexer.pictures.picture import label_pictures, named_picture


def agreement(folder, human):
    """Over the pairs of a picture and a category; and the share of pictures whose whole sets are equal."""
    names = sorted(path.name for path in folder.iterdir())
    pictures = label_pictures(
        [named_picture(name, PictureFiles([folder]), None, {}) for name in names], ObjectDetector()
    )
    pairs = [(picture.categories, human.get(picture.name, frozenset())) for picture in pictures]
    both, found, true = (sum(counts) for counts in zip(*((len(a & b), len(a), len(b)) for a, b in pairs), strict=True))
    shares = both / found, both / true, 2 * both / (found + true), sum(a == b for a, b in pairs) / len(pairs)
    return len(pairs), *(f"{share:.2f}" for share in shares)


def squashed(folder, target):
    """Copies like those of Flickr8k here."""
    target.mkdir()
    for path in folder.iterdir():
        with Image.open(path) as image:
            image.convert("RGB").resize((224, 224)).save(target / path.name, quality=90)
    return target


def coco_rows(data, work):
    for part in ("val2017", "train2017"):
        folder, human = data / "coco" / part, read_categories([data / f"coco/annotations/instances_{part}.json"])
        yield part, "as published", *agreement(folder, human)
        yield part, "224x224", *agreement(squashed(folder, work / part), human)


def flickr_rows(data, work):
    folder = data / "flickr8k"
    pictures = {"images": folder / "images", "vectors": folder / "siglip.npz", "detect": True}
    pivots.index(folder / "captions_en.json", work / "index", **pictures)
    dev, test = ({"index": work / "index", **harness.flickr(data, part), **pictures} for part in ("dev", "test"))
    pivots.translate(**test, method="decoder", output=work / "decoder")
    for name, method in (("`txt`", "txt"), ("`hca`, model-labelled", "hca")):
        weights = pivots.tune(**dev, method=method, ref=folder / "dev.en", lowercase=True)
        yield "embedded", name, *harness.paper_row(weights, test, work / "decoder", work / method, folder / "test.en")


def main():
    data = harness.options(__doc__).parse_args().data
    with harness.scratch() as work:
        header = "COCO", "Size", "Pictures", "Precision", "Recall", "F1", "Same set"
        harness.print_table(header, coco_rows(data, work))
        harness.print_table(harness.PAPER_HEADER, flickr_rows(data, work))
        _, hca = pivots.evaluate(
            work / "txt", work / "hca", ref=data / "flickr8k/test.en", lowercase=True, metrics=["bleu"]
        )
        print(f"\n`hca` against `txt`: p = {hca.p_values['bleu']:.4f}")


if __name__ == "__main__":
    main()
