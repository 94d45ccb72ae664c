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
from .type_cache import TypeCache


def lemma_pairs(
    type_cache: TypeCache, types: Ints, bundles: Ints, inventory: Inventory, lemmatizer: Lemmatizer
) -> list[int]:
    """Each word's key in `type_cache.lemmas`, which gets the lemmas that it lacks.

    types, bundles: (words,), into the type cache and into the inventory
    """
    count, known = len(inventory.bundles), type_cache.lemmas
    pairs = (types * count + bundles).tolist()
    for pair in set(pairs).difference(known):
        type_, bundle = divmod(pair, count)
        known[pair] = lemmatizer(type_cache.texts[type_], inventory.bundles[bundle])
    return pairs


def lemma_keys(
    text: WordBatch,
    bundles: Ints,
    inventory: Inventory,
    lemmatizer: Lemmatizer,
    strings: StringStore,
) -> Keys:
    """The key of each word's lemma. `bundles` (words,) points into the inventory."""
    known = text.type_cache.lemmas
    pairs = lemma_pairs(text.type_cache, text.types, bundles, inventory, lemmatizer)
    # Added each time, because a memory zone may have freed them.
    keys = {pair: strings.add(known[pair]) for pair in set(pairs)}
    return np.fromiter(map(keys.__getitem__, pairs), np.uint64, len(pairs))


def tag_zu_infinitives(text: WordBatch, keys: Keys, strings: StringStore) -> None:
    """Give STTS's VVIZU to each VVINF whose lemma shows a `zu`. `keys` is (words, ATTRS)."""
    spellings = text.type_cache.spellings
    for word in (keys[:, TAG_KEY] == strings["VVINF"]).nonzero()[0].tolist():
        form = spellings[text.types[word]]
        if "zu" in form and has_inner_zu(form, strings[keys[word, LEMMA_KEY]]):
            keys[word, TAG_KEY] = strings.add("VVIZU")
