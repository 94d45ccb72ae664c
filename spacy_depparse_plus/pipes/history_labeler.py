"""The `history_labeler` component."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.rewrite import write_labels
from ..inputs.batches import Reference, joined_words, numbered
from ..inputs.targets import gold_arcs
from ..lang.clauses import universal
from ..nn.labeler import ORDERS, LabelerNetwork
from ..nn.losses import IGNORE, log_softmax
from ..nn.network import NetworkInput
from ..trees.arrays import Floats, Ints
from ..trees.traversal import distinct_labels
from .parser import TEMPERATURES
from .tree_pipe import TreePipe, Trees

_BONUSES = 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0
# Some verbs do have two objects. A label stays if it is this much likelier than any other.
_SURE = 0.35


class Labels(NamedTuple):
    """The labeler's prediction: a label and its probability for each word of the trees."""

    trees: Trees
    deprels: list[str]
    probabilities: Floats


class HistoryLabeler(TreePipe[LabelerNetwork]):
    """Relabels a tree, and never moves a head."""

    factory, bundled_kind, kinds = "history_labeler", "breadth_first", ORDERS

    def predict(self, docs: Iterable[Doc]) -> Labels | None:
        if (trees := self.read(docs)) is None:
            return None
        scores, trust = self._scores(trees)
        best, probabilities = self._choose(trees, scores, trust, **self.calibration)
        names = self.network.inventory.deprels
        deprels, old = np.array(names, object)[best], np.array(trees.table.deprel, object)
        # First the words at fault keep their label and, if that is not enough, their sentence.
        for part in (1, 0) if self.cfg["unique"] else ():
            if not np.count_nonzero(
                stays := self.harmful(trees, trees.heads, deprels.tolist())[part]
            ):
                break
            stays &= deprels != old
            deprels[stays], probabilities[stays] = old[stays], np.nan
        return Labels(trees, deprels.tolist(), probabilities)

    def set_annotations(self, docs: Iterable[Doc], scores: Labels | None) -> None:
        if scores is not None:
            trees, deprels, probabilities = scores
            write_labels(trees.text.docs, trees.table, deprels, probabilities)

    def _scores(self, trees: Trees) -> list[Floats]:
        found = self.infer(trees.text, lambda network, words: network(words, trees.heads))
        return [x.cpu().numpy() for x in found]

    def _choose(
        self,
        trees: Trees,
        scores: Floats,
        trust: Floats,
        *,
        bonus: float = 0.0,
        temperature: float = 1.0,
    ) -> tuple[Ints, Floats]:
        """The labels and their probabilities. `bonus` goes to the label that the parser chose."""
        deprels = self.network.inventory.deprels
        given = numbered(trees.table.deprel, deprels)[:, None] == np.arange(len(deprels))
        probabilities = np.exp(log_softmax((scores + np.float32(bonus) * given) / temperature))
        # An outer subject is UD's own way to give a predicate a second one.
        groups = numbered(
            [x if x.endswith(":outer") else universal(x) for x in deprels], self.cfg["unique"]
        )
        # Of two subjects, one often belongs to another verb, and that one should give way.
        best = distinct_labels(probabilities * (trust[:, None] + 1e-6), trees.heads, groups, _SURE)
        return best, probabilities[np.arange(len(best)), best]

    def objective(
        self, reference: Reference
    ) -> Callable[[LabelerNetwork, NetworkInput], torch.Tensor]:
        heads, labels = gold_arcs(reference, self.network.inventory)
        given = heads
        if all(doc.has_annotation("DEP", require_complete=True) for doc in reference.text.docs):
            # An annotating parser's trees show the labeler the errors that it will meet.
            table = joined_words(reference.text.docs)[0]
            if (table.form, table.bounds) == (reference.table.form, reference.table.bounds):
                given = np.asarray(table.head)
        labels = np.where(given == heads, labels, IGNORE)
        given = np.where(given < 0, np.arange(len(given)), given)
        return partial(LabelerNetwork.loss, heads=given, labels=labels)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Choose the bonus for the parser's label, and the temperature of `dep_prob`."""
        trees, heads, gold = self.with_gold(examples)
        names = np.array(list(map(universal, self.network.inventory.deprels)))
        counts = (heads == trees.heads) & (heads != np.arange(len(heads)))

        scores, trust = self._scores(trees)

        def errors(bonus: float, temperature: float) -> tuple[int, float]:
            best, sure = self._choose(trees, scores, trust, bonus=bonus, temperature=temperature)
            right = names[best] == gold
            return int((~right[counts]).sum()), float(((sure - right)[counts] ** 2).sum())

        bonus = min(_BONUSES, key=lambda x: errors(x, 1.0)[0])
        temperature = min(TEMPERATURES, key=lambda x: errors(bonus, x)[1])
        self.calibration.update(bonus=bonus, temperature=temperature)
