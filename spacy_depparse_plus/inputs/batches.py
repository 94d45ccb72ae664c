"""The words that a component gives its network, from Docs or from Examples."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.tokens import Tokens
from ..corpus.words import WordTable, read_words
from ..nn.losses import IGNORE
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN, Ints, offsets
from .inventory import treebank_of
from .type_cache import LENGTH, TypeCache
from .units import Units, find_units

MAX_WORDS = 2000


class WordBatch(NamedTuple):
    """The words of a batch of Docs, laid end to end for a network.

    token: (words,), each word's place among the tokens of `docs`, end to end
    types: (words,), into `type_cache`
    bounds: where each sentence starts, and the last one ends
    treebanks: (words,), in training
    """

    docs: Sequence[Doc]
    token: Ints
    types: Ints
    bounds: Ints
    type_cache: TypeCache
    treebanks: Ints | None = None

    def spellings(self) -> list[str]:
        return [self.type_cache.spellings[i] for i in self.types.tolist()]


class Reference(NamedTuple):
    """The words of the reference Docs, placed in the predicted ones.

    doc_of, unit: (words,), into `examples` and into `units`
    word_chars, unit_chars: where each starts, in normalised characters
    """

    examples: Sequence[Example]
    table: WordTable
    text: WordBatch
    doc_of: Ints
    units: Units
    unit: Ints
    word_chars: Ints
    unit_chars: Ints


def checked_bounds(bounds: Sequence[int] | Ints) -> Ints:
    bounds = np.asarray(bounds)
    if (longest := (bounds[1:] - bounds[:-1]).max(initial=0)) > MAX_WORDS:
        raise ValueError(
            f"A sentence has {longest} words, and the limit is {MAX_WORDS}. Split it, or "
            "leave `is_sent_start` unset inside it."
        )
    return bounds


def joined_words(docs: Sequence[Doc]) -> tuple[WordTable, Ints]:
    """One table, whose tokens and heads count through all Docs, and each word's Doc."""
    tables = list(map(read_words, docs))
    sizes = np.array([len(table.form) for table in tables])
    firsts = offsets(sizes)
    token, *texts, head = (
        list(chain.from_iterable(column)) for column in list(zip(*tables, strict=True))[:-1]
    )
    doc_of = np.arange(len(docs)).repeat(sizes)
    tokens = np.array(token, np.int64) + offsets(np.array(list(map(len, docs))))[doc_of]
    heads = np.array(head, np.int64)
    heads += np.where(heads == UNKNOWN, 0, firsts[doc_of])
    ends = [
        end + at for at, x in zip(firsts.tolist(), tables, strict=False) for end in x.bounds[1:]
    ]
    return WordTable(tokens, *texts, heads, [0, *ends]), doc_of  # type: ignore[arg-type, call-arg]


def batch_of(docs: Sequence[Doc], table: WordTable, type_cache: TypeCache) -> WordBatch:
    types = type_cache.of_texts(table.form)
    return WordBatch(docs, np.asarray(table.token), types, checked_bounds(table.bounds), type_cache)


def read_reference(
    examples: Sequence[Example], inventory: Inventory, type_cache: TypeCache
) -> Reference | None:
    """The gold words of some examples, placed in the predicted Docs. None if there are none."""
    table, doc_of = joined_words([example.reference for example in examples])
    if not table.form:
        return None
    docs = [example.predicted for example in examples]
    units = find_units(Tokens.of(docs), type_cache)
    unit_chars, word_chars = offsets(type_cache.facts[units.types, LENGTH]), table.char_bounds()
    if unit_chars[-1] != word_chars[-1]:
        raise ValueError("An Example's predicted and reference Docs have different texts.")
    # The later words of a multiword token have no characters, and belong to the first.
    opens = np.array([bool(surface) for surface in table.surface])
    word_chars, unit_chars = word_chars[:-1][opens][opens.cumsum() - 1], unit_chars[:-1]
    unit = unit_chars.searchsorted(word_chars, "right") - 1
    names = [treebank_of(example.reference) for example in examples]
    treebanks = numbered(names, inventory.treebanks).clip(min=0)[doc_of]
    text = batch_of(docs, table, type_cache)._replace(token=units.token[unit], treebanks=treebanks)
    return Reference(examples, table, text, doc_of, units, unit, word_chars, unit_chars)


def numbered(values: Sequence[str], labels: Sequence[str]) -> Ints:
    """Each value's place among the labels, or IGNORE."""
    numbers = {label: i for i, label in enumerate(labels)}
    return np.array([numbers.get(value, IGNORE) for value in values], np.int64)
