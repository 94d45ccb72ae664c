"""What the bundled lexicons know of a word, in the languages that have one."""

import gzip
from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path

from .german_words import german_lexemes
from .reading import MODELS, Lexeme, Reading
from .turkish_words import turkish_lexemes

_READERS: dict[str, Callable[[str], list[Lexeme]]] = {"de": german_lexemes, "tr": turkish_lexemes}
# A reading that costs this much more than the best one is dropped.
_MARGIN = {"de": 20.0, "tr": 9.0}


def lexemes(word: str, lang: str) -> list[Lexeme]:
    """The lemmas that a normalised word can have. An unknown word has none."""
    return _READERS[lang](word) if lang in _READERS else []


@lru_cache(2**14)
def readings(word: str, lang: str) -> tuple[Reading, ...]:
    """The readings of a normalised word, likeliest first."""
    found = [
        Reading(lemma, bundle, cost + more, cuts)
        for lemma, cost, inflections in lexemes(word, lang)
        for bundle, more, cuts in inflections.options
    ]
    found.sort(key=attrgetter("cost"))
    distinct: dict[tuple, Reading] = {}
    for x in found:
        if x.cost <= found[0].cost + _MARGIN[lang]:
            distinct.setdefault((x.lemma, x.bundle, x.cuts), x)
    return tuple(distinct.values())


def bundles_path(lang: str) -> Path:
    return MODELS / lang / "bundles.txt.gz"


@cache
def possible_bundles(lang: str) -> list[str]:
    """The bundles of the words in a large text, most of which a small treebank lacks."""
    if lang not in _READERS:
        return []
    return gzip.decompress(bundles_path(lang).read_bytes()).decode().split()
