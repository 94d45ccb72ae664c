"""The lemmas of a batch's words, as string keys."""

import numpy as np
from spacy.strings import StringStore

from ..corpus.tokens import Keys
from ..lang.lemmas import Lemmatizer
from ..nn.spec import Inventory
from ..trees.arrays import Ints
from .batches import WordBatch


def lemma_keys(
    text: WordBatch,
    bundles: Ints,
    inventory: Inventory,
    lemmatizer: Lemmatizer,
    strings: StringStore,
) -> Keys:
    """The key of each word's lemma. `bundles` (words,) points into the inventory."""
    count, known = len(inventory.bundles), text.type_cache.lemmas
    pairs = (text.types * count + bundles).tolist()
    keys = {}
    for pair in set(pairs):
        if (lemma := known.get(pair)) is None:
            type_, bundle = divmod(pair, count)
            lemma = known[pair] = lemmatizer(
                text.type_cache.texts[type_], inventory.bundles[bundle]
            )
        # Each time, because a memory zone may have freed it.
        keys[pair] = strings.add(lemma)
    return np.fromiter(map(keys.__getitem__, pairs), np.uint64, len(pairs))
