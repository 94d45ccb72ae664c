"""A bounded cache of all that depends on a word type alone."""

from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np
from spacy.strings import StringStore, hash_string  # type: ignore[attr-defined]
from torch import Tensor, nn

from ..corpus.words import canonical
from ..lang.german_words import with_umlauts
from ..lang.marks import mark_of
from ..lang.spelling import extent, fold, normalise
from ..lang.splitting import Part, Splitter, clitic_pieces, retokenize
from ..nn.hashing import FEATURES, MAX_CHARS, hash_spellings
from ..trees.arrays import Ints

MAX_TYPES = 100_000

# The columns of `TypeCache.facts`:
# LENGTH: of the normalised spelling
# BREAKS, INDENT: for whitespace, its line breaks, and its width after the last one
# HAS_PIECES: whether the type is in `pieces`
# IS_SETTLED: whether a convention settles its split, as for a contraction
# MARK: its kind in `lang/marks.py`
# IS_WORD, IS_LOWER: whether it has a letter or a digit, and whether it starts in lower case
LENGTH, BREAKS, INDENT, HAS_PIECES, IS_SETTLED, MARK, IS_WORD, IS_LOWER = _FACTS = range(8)


class TypeCache:
    """Numbers word types, and keeps their spellings, hashes and vectors by that number."""

    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self._types: dict[int, int] = {}
        self.texts: list[str] = []
        self.spellings: list[str] = []
        self.pieces: dict[int, list[Part]] = {}
        self.settled: dict[int, list[Part]] = {}
        self.lemmas: dict[int, str] = {}
        self.facts = np.zeros((0, len(_FACTS)), np.int64)
        self.hashes = np.zeros((0, FEATURES), np.int32)
        self._vectors: dict[nn.Module, tuple[Tensor, int]] = {}

    @property
    def is_full(self) -> bool:
        return len(self.texts) > MAX_TYPES

    def of_tokens(self, orths: list[int], strings: StringStore) -> Ints:
        return self._look_up(orths, strings.__getitem__)

    def of_texts(self, texts: Sequence[str]) -> Ints:
        keys = list(map(hash_string, texts))
        return self._look_up(keys, dict(zip(keys, texts, strict=True)).__getitem__)

    def vectors(self, embedding: nn.Module) -> Tensor:
        """The embedding of every type so far.

        (at least types, width). Only the types that are new get embedded.
        """
        table, done = self._vectors.get(embedding, (None, 0))
        count = len(self.texts)
        if table is None or done < count:
            fresh = embedding(self.hashes[done:count])
            if table is None or table.shape[0] < count:
                earlier, table = table, fresh.new_empty(len(self.hashes), fresh.shape[1])
                if earlier is not None:
                    table[:done] = earlier[:done]
            table[done:count] = fresh
            self._vectors[embedding] = table, count
        return table

    def forget_vectors(self) -> None:
        self._vectors.clear()

    def _look_up(self, keys: list[int], text_of: Callable[[int], str]) -> Ints:
        types = np.fromiter(map(self._types.get, keys, repeat(-1)), np.int64, len(keys))
        missing = (types < 0).nonzero()[0]
        if len(missing):
            keys = [keys[i] for i in missing.tolist()]
            new, first = dict.fromkeys(keys), len(self.texts)
            self._add(list(map(text_of, new)))
            self._types.update(zip(new, range(first, len(self.texts)), strict=True))
            types[missing] = [self._types[key] for key in keys]
        return types

    def _add(self, texts: list[str]) -> None:
        lang, first, end = self.splitter.lang, len(self.texts), len(self.texts) + len(texts)
        if end > len(self.hashes):
            self.facts, self.hashes = (_grown(a, 2 * end) for a in (self.facts, self.hashes))
        facts = self.facts[first:end]
        spellings = list(map(normalise, texts))
        facts[:, LENGTH] = list(map(extent, spellings))
        spellings = _shortened(list(map(with_umlauts, spellings)) if lang == "de" else spellings)
        folded = _folded(spellings, lang)
        casings = [text[:1].isupper() + 2 * text[1:].isupper() for text in spellings]
        self.hashes[first:end] = hash_spellings(folded, casings)
        facts[:, IS_LOWER] = [text[:1].islower() for text in spellings]
        facts[:, IS_WORD] = 1
        splitter = self.splitter
        for i, (text, spelling) in enumerate(zip(texts, spellings, strict=True)):
            if not text.isalnum() or not spelling:
                self._add_marks(first + i, text, spelling)
            if folded[i] in splitter.contractions:
                words = splitter.expand(canonical(text))
            else:
                words = splitter.clitics and splitter.by_grammar(canonical(text)) or None
            if words:
                self.settled[first + i], facts[i, IS_SETTLED] = words, 1
        self.texts += texts
        self.spellings += spellings

    def _add_marks(self, type_: int, text: str, spelling: str) -> None:
        """Note the facts of a type that is not all letters and digits."""
        facts, lang = self.facts[type_], self.splitter.lang
        facts[IS_WORD] = any(map(str.isalnum, spelling))
        if not spelling:
            lines = f"{text}.".splitlines()
            facts[BREAKS] = len(lines) - 1 + text.count("\u2029")
            facts[INDENT] = len(lines[-1].expandtabs(4)) - 1
            return
        facts[MARK] = mark_of(text, spelling)
        facts[IS_SETTLED] = self.splitter.hyphens and "-" in spelling
        pieces = clitic_pieces(text, lang) if "'" in text else None
        if not pieces and len(text) > 1 and text != normalise(text):
            pieces = retokenize(text, lang)
        if pieces and pieces[1:]:
            self.pieces[type_], facts[HAS_PIECES] = pieces, 1


def word_hashes(texts: list[str], lang: str) -> Ints:
    """The hash of each whole word without its case, which is column 0 of `TypeCache.hashes`."""
    folded = _folded(_shortened(list(map(normalise, texts))), lang)
    return hash_spellings(folded, [0] * len(texts))[:, 0]


def _shortened(spellings: list[str]) -> list[str]:
    half = MAX_CHARS // 2
    return [text if len(text) <= MAX_CHARS else text[:half] + text[-half:] for text in spellings]


def _folded(spellings: list[str], lang: str) -> list[str]:
    return [fold(text, lang)[-MAX_CHARS:] for text in spellings]


def _grown(array: np.ndarray, rows: int) -> np.ndarray:
    grown = np.zeros((rows, array.shape[1]), array.dtype)
    grown[: len(array)] = array
    return grown
