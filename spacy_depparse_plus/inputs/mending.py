"""Makes a parser's prediction obey the rules of Universal Dependencies."""

import numpy as np

from ..lang.lemmas import Lemmatizer
from ..lang.validity import AUXILIARIES, UNTAGGED, UPOS, Rules, word_class
from ..nn.graph import Search
from ..nn.parser import Analysis
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN, Bools, Ints, run_of
from ..trees.repair import Changes, repair
from .batches import WordBatch
from .lemmas import lemma_pairs

_AUX, _VERB = UPOS.index("AUX"), UPOS.index("VERB")


class Mender:
    """Makes the best trees of one network obey the rules."""

    def __init__(self, inventory: Inventory, lemmatizer: Lemmatizer, lang: str) -> None:
        self._inventory, self._lemmatizer, self._lang = inventory, lemmatizer, lang
        self._rules, self._numbers = (
            Rules(inventory.deprels),
            {x: i for i, x in enumerate(inventory.bundles)},
        )
        classes = [word_class(*x.partition("|")[::2], "", lang) for x in inventory.bundles]
        self._classes = np.array([*classes, UNTAGGED])  # index -1 is for a word without a tag
        self._is_auxiliary = np.array([x.startswith(("aux", "cop")) for x in inventory.deprels])

    def mend(self, text: WordBatch, found: Analysis, search: Search) -> None:
        """Change in place what `search` has found. A sentence with a fixed arc keeps its tree."""
        heads, labels, rules = found.heads[0], found.deprels[0], self._rules
        is_root = heads == np.arange(len(heads))
        classes = self._classes[found.bundles]
        if self._lang in AUXILIARIES and self._inventory.lemma_endings:
            self._settle_auxiliaries(text, found, classes, self._is_auxiliary[labels] & ~is_root)
        new = np.where(is_root, rules.root, labels)

        def offer(words: Ints) -> Changes:
            allowed = rules.fits[classes[words], :-1]
            return found.alternatives.changes(words, heads[words], new[words], allowed)

        def faults(heads: Ints, labels: Ints, places: Ints) -> tuple[Bools, Bools]:
            own, shared = rules.faults(heads, labels, classes[places])
            return (
                (own, shared)
                if is_free is None
                else (own & is_free[places], shared & is_free[places])
            )

        is_free = None
        if search.constraints:
            has_fixed = np.logical_or.reduceat(
                search.constraints.wanted != UNKNOWN, text.bounds[:-1]
            )
            is_free = ~has_fixed[run_of(text.bounds)]
        words = repair(heads, new, text.bounds, faults, offer)
        labels[words] = new[words]
        if len(words) and found.probabilities is not None and search.temperatures:
            arcs = words, heads[words], new[words]
            found.probabilities[0, words] = found.alternatives.probabilities(
                *arcs, search.temperatures
            )

    def _settle_auxiliaries(
        self, text: WordBatch, found: Analysis, classes: Ints, serves: Bools
    ) -> None:
        """Choose between AUX and VERB by the lemma and by whether a word `serves` as auxiliary."""
        inventory, type_cache = self._inventory, text.type_cache
        words = ((classes == _AUX) | (serves & (classes == _VERB))).nonzero()[0]
        types, bundles = text.types[words], found.bundles[words]
        pairs = lemma_pairs(type_cache, types, bundles, inventory, self._lemmatizer)
        for word, number, pair in zip(words.tolist(), bundles.tolist(), pairs, strict=True):
            lemma = type_cache.lemmas[pair]
            upos, bar, feats = inventory.bundles[number].partition("|")
            if (wanted := "AUX" if lemma in AUXILIARIES[self._lang] else "VERB") != upos:
                if (other := self._numbers.get(wanted + bar + feats)) is not None:
                    found.bundles[word], upos = other, wanted
            classes[word] = word_class(upos, feats, lemma, self._lang)
