"""Words that the networks don't read: emoji, and the rest of a word that a line end has cut.

`corpus/annotate.py` gives them their arcs by rule.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from spacy.tokens import Doc

from ..corpus.words import WordTable
from ..lang.marks import EMOJI, HYPHEN_AT_END, is_emoji
from ..lang.spelling import fold, normalise
from ..trees.arrays import UNKNOWN, Bools, Ints, repeated, run_of
from .fixed import fixed_tokens
from .type_cache import IS_WORD, MARK, TypeCache
from .units import Units

# Before these, a hyphen stands for the end of a later word, as in `Ein- und Ausgang`.
_CONJUNCTIONS = frozenset(
    "und oder bis sowie bzw bzw. noch als wie statt sondern aber ve veya ya ile and or to".split()
)


def rejoined(first: str, rest: str) -> str:
    """The word that a line end has cut. Before a capital, the hyphen is the word's own."""
    first, rest = normalise(first), normalise(rest)
    return first + rest if rest[0].isupper() and not first.isupper() else first.rstrip("-") + rest


def find_fragments(units: Units, type_cache: TypeCache) -> Ints:
    """The units that go on with the word before a line end."""
    if not np.count_nonzero(units.is_broken):
        return units.types[:0]
    follows_hyphen = type_cache.facts[units.types[:-1], MARK] == HYPHEN_AT_END
    may_join = units.is_broken & ~units.opens & ~units.given & ~repeated(units.token)
    found = (follows_hyphen & may_join[1:]).nonzero()[0] + 1
    spellings = [type_cache.spellings[i] for i in units.types[found].tolist()]
    return found[[x[0].isalpha() and fold(x, "") not in _CONJUNCTIONS for x in spellings]]


def join_lone_emoji(starts: Bools, free: Bools, units: Units, type_cache: TypeCache) -> None:
    """Take back the start between a run of emoji and the sentence beside it on its line."""
    facts = type_cache.facts[units.types]
    if not np.count_nonzero(emoji := facts[:, MARK] == EMOJI):
        return
    bounds = np.append(starts.nonzero()[0], len(starts))
    has_words = np.add.reduceat(facts[:, IS_WORD] * ~emoji, bounds[:-1]) > 0
    may_join = np.append(free & ~units.is_broken, False)
    for i in (np.logical_or.reduceat(emoji, bounds[:-1]) & ~has_words).nonzero()[0].tolist():
        if start := next((x for x in bounds[i : i + 2] if may_join[x]), 0):
            starts[start] = False


def emoji_among_words(types: Ints, bounds: Ints, type_cache: TypeCache) -> Bools | None:
    """Which words are emoji that the networks skip.

    (words,), true for an emoji whose sentence has a word. None if there is no emoji.
    """
    emoji = type_cache.facts[types, MARK] == EMOJI
    if not np.count_nonzero(emoji):
        return None
    words = np.add.reduceat(type_cache.facts[types, IS_WORD] * ~emoji, bounds[:-1])
    return emoji & (words[run_of(bounds)] > 0)


def without_asides(docs: Sequence[Doc], table: WordTable) -> tuple[WordTable, Ints]:
    """The words of a parsed table that the parser has read, and their places in the table."""
    kept = np.ones(len(table.form), bool)
    if "goeswith" not in table.deprel and "discourse" not in table.deprel:
        return table, kept.nonzero()[0]
    heads, forms, token = np.asarray(table.head), list(table.form), np.asarray(table.token)
    is_free = ~fixed_tokens(docs)[token] & ~repeated(token) & (heads != UNKNOWN)
    is_free[heads[heads != UNKNOWN]] = False
    for word in is_free.nonzero()[0].tolist():
        head, deprel = table.head[word], table.deprel[word]
        if deprel == "discourse" and table.head[head] == head and is_emoji(normalise(forms[word])):
            kept[word] = False
        elif deprel == "goeswith" and head < word and not kept[head + 1 : word].any():
            if table.form[word - 1].endswith(tuple("-‐\xad")) and normalise(forms[word]):
                kept[word], forms[head] = False, rejoined(forms[head], forms[word])
    places, chosen = kept.nonzero()[0], kept.tolist()
    *columns, _, bounds = table._replace(form=forms)
    heads = np.where(heads == UNKNOWN, UNKNOWN, places.searchsorted(heads))[kept]
    columns = [list(compress(column, chosen)) for column in columns]
    return WordTable(*columns, heads, places.searchsorted(bounds).tolist()), places  # type: ignore[call-arg, arg-type]


def with_asides(heads: Ints, places: Ints, table: WordTable) -> Ints:
    """From trees over the words at `places`, (trees, places), to trees over the whole table."""
    whole = np.tile(table.head, (len(heads), 1))
    whole[:, places] = places[heads]
    sentence, is_root = run_of(np.array(table.bounds)), whole == np.arange(whole.shape[1])
    emoji = np.array(table.deprel) == "discourse"
    emoji[places] = False
    roots = np.maximum.reduceat(whole * is_root, table.bounds[:-1], 1)
    return np.where(emoji, roots[:, sentence], whole)
