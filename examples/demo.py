"""Index eight photographs, rerank a decoder's lists with them, print before and after, and write a report."""

import logging
import sys
from pathlib import Path

from PIL import Image, ImageOps
from skimage import data

import pivots

HERE = Path(__file__).parent
PHOTOGRAPHS = {
    "astronaut": data.astronaut,
    "cat": data.chelsea,
    "coffee": data.coffee,
    "coins": data.coins,
    "galaxies": data.hubble_deep_field,
    "photographer": data.camera,
    "rocket": data.rocket,
    "wall": data.brick,
}


def save_photographs(folder: Path) -> None:
    """Each photograph for the collection, and a mirrored detail of it as a picture to translate for."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, load in PHOTOGRAPHS.items():
        image = Image.fromarray(load())
        image.save(folder / f"{name}.jpg", quality=90)
        ImageOps.mirror(ImageOps.crop(image, min(image.size) // 10)).save(folder / f"{name}-detail.jpg", quality=90)


def main(work: Path) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pivots").setLevel(logging.INFO)
    save_photographs(work / "images")
    pivots.index(HERE / "captions.csv", work / "index", images=work / "images", replace=True)

    inputs = {
        "index": work / "index",
        "nbest": HERE / "source.nbest",
        "source": HERE / "source.de",
        "image_list": HERE / "source.images",
        "images": work / "images",
    }
    after = pivots.translate(**inputs, explain=work / "explain.jsonl", report=work / "report.html")
    sources = inputs["source"].read_text(encoding="utf-8").splitlines()
    for source, hypotheses, chosen in zip(sources, pivots.read_nbest(inputs["nbest"]).values(), after, strict=True):
        before = hypotheses[0].text
        print(f"\n{source}\n  before: {before}\n  after:  {chosen if chosen != before else '(the same)'}")
    print(f"\nOpen {work / 'report.html'} to see why each was chosen.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "build/demo"))
