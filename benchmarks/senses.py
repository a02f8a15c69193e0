"""What the picture settles, with google-t5/t5-base and the default method and weights.

CoMMuTE gives each sentence two pictures and two right translations. The sentences of the first 84 rows of either
language are the part to work on, and the others are the part to report. On Flickr8k the pictures are left out, given,
and given to other segments.
"""

import harness
import numpy as np
from domains import commute_rows
from sacrebleu import corpus_chrf, sentence_chrf

import pivots

MODEL = {"model": "google-t5/t5-base", "source_language": "en"}
LANGUAGES = "de", "fr"


def nearer_and_chrf(texts, rows):
    """The share that is nearer to the right reading than to the wrong one, where a tie is half."""
    leads = [
        sentence_chrf(text, [row["right"]]).score - sentence_chrf(text, [row["wrong"]]).score
        for text, row in zip(texts, rows, strict=True)
    ]
    chrf = corpus_chrf(texts, [[row["right"] for row in rows]]).score
    return f"{(np.sign(leads).mean() + 1) / 2:.1%}", f"{chrf:.1f}"


def commute(data, split):
    table, folder = [], data / "commute"
    for language in LANGUAGES:
        rows = commute_rows(folder, language, split)
        translator = pivots.Translator(**MODEL, target_language=language, images=folder / "images")
        tied = translator.run(
            pivots.Segment(row["en"], row["image"], [(text, 0.0) for text in sorted([row["right"], row["wrong"]])])
            for row in rows
        )
        right = np.mean([chosen.text == row["right"] for chosen, row in zip(tied, rows, strict=True)])
        found = list(translator.run(pivots.Segment(row["en"], row["image"]) for row in rows))
        alone, ours = [each.evidence.first_text for each in found], [each.text for each in found]
        table.append((language, len(rows), f"{right:.1%}", *nearer_and_chrf(alone, rows), *nearer_and_chrf(ours, rows)))
    harness.print_table(("Into", "Rows", "Tied: right", "Model: nearer", "chrF", "Pivots: nearer", "chrF"), table)


def flickr(data, split):
    folder = data / "flickr8k"
    source, pictures, vectors = folder / f"{split}.en", folder / f"{split}.images", folder / "siglip2.npz"
    with harness.scratch() as work:
        pivots.index(folder / "captions_de.json", work / "index", vectors=vectors, language="de")
        runs = {
            "No pictures": {},
            "Model alone": {"method": "decoder"},
            "Pictures": {"image_list": pictures, "vectors": vectors},
            "Shuffled pictures": {"image_list": harness.shuffled(pictures, work), "vectors": vectors},
        }
        for name, options in runs.items():
            pivots.translate(index=work / "index", source=source, **MODEL, **options, output=work / name)
        harness.print_scores(work, list(runs), folder / f"{split}.de")


def main():
    parser = harness.options(__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--only", choices=["commute", "flickr"])
    given = parser.parse_args()
    for part in (commute, flickr):
        if given.only in (None, part.__name__):
            part(given.data, given.split)


if __name__ == "__main__":
    main()
