"""The `tree_reranker` component."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.kbest import stored_lists
from ..corpus.rewrite import stored_probabilities, write_tree
from ..corpus.tokens import Tokens
from ..corpus.words import WordTable
from ..inputs.batches import Reference, WordBatch, numbered
from ..inputs.targets import gold_arcs
from ..nn.losses import IGNORE
from ..nn.network import NetworkInput
from ..nn.rankers import KINDS
from ..nn.rankers.nodes import TAGS
from ..nn.reranker import LOSSES, Lists, RerankerNetwork
from .candidates import Candidates
from .parser import BiaffineParser, last_parser
from .tree_pipe import TreePipe, Trees


class Choice(NamedTuple):
    """The reranker's prediction: the trees that were there, and the best candidates."""

    trees: Trees
    best: Candidates


class TreeReranker(TreePipe[RerankerNetwork]):
    """Gives each sentence the best of the parser's k trees."""

    factory, bundled_kind, kinds = "tree_reranker", "gcn", KINDS

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        if self.cfg["loss"] not in LOSSES:
            raise ValueError(f"loss must be one of {LOSSES}, not {self.cfg['loss']!r}.")

    @property
    def parser(self) -> BiaffineParser:
        return last_parser(self.nlp, self.name, self)

    def candidates(self, docs: Sequence[Doc], table: WordTable) -> Candidates:
        parser = self.parser
        names = [*parser.network.inventory.deprels, "root"]
        self.check_scheme(names)
        found = parser.lists(docs, table, self.cfg["k"])
        labels = np.where(found.heads == np.arange(len(table.form)), len(names) - 1, found.deprels)
        bounds = np.array(table.bounds)
        return Candidates(found.heads, labels, names, found.scores, bounds, found.probabilities)

    def _lists(self, table: WordTable, text: WordBatch, candidates: Candidates) -> Lists:
        known = [*self.network.inventory.deprels, "root"]
        numbers = numbered(candidates.names, known)
        labels = np.where(numbers == IGNORE, len(known), numbers)[candidates.labels]
        tags, hashes = numbered(table.upos, TAGS).clip(min=0), text.type_cache.hashes[text.types, 0]
        return Lists(candidates.heads, labels, tags, hashes, candidates.scores)

    def rank(self, trees: Trees, candidates: Candidates) -> np.ndarray:
        """The network's scores, (trees, sentences)."""
        lists = self._lists(trees.table, trees.text, candidates)
        return self.infer(trees.text, lambda network, x: network(x, lists)).cpu().numpy()

    def predict(self, docs: Iterable[Doc]) -> Choice | None:
        self.parser  # noqa: B018  (its lack explains more than that of a tree)
        if (trees := self.read(docs)) is None:
            return None
        found = self.candidates(trees.text.docs, trees.table)
        best = found.best(self.rank(trees, found), self.calibration.get("weight", 0.5))
        return Choice(trees, found.taken(best))

    def set_annotations(self, docs: Iterable[Doc], scores: Choice | None) -> None:
        if scores is None:
            return
        (table, text, before), best = scores
        tokens, stays, old = (
            Tokens.of(text.docs),
            best.heads[0] == before,
            np.array(table.deprel, object),
        )
        # A labeler may have improved the label of an arc that stays.
        deprels = np.where(stays, old, np.array(best.names, object)[best.labels[0]])
        stays |= self.harmful(scores.trees, best.heads[0], deprels.tolist())[0]
        heads, deprels = np.where(stays, before, best.heads[0]), np.where(stays, old, deprels)
        given = np.nan if best.probabilities is None else best.probabilities[0]
        probabilities = np.where(stays[:, None], stored_probabilities(tokens, text.token), given)
        write_tree(tokens, table, heads, deprels.tolist(), probabilities)

    def _seen(self, deprels: Sequence[str]) -> Sequence[str] | None:
        """The labels, if the network tells trees apart by them."""
        return None if self.network.sizes.kind.startswith("rcnn") else deprels

    def objective(
        self, reference: Reference
    ) -> Callable[[RerankerNetwork, NetworkInput], torch.Tensor]:
        table, text = reference.table, reference.text
        gold = gold_arcs(reference, self.network.inventory)[0]
        whole = np.minimum.reduceat(gold, text.bounds[:-1]) != IGNORE
        gold = np.where(whole.repeat(np.diff(text.bounds)), gold, np.arange(len(gold)))
        found = self._training_lists(reference).after(gold, table.deprel)
        errors = np.where(whole, found.errors(gold, self._seen(table.deprel)), -1)
        loss = partial(RerankerNetwork.loss, kind=self.cfg["loss"], margin=self.cfg["margin"])
        return partial(loss, lists=self._lists(table, text, found), errors=errors)

    def _training_lists(self, reference: Reference) -> Candidates:
        """The lists that the references bring, or else the parser's, down-sampled."""
        text, k = reference.text, self.cfg["k"]
        if self.network.sizes.kind == "iornn":  # it learns from gold trees alone
            none = np.zeros((0, len(text.types)), np.int64)
            return Candidates(none, none, [], np.zeros((0, len(text.bounds) - 1)), text.bounds)
        if given := stored_lists([x.reference for x in reference.examples], text.bounds, k):
            found = Candidates(*given, text.bounds)
        else:
            found = self.candidates(text.docs, reference.table._replace(token=text.token.tolist()))
        return found.sampled(self.cfg["sample"] or k)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Choose the weight of the network's score in its mixture with the parser's."""
        trees, heads, deprels = self.with_gold(examples)
        found = self.candidates(trees.text.docs, trees.table)
        errors = found.errors(heads, self._seen(deprels))
        self.calibration["weight"] = found.best_weight(self.rank(trees, found), errors)
