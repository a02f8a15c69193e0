"""What a memory and a glossary gain on a shop's descriptions, from English to German.

Sentences are compared with the sentence of the reference that the memory's aligner gives them. The glossary has the
commonest nouns that the references translate in one way in at least four of five descriptions.
"""

import csv
import re
import time
from collections import Counter

import harness
import sacrebleu

import pivots
from pivots.indexer.captions.records import Caption
from pivots.translator.dictionary import open_dictionary
from pivots.translator.facts.numerals import fold
from pivots.translator.memory.alignment import align
from pivots.translator.memory.pairs import Memory
from pivots.translator.memory.units import sentences_of

_TERMS = 100


def read_pairs(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["en"].strip(), row["de"].strip()) for row in csv.DictReader(file)]


def cut(text):
    return re.split(r"(?<=[.!?])\s+", text)


def look_up(collection, sources, translator):
    """The plainest memory: sentences in order where both sides have as many, and the model for the rest."""
    known = {}
    for sides in (list(map(cut, pair)) for pair in collection):
        for source, target in zip(*sides, strict=True) if len(sides[0]) == len(sides[1]) else ():
            known.setdefault(source, Counter())[target] += 1
    new = list(dict.fromkeys(sentence for source in sources for sentence in cut(source) if sentence not in known))
    known |= {source: Counter([t.text]) for source, t in zip(new, translator.translate_many(new), strict=True)}
    return [" ".join(known[sentence].most_common(1)[0][0] for sentence in cut(source)) for source in sources]


def draw_terms(pairs, collection, dictionary):
    terms = Memory([Caption("", target, source) for source, target in pairs + collection], dictionary).terms
    seen, rendered = Counter(), Counter()
    for source, reference in pairs:
        for term in dict.fromkeys((span.term.source, span.term.targets[0]) for span in terms.find(source)):
            seen[term] += 1
            rendered[term] += term[1] in reference
    return [t for t, times in rendered.most_common() if t[1].istitle() and times >= 0.8 * seen[t]][:_TERMS]


def share_placed(terms, sources, texts):
    """Counted without the product: where a source has a term or its plural, the output must have its stem."""
    placed = []
    for source, text in zip(sources, texts, strict=True):
        for term, target in sorted(terms, key=lambda term: -len(term[0])):
            source, times = re.subn(rf"(?i)\b{re.escape(term)}s?\b", "", source)
            placed += [re.sub("(?<=...)(en|e|n|s)$", "", fold(target)) in fold(text)] * bool(times)
    return f"{sum(placed)} of {len(placed)} ({sum(placed) / len(placed):.1%})"


def scores(texts, references):
    return [f"{metric(texts, [references]).score:.1f}" for metric in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)]


def main():
    parser = harness.options(__doc__)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--rows", type=int, help="only the first so many")
    parser.add_argument("--model", default="google-t5/t5-base")
    options = parser.parse_args()
    folder, dictionary = options.data / "products", open_dictionary("en", "de")
    collection, pairs = read_pairs(folder / "collection.csv"), read_pairs(folder / f"{options.split}.csv")
    terms, (sources, references) = (
        draw_terms(pairs, collection, dictionary),
        map(list, zip(*pairs[: options.rows], strict=True)),
    )

    memory = Memory([Caption("", target, source) for source, target in collection], dictionary)
    aligned = align([(sentences_of(en, "en"), sentences_of(de, "de")) for en, de in pairs + collection], dictionary)
    found = (link for links in aligned[: len(sources)] for link in links if len(sentences_of(link[0], "en")) == 1)
    new = {source: target for source, target in found if not memory.exact(source)}

    with harness.scratch() as work:
        columns, glossary = pivots.Columns("de", source="en"), work / "glossary.csv"
        pivots.index(folder / "collection.csv", work / "pairs", columns=columns, source_language="en", language="de")
        glossary.write_text("en,de\n" + "".join(f"{source},{target}\n" for source, target in terms), "utf-8")
        common = {"model": options.model, "source_language": "en"}
        alone, paired = {"target_language": "de", "method": "decoder"}, {"index": work / "pairs"}
        systems = {
            "The model alone": alone,
            "Exact matches, aligned": paired | {"method": "decoder"},
            "The memory": paired,
            "The model with the glossary": alone | {"glossary": glossary},
            "The memory with the glossary": paired | {"glossary": glossary},
        }

        def rows():
            plain = look_up(collection, sources, pivots.Translator(**common, **alone))
            yield "Exact matches, by position", *scores(plain, references), "", "", ""
            for name, settings in systems.items():
                translator, started = pivots.Translator(**common, **settings), time.process_time()
                texts = [translation.text for translation in translator.translate_many(sources)]
                seconds = round(time.process_time() - started)
                singles = [] if "glossary" in settings else [t.text for t in translator.translate_many(new)]
                chrf = scores(singles, list(new.values()))[1] if singles else ""
                yield name, *scores(texts, references), chrf, share_placed(terms, sources, texts), seconds

        header = "System", "BLEU", "chrF", f"chrF of {len(new)} new sentences", f"{len(terms)} terms", "Seconds"
        harness.print_table(header, rows())


if __name__ == "__main__":
    main()
