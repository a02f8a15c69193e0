"""`pivots train`: from parallel text to a model folder."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ...indexer.captions.records import MAX_CAPTION, Caption
from ...indexer.language import language_code
from ...indexer.language.identification import SURE_ENOUGH, identify
from ...indexer.runtime.errors import InputError
from ...indexer.runtime.files import PathLike
from ...indexer.runtime.progress import log
from ...indexer.stores.assembly import collection_of
from ..formats.aligned import read_aligned
from ..phrase_based.alignment import ALIGNMENTS
from ..phrase_based.folder import check_destination, write_model
from ..phrase_based.preprocessing import NUMBER_LANGUAGES, Preprocessor
from ..phrase_based.training import LONGEST_SENTENCE, learn_tables

_RESTORABLE = ("case", "punctuation")


def train(
    source: PathLike,
    target: PathLike,
    output: PathLike,
    source_language: str | None = None,
    target_language: str | None = None,
    alignments: str = "grown,cla,union",
    digits: bool = False,
    restore: str | None = None,
    replace: bool = False,
) -> None:
    """Train a phrase-based first pass, and the bilingual features, on two files with a sentence per line."""
    kinds = [ALIGNMENTS[name] for name in _chosen("--alignments", alignments, ALIGNMENTS)]
    restored = None if restore is None else [] if restore == "none" else _chosen("--restore", restore, _RESTORABLE)
    check_destination(Path(output), replace)
    lines = read_aligned([source, target])
    pairs = [pair for pair in zip(*lines, strict=True) if all(0 < len(line.strip()) <= MAX_CAPTION for line in pair)]
    nothing = InputError(
        f"{source} and {target}: no line of both has 1 to {LONGEST_SENTENCE} words; give a sentence per line"
    )
    if not pairs:
        raise nothing
    source_lines, target_lines = zip(*pairs, strict=True)
    source_side = Preprocessor(_language(source_language, source, source_lines, "--source-language"), digits)
    target_side = Preprocessor(_language(target_language, target, target_lines, "--target-language"), digits)
    for side in (source_side, target_side):
        if digits and side.language not in NUMBER_LANGUAGES:
            raise InputError(f"--digits knows {', '.join(NUMBER_LANGUAGES)}, but not {side.language}; leave it out")

    if (tables := learn_tables(source_side, target_side, pairs, kinds, restored)) is None:
        raise nothing
    usable = len(tables.source_text)
    if left_out := len(lines[0]) - usable:
        log.info(f"Left out {left_out:,} pairs: blank, over {LONGEST_SENTENCE} words, or very unequal in length.")
    captions = (Caption("", target_side.normalise(line).strip()) for line in target_lines)
    write_model(Path(output), tables, collection_of(captions, [], target_side.language), replace)
    log.info(f"Wrote {output}: {len(tables.phrases.starts):,} phrase pairs from {usable:,} sentence pairs.")


def _chosen(option: str, given: str, known: Collection[str]) -> list[str]:
    names = {name.strip().lower() for name in given.split(",")}
    if unknown := sorted(names - set(known)):
        raise InputError(f"{option} has no {unknown[0]!r}; join any of {', '.join(known)} with commas")
    return [name for name in known if name in names]


def _language(given: str | None, path: PathLike, lines: Sequence[str], option: str) -> str:
    if given:
        return language_code(given)
    language, probability = identify(" ".join(line[:200] for line in lines[:: len(lines) // 200 + 1]))
    if probability < SURE_ENOUGH:
        raise InputError(f"{path}: its language is not clear; name it with {option}")
    log.info(f"{path} seems to be in {language!r}; {option} overrides that.")
    return language
