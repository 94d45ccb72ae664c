"""A network's labels as keys of a vocab."""

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.vocab import Vocab

from ..corpus.annotate import ATTRS, DEP_KEY, MORPH_KEY, POS_KEY, TAG_KEY
from ..corpus.tokens import Keys
from ..nn.parser import Analysis
from ..nn.spec import Inventory


class LabelKeys:
    def __init__(self, inventory: Inventory, vocab: Vocab) -> None:
        def added(labels: list[str]) -> Keys:
            # Not transient, so that they outlive a `memory_zone`.
            keys = [vocab.strings.add(x, allow_transient=False) for x in labels]  # type: ignore[call-arg]
            return np.array(keys, np.uint64)

        self.vocab = vocab
        # Index -1 gives no tag, and the root's label.
        self._tags = added([*inventory.tags, ""])
        self._deprels = added([*inventory.deprels, "ROOT"])
        self._bundles = np.zeros((len(inventory.bundles) + 1, len(ATTRS)), np.uint64)
        for i, bundle in enumerate(inventory.bundles):
            upos, _, feats = bundle.partition("|")
            morph = vocab.morphology.add(feats) if upos else 0
            self._bundles[i, [POS_KEY, MORPH_KEY]] = np.array([POS_IDS[upos], morph], np.uint64)

    def of(self, analysis: Analysis) -> Keys:
        """The keys of the best tree, (words, ATTRS). It leaves the lemmas out."""
        is_root = analysis.heads[0] == np.arange(len(analysis.tags))
        keys = self._bundles[analysis.bundles]
        keys[:, TAG_KEY] = self._tags[analysis.tags]
        keys[:, DEP_KEY] = self._deprels[np.where(is_root, -1, analysis.deprels[0])]
        return keys
