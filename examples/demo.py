"""Index a few German captions, translate a small English catalogue with its pictures, and show what changed."""

import json
import logging
import sys
from pathlib import Path

from PIL import Image
from skimage import data

import pivots

HERE = Path(__file__).parent
MODEL = "google-t5/t5-base"
PHOTOGRAPHS = {
    # Of the collection:
    "cat": data.chelsea,
    "coffee": data.coffee,
    "galaxies": data.hubble_deep_field,
    "photographer": data.camera,
    "wall": data.brick,
    # Of the catalogue:
    "coins": data.coins,
    "moon": data.moon,
    "motorcycle": lambda: data.stereo_motorcycle()[0],
    "rocket": data.rocket,
}


def main(work: Path) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pivots").setLevel(logging.INFO)
    images, why = work / "images", work / "explain.jsonl"
    images.mkdir(parents=True, exist_ok=True)
    for name, load in PHOTOGRAPHS.items():
        Image.fromarray(load()).save(images / f"{name}.jpg", quality=90)

    pivots.index(HERE / "captions_de.csv", work / "index", images=images, language="de", replace=True)
    output, report = work / "catalogue.de.csv", work / "report.html"
    pivots.translate_table(
        HERE / "catalogue.csv",
        output=output,
        index=work / "index",
        images=images,
        model=MODEL,
        source_language="en",
        explain=why,
        report=report,
    )

    print(f"\nThese examples were chosen to show what can happen. {MODEL} alone, and then with pivots:")
    for row in map(json.loads, why.read_text(encoding="utf-8").splitlines()):
        reason = f"   (the picture chose the {' and '.join(row['picture_chose'])})" if row["picture_chose"] else ""
        print(f"\n{row['source']}   [{row['image']}]")
        print(f"  model:  {row['hypotheses'][0]['text']}\n  pivots: {row['translation']}{reason}")
    print(f"\nThe catalogue is now {output}. Open {report} to see why each translation was chosen.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "build/demo"))
