"""How common words are in general text, for the languages that wordfreq serves without a segmenter."""

from ..indexer.language.idf import has_frequencies


def zipf(word: str, language: str) -> float:
    """The power of ten of the uses per billion words; 0 for an unknown word or language."""
    import wordfreq

    return wordfreq.zipf_frequency(word, language) if has_frequencies(language) else 0.0


def commonest_words(language: str, count: int) -> list[str]:
    import wordfreq

    return wordfreq.top_n_list(language, count) if has_frequencies(language) else []
