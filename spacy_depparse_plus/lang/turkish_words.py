"""Reads a Turkish word as a root and suffixes."""

import gzip
import re
from collections.abc import Container
from functools import cache, lru_cache
from itertools import product
from typing import Any

from .reading import MODELS, Cuts, Inflections, Lexeme, bundle_of
from .spelling import ascii_letters, lower
from .turkish_endings import Stem, endings, next_steps

# Its rows are a spelling and then, for each root that has it: lemma, cost, features, Stem.
ROOTS = MODELS / "tr" / "roots.tsv.gz"
MAX_LETTERS = 40
_CIRCUMFLEXES = frozenset("âîûÂÎÛ")
_UNMARKED = str.maketrans("âîû", "aiu")
# The lemma of a copula that has been cut from its host.
_COPULA, _CLITIC_COST = "y", 2.0
_MAY_BE_COPULA = re.compile(
    r"(y?([dt][ıiuü]|m[ıiuü][şs]|s[aeıiuü]|ken|[ıiuü][mz])|l[ae]rd)[a-zşıü]{0,5}"
)
_SOUNDS = list(product("aeoö", "atd"))


def unmarked(text: str) -> str:
    """Lower case without circumflexes, which most writers leave out."""
    return lower(text, "tr").translate(_UNMARKED)


@cache
def _roots(plain: bool) -> dict[str, str]:
    """Rows are taken apart only when a word needs them, which keeps the first call quick."""
    if not plain:
        rows = gzip.decompress(ROOTS.read_bytes()).decode().splitlines()
        return dict(row.split("\t", 1) for row in rows)
    roots: dict[str, str] = {}
    exact = _roots(False)
    for spelling, row in zip(
        ascii_letters(" ".join(exact), "tr").split(), exact.values(), strict=True
    ):
        roots[spelling] = f"{roots[spelling]}\t{row}" if spelling in roots else row
    return roots


@lru_cache(2**15)
def _entries(row: str, plain: bool) -> tuple[tuple[str, float, str, Stem, Container[str]], ...]:
    """Each root's lemma, cost, features and stem, and the letters that can follow it."""
    found = []
    for entry in row.split("\t"):
        lemma, cost, features, state, vowel, last, needs = entry.split(",")
        stem = Stem(state, vowel, last, int(needs))
        found.append((lemma, float(cost), features, stem, next_steps(stem, plain)))
    return tuple(found)


@lru_cache(2**15)
def _bundle(features: str) -> str:
    return bundle_of(dict(pair.split("=") for pair in features.split()))


@lru_cache(2**16)
def _inflections(
    features: str, stem: Stem, rest: str, plain: bool
) -> tuple[tuple[Any, Inflections], ...]:
    """The readings of what follows a root, grouped by the derivation that makes their lemma."""
    groups: dict[Any, list[tuple[str, float, Cuts]]] = {}
    for cost, own, cuts, derived in endings(stem, rest, plain):
        # A pronoun's own person and number stand, unless a copula follows.
        bundle = _bundle(f"{features} {own}" if cuts else f"{own} {features}")
        groups.setdefault(derived, []).append((bundle, cost, cuts))
    return tuple([(derived, Inflections(options)) for derived, options in groups.items()])


def _from_roots(word: str, plain: bool) -> list[Lexeme]:
    roots, found = _roots(plain), []
    for size in range(1, len(word) + 1):
        if row := roots.get(word[:size]):
            rest = word[size:]
            for lemma, cost, features, stem, letters in _entries(row, plain):
                if rest[:1] in letters:
                    for derived, inflections in _inflections(features, stem, rest, plain):
                        own = word[: -derived[0]] + derived[1] if derived else lemma
                        found.append((own, cost, inflections))
    return found


@lru_cache(2**12)
def _after_any_sound(state: str, rest: str) -> list[Inflections]:
    """Names and numbers are not spelled as they sound, so any harmony can follow them."""
    stems = (Stem(state, vowel, last) for vowel, last in _SOUNDS)
    groups = (x for stem in stems for _, x in _inflections("", stem, rest, rest.isascii()))
    options = {
        (bundle, cost, cuts * (state != "clitic")): None
        for x in groups
        for bundle, cost, cuts in x.options
    }
    return [Inflections(options)] if options else []


def turkish_lexemes(word: str) -> list[Lexeme]:
    """The lemmas that a normalised word can have. There are none for an unknown root."""
    if not 0 < len(word) <= MAX_LETTERS:
        return []
    name, apostrophe, rest = word.rpartition("'")
    if apostrophe:
        state = "clitic" if not name else "NUM" if name[-1].isdigit() else "PROPN"
        rest = unmarked(rest)
        found = [(name or _COPULA, 0.0, x) for x in _after_any_sound(state, rest)]
        if name[-1:] in tuple("ıiuü") and rest[:1] == "n":
            found += [(name, 1.0, x) for x in _after_any_sound("possessed name", rest)]
        return found
    lowered = lower(word, "tr")
    letters = lowered if _CIRCUMFLEXES.isdisjoint(lowered) else lowered.translate(_UNMARKED)
    found = _from_roots(letters, False)
    if _MAY_BE_COPULA.fullmatch(letters):
        found += [(_COPULA, _CLITIC_COST, x) for x in _after_any_sound("clitic", letters)]
    if not found and word.isascii():
        found = _from_roots(ascii_letters(letters, "tr"), True)
    if letters is not lowered:
        found = [(_as_written(lemma, lowered), cost, own) for lemma, cost, own in found]
    return found


def _as_written(lemma: str, word: str) -> str:
    """The lemma with the word's circumflexes."""
    pairs = zip(lemma, word.ljust(len(lemma)), strict=False)
    return "".join(written if unmarked(written) == own else own for own, written in pairs)
