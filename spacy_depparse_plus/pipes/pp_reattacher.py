"""The `pp_reattacher` component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.rewrite import stored_probabilities, write_candidates, write_tree
from ..corpus.stores import CANDIDATES, WORDS
from ..corpus.tokens import Tokens
from ..corpus.words import WordTable
from ..inputs.batches import Reference, WordBatch
from ..inputs.features import given_fields
from ..inputs.fixed import constraints
from ..inputs.targets import gold_arcs
from ..lang.clauses import clause_heads
from ..lang.prepositions import NOUNS, VERBS, field_candidates, find_phrases, label_under
from ..nn.attachment import KINDS, AttachmentNetwork, Phrases
from ..nn.losses import IGNORE
from ..nn.network import NetworkInput
from ..trees.arrays import UNKNOWN, Floats, Ints, offsets
from ..trees.moves import moved, possible_heads
from .tree_pipe import TreePipe, Trees

MODES = ("all", "nouns_and_verbs")
_BONUSES = 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0
# Less likely heads are left out of `token._.pp_candidates`.
_LEAST = 0.01


class Attachments(NamedTuple):
    """The reattacher's prediction.

    probabilities: (pairs,); heads: (words,), after the moves
    """

    trees: Trees
    phrases: Phrases
    probabilities: Floats
    heads: Ints


class PPReattacher(TreePipe[AttachmentNetwork]):
    """Moves prepositional phrases to likelier heads."""

    factory, bundled_kind, kinds = "pp_reattacher", "pp_biaffine", KINDS

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        if self.cfg["mode"] not in MODES:
            raise ValueError(f"mode must be one of {MODES}, not {self.cfg['mode']!r}.")

    def extensions(self) -> list[str]:
        return [WORDS, CANDIDATES]

    def phrases(
        self, table: WordTable, text: WordBatch, heads: Ints, *, add_own: bool = True
    ) -> Phrases:
        """Find the prepositional phrases, and their possible heads.

        add_own: a phrase's present head is a candidate, whatever the field rules say
        """
        objects, prepositions = find_phrases(heads, table.deprel, table.upos)
        bounds, candidates = possible_heads(objects, heads, text.bounds)
        if self.network.sizes.kind == "pp_rep" and len(objects):
            fields = given_fields(text, self.name)
            owners = clause_heads(heads.tolist(), table.deprel, table.xpos)
            lists = []
            for i, words in enumerate(np.split(candidates, bounds[1:-1])):
                found = field_candidates(
                    prepositions[i], words.tolist(), table.upos, fields, owners
                )
                lists.append(sorted({*found, heads[objects[i]]} if add_own else found))
            bounds = offsets(np.array(list(map(len, lists))))
            candidates = np.array([word for found in lists for word in found], np.int64)
        return Phrases(objects, prepositions, bounds, candidates)

    def score_pairs(self, text: WordBatch, phrases: Phrases) -> Floats:
        if not len(phrases.candidates):
            return np.zeros(0, np.float32)
        hashes = text.type_cache.hashes[text.types, 0]
        scores = self.infer(text, lambda network, words: network(words, phrases, hashes))
        return scores.cpu().numpy()

    def predict(self, docs: Iterable[Doc]) -> Attachments | None:
        if (trees := self.read(docs)) is None:
            return None
        phrases = self.phrases(*trees)
        scores = self.score_pairs(trees.text, phrases)
        return self._attach(trees, phrases, scores, self.calibration.get("bonus", 0.0))

    def _attach(self, trees: Trees, phrases: Phrases, scores: Floats, bonus: float) -> Attachments:
        """Move the phrases whose best head is another.

        `bonus` goes to the parser's choice, which knows what this network does not.
        """
        if not len(scores):
            return Attachments(trees, phrases, scores, trees.heads)
        phrase, starts = phrases.phrase_of, phrases.bounds[:-1]
        present = trees.heads[phrases.objects]
        is_present = phrases.candidates == present[phrase]
        scores = scores.astype(np.float64) + bonus * is_present
        weights = np.exp(scores - np.maximum.reduceat(scores, starts)[phrase])
        best = np.lexsort((~is_present, -scores, phrase))[starts]
        gains = scores[best] - scores[is_present]
        if self.cfg["mode"] != "all":
            gains *= [trees.table.upos[head] in NOUNS + VERBS for head in present.tolist()]
        if fixed := constraints(trees.text.docs, trees.text.token, trees.text.bounds):
            gains *= fixed.wanted[phrases.objects] == UNKNOWN
        # The surest first, because one move can rule out another.
        order = (-gains).argsort(kind="stable")[: np.count_nonzero(gains)]
        heads = moved(trees.heads, phrases.objects[order], phrases.candidates[best[order]])
        probabilities = weights / np.bincount(phrase, weights)[phrase]
        return Attachments(trees, phrases, probabilities.astype(np.float32), heads)

    def set_annotations(self, docs: Iterable[Doc], scores: Attachments | None) -> None:
        if scores is None:
            return
        (table, text, before), phrases, probabilities, heads = scores
        tokens, objects = Tokens.of(text.docs), phrases.objects[phrases.phrase_of]
        if np.count_nonzero(heads != before):
            heads = np.where(
                self.harmful(scores.trees, heads, _labels(table, heads))[0], before, heads
            )
        if len(changed := (heads != before).nonzero()[0]):
            stored = stored_probabilities(tokens, text.token)
            chosen = (heads[objects] == phrases.candidates) & (heads != before)[objects]
            stored[changed, 0] = np.where(
                np.isnan(stored[changed, 0]), np.nan, probabilities[chosen]
            )
            stored[changed, 1] = np.nan
            write_tree(tokens, table, heads, _labels(table, heads), stored)
        likely = probabilities >= _LEAST
        pairs = text.token[objects[likely]], text.token[phrases.candidates[likely]]
        write_candidates(tokens, *pairs, probabilities[likely])

    def objective(
        self, reference: Reference
    ) -> Callable[[AttachmentNetwork, NetworkInput], torch.Tensor] | None:
        text, heads = reference.text, gold_arcs(reference, self.network.inventory)[0]
        heads = np.where(heads == IGNORE, np.arange(len(heads)), heads)
        phrases = self.phrases(reference.table, text, heads)
        if not len(phrases.objects):
            return None
        right = (phrases.candidates == heads[phrases.objects][phrases.phrase_of]).nonzero()[0]
        hashes, gold = text.type_cache.hashes[text.types, 0], right - phrases.bounds[:-1]
        return partial(AttachmentNetwork.loss, phrases=phrases, hashes=hashes, gold=gold)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Choose the bonus for the parser's choice; of equals, the one that moves least."""
        trees, gold, _ = self.with_gold(examples)
        phrases = self.phrases(*trees)
        scores = self.score_pairs(trees.text, phrases)
        self.calibration["bonus"] = max(
            reversed(_BONUSES),
            key=lambda x: (self._attach(trees, phrases, scores, x).heads == gold).sum(),
        )

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
        base: str | None = None,
        segmenter: str | None = None,
        frozen: Sequence[str] = (),
        associations: str | None = None,
    ) -> None:
        """Start a new network, as every component does.

        associations: a file from `depparse-plus workflow count-triples`
        """
        counts = load_file(Path(associations)) if associations else {}
        size = len(counts.get("triple_keys", ()))
        self.model.attrs["sizes"] = replace(self.model.attrs["sizes"], associations=size)
        earlier = self.weights.shim.module
        super().initialize(
            get_examples, nlp=nlp, corpus=corpus, base=base, segmenter=segmenter, frozen=frozen
        )
        if counts and self.network is not earlier and self.network.sizes.associations == size:
            self.network.load_state_dict(counts, strict=False)


def _labels(table: WordTable, heads: Ints) -> list[str]:
    """The table's labels, after its phrases have moved to these heads."""
    deprels = list(table.deprel)
    predicates = {table.head[word] for word, deprel in enumerate(deprels) if deprel == "cop"}
    for word in (heads != table.head).nonzero()[0].tolist():
        is_predicate = heads[word] in predicates and word < heads[word]
        deprels[word] = label_under(deprels[word], table.upos[heads[word]], is_predicate)
    return deprels
