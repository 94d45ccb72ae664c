"""The lemmas of a batch's words, as string keys, and the tag that follows from one."""

import numpy as np
from spacy.strings import StringStore

from ..corpus.annotate import LEMMA_KEY, TAG_KEY
from ..corpus.tokens import Keys
from ..lang.german import has_inner_zu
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


def tag_zu_infinitives(text: WordBatch, keys: Keys, strings: StringStore) -> None:
    """Give STTS's VVIZU to each VVINF whose lemma shows a `zu`. `keys` is (words, ATTRS)."""
    spellings = text.type_cache.spellings
    for word in (keys[:, TAG_KEY] == strings["VVINF"]).nonzero()[0].tolist():
        form = spellings[text.types[word]]
        if "zu" in form and has_inner_zu(form, strings[keys[word, LEMMA_KEY]]):
            keys[word, TAG_KEY] = strings.add("VVIZU")
