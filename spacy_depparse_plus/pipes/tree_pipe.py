"""What the components after a parser share: reading its trees, and refusing the wrong ones."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.words import WordTable
from ..inputs.asides import without_asides
from ..inputs.batches import MAX_WORDS, WordBatch, batch_of, joined_words, read_reference
from ..inputs.targets import gold_arcs
from ..lang.clauses import UNIVERSAL, universal
from ..nn.losses import IGNORE
from ..trees.arrays import UNKNOWN, Bools, Ints, is_rooted, run_of
from .base import N, NetworkPipe


class Trees(NamedTuple):
    """The words of some Docs. `heads` is the table's column as an array."""

    table: WordTable
    text: WordBatch
    heads: Ints


class TreePipe(NetworkPipe[N]):
    """A component that works on the trees of a parser before it."""

    def read(self, docs: Iterable[Doc]) -> Trees | None:
        """The checked trees of some Docs. None if they have no words."""
        docs = list(docs)
        table = joined_words(docs)[0] if docs else None
        if table is None or not table.form:
            return None
        table = without_asides(docs, table)[0]
        with self._lock.held:
            text = batch_of(docs, table, self.cache.type_cache())
        heads = np.asarray(table.head)
        sentence = run_of(text.bounds)
        if (heads == UNKNOWN).any():
            raise ValueError(
                f"{self.name} needs a head and a label on every token. Add it after a parser, as "
                'in nlp.add_pipe("biaffine_parser").'
            )
        if (sentence[heads] != sentence).any() or not is_rooted(heads, MAX_WORDS).all():
            raise ValueError(f"{self.name} needs trees, and these heads form none. Parse again.")
        self.check_scheme(set(table.deprel))
        return Trees(table, text, heads)

    def harmful(self, trees: Trees, heads: Ints, deprels: Sequence[str]) -> tuple[Bools, Bools]:
        """Where new arcs would leave a sentence with more faults by the rules of UD.

        returns: true for all words of those sentences, and true for the ones at fault among them
        """
        table, lang, is_worse = trees.table, self.vocab.lang, np.zeros(len(heads), bool)
        if not self.network.inventory.is_valid_ud:
            return is_worse, is_worse
        if np.count_nonzero(after := table.faults(heads, deprels, lang)):
            before = table.faults(trees.heads, table.deprel, lang)
            is_worse = (table.by_sentence(after) > table.by_sentence(before)).repeat(
                np.diff(table.bounds)
            )
        return is_worse, is_worse & after

    def check_scheme(self, deprels: Iterable[str]) -> None:
        known = {"root", "dep", *map(universal, self.network.inventory.deprels)}
        known |= UNIVERSAL if known <= UNIVERSAL else set()
        if foreign := sorted(x for x in deprels if universal(x) not in known):
            raise ValueError(
                f"{self.name} was trained on another scheme, without the labels {foreign[:5]}. "
                'Put nlp.add_pipe("biaffine_parser") before it, or train it on such trees.'
            )

    def with_gold(self, examples: Sequence[Example]) -> tuple[Trees, Ints, list[str]]:
        """The predicted trees, with the heads and universal labels of the same gold words."""
        inventory = self.network.inventory
        docs = [example.predicted for example in examples]
        trees = self.read(docs)
        reference = read_reference(examples, inventory, self.cache.type_cache())
        whole = joined_words(docs)[0] if trees else None
        if not (trees and whole and reference) or whole.bounds != reference.table.bounds:
            raise ValueError("To calibrate, the examples need the gold words and sentences.")
        places = without_asides(docs, whole)[1]
        heads = gold_arcs(reference, inventory, strict=False)[0][places]
        heads = np.where(np.isin(heads, places), places.searchsorted(heads), IGNORE)
        return trees, heads, [universal(reference.table.deprel[i]) for i in places.tolist()]
