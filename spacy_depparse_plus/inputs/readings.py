"""The lexicon's readings of a word, as a network takes them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..lang.lexicons import readings
from ..lang.reading import CHECKED, POS, VERBAL, values_of
from ..nn.tagger import CONTRADICTED, LISTED, POSSIBLE, SAME_FEATURES, UNLISTED

# Readings that cost this much more than the best one are only possible, not listed.
_LIKELY = 5.0


@lru_cache(2**16)
def reading_symbols(word: str, lang: str) -> list[str]:
    """The values that the word's likely readings have, and once more those that all agree on."""
    found = readings(word, lang)
    likely = [set(x.bundle.split("|")) for x in found if x.cost <= found[0].cost + _LIKELY / 2]
    if not likely:
        return ["unlisted"]
    return [*sorted(set.union(*likely)), *sorted(f"only {x}" for x in set.intersection(*likely))]


class Fits:
    """Grades a tagger's bundles by how well they fit a word's readings."""

    def __init__(self, bundles: Sequence[str], lang: str) -> None:
        self._bundles, self._lang = bundles, lang
        self._rows: dict[str, np.ndarray] = {}

    def of(self, word: str) -> np.ndarray:
        """How well each bundle fits a word: (bundles,), from UNLISTED to LISTED."""
        found = readings(word, self._lang)
        fits = np.full(len(self._bundles), UNLISTED, np.uint8)
        for reading in found:
            most = LISTED if reading.cost <= found[0].cost + _LIKELY else POSSIBLE
            np.maximum(fits, np.minimum(self._row(reading.bundle), most), out=fits)
        return fits

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        values = list(map(values_of, self._bundles))
        columns = {name: np.array([x.get(name, "") for x in values]) for name in (POS, *CHECKED)}
        return columns | {"": np.array([hash(x.partition("|")[2]) for x in self._bundles])}

    def _row(self, bundle: str) -> np.ndarray:
        if (row := self._rows.get(bundle)) is None:
            values, columns = values_of(bundle), self._columns
            possible = np.isin(columns[POS], VERBAL) == (values[POS] in VERBAL)
            for name in values.keys() & CHECKED:
                possible &= (columns[name] == values[name]) | (columns[name] == "")
            same = columns[""] == hash(bundle.partition("|")[2])
            grades = [same & (columns[POS] == values[POS]), same & possible, possible]
            row = np.select(grades, [LISTED, SAME_FEATURES, POSSIBLE], CONTRADICTED)
            row = self._rows[bundle] = row.astype(np.uint8)
        return row
