"""Splits German compounds by the frequencies of their parts, after Koehn and Knight (2003).

Weights that were trained with a compound feature depend on the results.
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path

COUNTS = Path(__file__).parents[1] / "models" / "de" / "word_counts.tsv.gz"
# Longer words stay whole. The longest in a German law has 67 letters.
MAX_LETTERS = 100

_SHORTEST = 3
# What a modifier ends in, what its lemma has there, and the factor on the lemma's count.
# The factors over 1 let a singular win against its more frequent plural.
_LINKS = [
    *[("", "", 1.0), ("s", "", 0.9), ("n", "", 6.0), ("en", "", 2.0), ("es", "", 0.7)],
    *[("e", "", 0.6), ("er", "", 6.0), ("ens", "", 0.1), ("ns", "", 0.1), ("s", "e", 0.02)],
    *[("", "e", 0.1), ("", "en", 0.1), ("", "n", 0.1), ("e", "en", 0.1)],
]
# Elsewhere, -er is no link: a `Bauer` is no `Bau`.
_PLURAL_IN_ER = tuple(
    "bild blatt brett buch fach feld geist geschlecht gespenst glas glied gott grab gut haus huhn "
    "kalb kind kleid kraut land licht lied mann rad rind volk weib wort".split()
)
_NO_UMLAUT = str.maketrans("äöü", "aou")
# Words that far more often begin or end a word as an affix than as a lexeme.
_PREFIXES = frozenset(
    "aber als auf aus bei bis das dem den der des die durch ein eine ent für gen ich ins ist mit "
    "nach per sein sie über und uns unter ver vom von vor war wie wider zer zum zur".split()
)
_SUFFIXES = frozenset(
    "bar bare baren chen den der ende enden erin ern gen haft heit innen ion ionen isch ischen "
    "keit lein ler lich ling los lose losen loser ner nis nisse sam schaft schaften ten ter tum "
    "ung ungen".split()
)
# A word that is this much more frequent than its parts, in their geometric mean, stays whole.
_COHESION = 2.0
_NOT_A_NOUN = 0.1
# By length: a rarer word is mostly a name or a fragment, and turns up in others by chance.
_LEAST_COUNT = {3: 30, 4: 6}


@cache
def _counts() -> dict[str, int]:
    with gzip.open(COUNTS, "rt", encoding="utf-8") as file:
        counts = ((word, int(count)) for word, count in map(str.split, file))
        return {word: count for word, count in counts if count >= _LEAST_COUNT.get(len(word), 0)}


@lru_cache(2**16)
def compound_parts(word: str) -> tuple[str, ...]:
    """The lexemes of a normalised word: modifiers as lemmas, and the head as it is inflected."""
    pieces = [piece for piece in word.split("-") if piece]
    if len(word) > MAX_LETTERS or not pieces:
        return (word,)
    if pieces != [word]:
        return tuple(part for piece in pieces for part in compound_parts(piece))
    parts = _split(word.lower(), word[0].isupper())[1] if word.isalpha() else ()
    return parts if len(parts) > 1 else (word,)


@lru_cache(2**16)
def _split(word: str, is_noun: bool) -> tuple[float, tuple[str, ...]]:
    """The best reading of a word in lower case, and its score, which is 0 if it has none."""
    counts = _counts()
    own, spelling = max((counts.get(x, 0), x) for x in [word.capitalize()] + [word] * (not is_noun))
    best: tuple[float, tuple[str, ...]] = 0.0, ()
    for cut in range(_SHORTEST, len(word) - _SHORTEST + 1):
        count, lemma = _modifier(word[:cut])
        # `Lehrerinnen` is `Lehrer` with a suffix, and has nothing to do with `Rinnen`.
        derived = word[cut + 1 :] in _SUFFIXES and word[: cut + 1].capitalize() in counts
        if count and not derived and word[cut:] not in _SUFFIXES:
            score, rest = _split(word[cut:], is_noun)
            # Particle verbs and inflected forms would pass for compounds of two such words.
            if score and (lemma[0].isupper() or rest[-1][0].isupper()):
                # Short words turn up inside others by chance.
                score = (count * score) ** 0.5 * min(cut / 5, 1) ** 4
                best = max(best, (score * min((len(word) - cut) / 5, 1) ** 4, (lemma, *rest)))
    if own >= best[0] * _COHESION:
        return own, (spelling,)
    first, *rest_parts = best[1]
    return best[0], (*compound_parts(first), *rest_parts)


def _modifier(text: str) -> tuple[float, str]:
    """The likeliest lemma of the first part of a compound, after its weighted count."""
    counts, readings = _counts(), [(0.0, "")]
    for link, ending, weight in _LINKS if text not in _PREFIXES else ():
        stem = text.removesuffix(link)
        if text.endswith(link) and len(stem) >= _SHORTEST and stem + ending not in _PREFIXES:
            plain = stem.translate(_NO_UMLAUT) if link in ("e", "er") else stem
            for lemma in {stem + ending, plain + ending}:
                if link == "er" and not lemma.endswith(_PLURAL_IN_ER):
                    continue
                noun = lemma.capitalize()
                if ending in ("", "e"):
                    readings.append((counts.get(noun, 0) * weight, noun))
                # Only an adjective has a form in -em, and its -en is no infinitive.
                if not link + ending or (ending.endswith("n") and f"{stem}em" not in counts):
                    readings.append((counts.get(lemma, 0) * _NOT_A_NOUN, lemma))
    return max(readings)
