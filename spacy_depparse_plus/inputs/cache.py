"""What a component derives from its network, and never stores."""

import threading

from spacy.vocab import Vocab

from ..lang.lemmas import Lemmatizer
from ..lang.splitting import Splitter
from ..nn.network import Network
from .features import Features
from .labels import LabelKeys
from .mending import Mender
from .type_cache import TypeCache


class Lock:
    """A lock that a copy or a pickle gets anew."""

    def __init__(self) -> None:
        self.held = threading.RLock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Lock, ()


class Cache:
    """The helpers and tables that a component builds from its network's inventory."""

    def __init__(self, network: Network, lang: str) -> None:
        self.network = network
        inventory = network.inventory
        clitics = frozenset(inventory.clitics)
        splitter = Splitter(
            lang, inventory.contractions, inventory.endings, inventory.hyphens, clitics
        )
        self.features = Features(inventory.symbols, inventory.bundles, lang)
        self.lemmatizer = Lemmatizer(lang, inventory.lemma_words, inventory.lemma_endings)
        self.bundle_numbers = {bundle: i for i, bundle in enumerate(inventory.bundles)}
        self.mender = Mender(inventory, self.lemmatizer, lang) if inventory.is_valid_ud else None
        self._type_cache = TypeCache(splitter)
        self._keys: LabelKeys | None = None

    def type_cache(self) -> TypeCache:
        """The cache of word types, which starts anew when it is full. Add to it under the lock."""
        if self._type_cache.is_full:
            self._type_cache = TypeCache(self._type_cache.splitter)
        return self._type_cache

    def keys(self, vocab: Vocab) -> LabelKeys:
        """A Doc's vocab is not always the component's, as in a sourced component."""
        keys = self._keys
        if keys is None or keys.vocab is not vocab:
            keys = self._keys = LabelKeys(self.network.inventory, vocab)
        return keys

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(None), ()
