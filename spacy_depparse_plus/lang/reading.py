"""A possible analysis of a word, out of context."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

MODELS = Path(__file__).parents[1] / "models"
POS = "POS"
VERBAL = ("VERB", "AUX")
# The features that a form settles. Treebanks differ on the others, such as Aspect.
CHECKED = frozenset("Case Degree Gender Mood Number Person Person[psor] Polarity VerbForm".split())


# What a reading's cost counts beside its distance from a tagger's bundle.
COST_WEIGHT = 0.5
# The misfit of a verb's reading to a word that is none. No other differences add up to it.
OTHER_CLASS = 40.0

Cuts = tuple[tuple[int, str], ...]


class Reading(NamedTuple):
    """One way to read a word.

    bundle: its part of speech and features, as in `NOUN|Case=Dat|Number=Sing`
    cost: lower for a likelier one, on the scale of a negative log probability
    cuts: for each suffix that a treebank may make a word of, how many letters before the word's
        end it starts, and its name
    """

    lemma: str
    bundle: str
    cost: float = 0.0
    cuts: Cuts = ()


class Inflections:
    """What a word can be under one lemma. Many words share one of these.

    options: the `bundle`, `cost` and `cuts` of each Reading, with the cost beyond the lemma's
    """

    __slots__ = "options", "_misfits"

    def __init__(self, options: Iterable[tuple[str, float, Cuts]]) -> None:
        self.options = tuple(options)
        self._misfits: dict[str, float] = {}

    def misfit(self, bundle: str) -> float:
        """How far a tagger's bundle is from the nearest option."""
        if (found := self._misfits.get(bundle)) is None:
            misfits = (
                distance(bundle, own)
                + COST_WEIGHT * cost
                + OTHER_CLASS * (_is_verb(own) != _is_verb(bundle))
                for own, cost, _ in self.options
            )
            found = self._misfits[bundle] = min(misfits)
        return found


# A lemma, its cost and its inflections. It is a plain tuple because parsing makes very many.
Lexeme = tuple[str, float, Inflections]


@lru_cache(2**15)
def values_of(bundle: str) -> dict[str, str]:
    """The bundle's values by feature, with its part of speech under POS. Don't change them."""
    upos, *pairs = bundle.split("|")
    return {POS: upos, **{name: x for name, _, x in (pair.partition("=") for pair in pairs) if x}}


def _is_verb(bundle: str) -> bool:
    return bundle.startswith(VERBAL) or "VerbForm" in bundle


def bundle_of(values: dict[str, str]) -> str:
    names = sorted((name for name in values if name != POS and values[name]), key=str.lower)
    return "|".join([values[POS], *(f"{name}={values[name]}" for name in names)])


@lru_cache(2**17)
def distance(first: str, second: str) -> float:
    """How far two bundles are apart. A contradiction counts more than a missing value."""
    one, other = values_of(first), values_of(second)
    total = 6.0 * ((one[POS] in VERBAL) != (other[POS] in VERBAL))
    for name in one.keys() | other.keys():
        if one.get(name) != other.get(name):
            total += 2.0 if name in one and name in other else 1.0
    return total
