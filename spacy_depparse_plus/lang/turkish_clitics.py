"""Where the grammar lets a Turkish token be cut into words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

from .lexicons import readings
from .reading import Reading
from .spelling import lower

# A reading within this cost of the best one is its rival, and only the context decides.
_RIVAL = 2.5
_LAST_LETTERS = 12
# The copulas and `ki`. It spares most words the grammar.
_CLITIC = re.compile(
    r"..(?:[dt][ıiuü]r?|m[ıiuü][şs]|s[ae]|ken|k[iü](?:n?[dl]?[aeıi]n?)?)"
    r"(?:[mnk]|[ıiuü][mz]|s?[ıiuü]?n[ıiuü]z|s[ıiuü]n|l[ae]r(?:d?[ei]n?)?)?$"
)


def may_have_clitic(text: str) -> bool:
    return _CLITIC.search(lower(text[-_LAST_LETTERS:], "tr")) is not None


def clitics_of(reading: Reading) -> dict[int, str]:
    """By its distance from the word's end, the kind of each clitic, such as `verb y?DI`."""
    host = "verb" if reading.bundle.startswith("VERB") else "other"
    return {size: f"{host} {name.replace('DIrlAr', 'DIr')}" for size, name in reading.cuts}


def rivals(word: str) -> list[Reading]:
    found = readings(word, "tr")
    return [reading for reading in found if reading.cost <= found[0].cost + _RIVAL]


def possible_cuts(word: str, kinds: Collection[str] | None) -> set[tuple[int, ...]]:
    """Each way to cut off the clitics of those `kinds`, as distances from the word's end.

    An unknown word has no way, and one that stays whole has the empty tuple. Without `kinds`,
    each suffix that can be a clitic is a way of its own.
    """
    if kinds is None:
        return {way for x in rivals(word) for way in [(), *((size,) for size, _ in x.cuts)]}
    return {
        tuple(size for size, kind in clitics_of(reading).items() if kind in kinds)
        for reading in rivals(word)
    }


def kinds_that_are_cut(tokens: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """The kinds of clitic that a treebank mostly cuts off, from its tokens and their words."""
    votes: Counter[str] = Counter()
    for surface, words in tokens:
        found = rivals(surface)
        if found and all(reading.cuts for reading in found):
            sizes = set(accumulate(map(len, reversed(words))))
            for size, kind in clitics_of(found[0]).items():
                votes[kind] += 1 if size in sizes else -1
    return sorted(kind for kind, vote in votes.items() if vote > 0)
