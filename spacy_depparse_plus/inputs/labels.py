"""A network's labels as keys of a vocab."""

import re

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.vocab import Vocab

from ..corpus.annotate import ATTRS, DEP_KEY, MORPH_KEY, POS_KEY, TAG_KEY
from ..corpus.tokens import Keys
from ..nn.parser import Analysis
from ..nn.spec import Inventory


class LabelKeys:
    """Turns the numbers that a parser predicts into the string keys of one vocab."""

    def __init__(self, inventory: Inventory, vocab: Vocab) -> None:
        def added(labels: list[str]) -> Keys:
            return np.array(list(map(self._add, labels)), np.uint64)

        self.vocab = vocab
        # A label that a text has brought into a `memory_zone`, such as `Case`, ends with the zone.
        self._mortal: list[str] = []
        if vocab.in_memory_zone:  # type: ignore[attr-defined]
            bundles = [bundle.partition("|")[2] for bundle in inventory.bundles]
            names = {"_", "ROOT", *inventory.tags, *inventory.deprels, *bundles}
            names.update(*(re.split(marks, x) for x in bundles for marks in ("[|]", "[|=,]")))
            self._mortal = [name for name in names if name in vocab.strings]
        # Index -1 gives no tag, and the root's label.
        self._tags = added([*inventory.tags, ""])
        self._deprels = added([*inventory.deprels, "ROOT"])
        self._bundles = np.zeros((len(inventory.bundles) + 1, len(ATTRS)), np.uint64)
        for i, bundle in enumerate(inventory.bundles):
            upos, _, feats = bundle.partition("|")
            morph = vocab.morphology.add(feats) if upos else 0
            self._bundles[i, [POS_KEY, MORPH_KEY]] = np.array([POS_IDS[upos], morph], np.uint64)

    def _add(self, label: str) -> int:
        return self.vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]

    def of(self, analysis: Analysis) -> Keys:
        """The keys of the best tree, (words, ATTRS). It leaves the lemmas out."""
        if self._mortal:
            for label in self._mortal:
                self._add(label)
            self._mortal = self._mortal if self.vocab.in_memory_zone else []  # type: ignore[attr-defined]
        is_root = analysis.heads[0] == np.arange(len(analysis.tags))
        keys = self._bundles[analysis.bundles]
        keys[:, TAG_KEY] = self._tags[analysis.tags]
        keys[:, DEP_KEY] = self._deprels[np.where(is_root, -1, analysis.deprels[0])]
        return keys
