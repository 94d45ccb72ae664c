"""Scores the heads of prepositional phrases (the German thesis, 6.2.2 and 6.4)."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints, run_of
from .associations import SCORES, association_scores
from .biaffine import REACH
from .hidden import HiddenLinear
from .indexing import take
from .losses import summed_loss
from .network import Network, NetworkInput
from .spec import Inventory, Sizes

_PAIRS_AT_ONCE = 2**13
# Brings the last two association scores, which are in nats, to the range of the others.
_SCALES = torch.tensor([1.0, 1.0, 1.0, 0.1, 0.1])


class Phrases(NamedTuple):
    """The prepositional phrases of a batch, with their possible heads.

    objects, prepositions: (phrases,), words
    bounds: where each phrase's candidates start, and the last one's end
    candidates: (pairs,), words, ascending for each phrase
    """

    objects: Ints
    prepositions: Ints
    bounds: Ints
    candidates: Ints

    @property
    def phrase_of(self) -> Ints:
        return run_of(self.bounds)


class PairBiaffine(nn.Module):
    """PP-BIAFFINE (equations 6.21 and 6.23).

    The object's term has the form and the names of the biaffine parser's arc score, so a
    network that starts from a parser starts from its scores.
    """

    def __init__(self, sizes: Sizes, width: int) -> None:
        super().__init__()
        size = sizes.arc_width
        self.project, self.arc = HiddenLinear(width, 2 * size), nn.Linear(size, size)
        self.marker, self.marker_arc = nn.Linear(width, size), nn.Linear(size, size, bias=False)
        self.distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.extra = nn.Parameter(torch.zeros(SCORES + 2))
        self.dropout = nn.Dropout(0.0)
        for parameter in (*self.arc.parameters(), *self.marker_arc.parameters()):
            nn.init.zeros_(parameter)

    def _hidden(self, layer: nn.Module, states: Tensor) -> Tensor:
        return self.dropout(nn.functional.leaky_relu(layer(states), 0.1))

    def read(self, states: Tensor, objects: Tensor, prepositions: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors from which pairs are scored.

        states: (words, width) -> a vector for each phrase, and one for each word as a head
        """
        dependent, head = self._hidden(self.project, states).chunk(2, -1)
        marker = self._hidden(self.marker, states[prepositions])
        return self.arc(dependent[objects]) + self.marker_arc(marker), head

    def forward(self, phrases: Tensor, heads: Tensor, offsets: Tensor, extra: Tensor) -> Tensor:
        """Each has a row for each pair. `offsets` lead from the object to the candidate."""
        distance = self.distance[offsets.clamp(-REACH, REACH) + REACH]
        # The factor lets these few weights grow as fast as the others' effect does.
        return (phrases * heads).float().sum(-1) + distance + 10 * (extra * self.extra).sum(-1)


class FeedForward(nn.Module):
    """PP-REP: one hidden layer over the three words and the pair's features."""

    def __init__(self, sizes: Sizes, width: int) -> None:
        super().__init__()
        size = sizes.arc_width
        self.phrase, self.head = nn.Linear(2 * width, size), nn.Linear(width, size)
        self.extra, self.output = nn.Linear(SCORES + 2, size), nn.Linear(size, 1)

    def read(self, states: Tensor, objects: Tensor, prepositions: Tensor) -> tuple[Tensor, Tensor]:
        return self.phrase(torch.cat([states[objects], states[prepositions]], 1)), self.head(states)

    def forward(self, phrases: Tensor, heads: Tensor, offsets: Tensor, extra: Tensor) -> Tensor:
        return self.output((phrases + heads + 5 * self.extra(extra)).relu())[:, 0].float()


KINDS: dict[str, type[PairBiaffine | FeedForward]] = {
    "pp_biaffine": PairBiaffine,
    "pp_rep": FeedForward,
}


class AttachmentNetwork(Network):
    """Scores the possible heads of prepositional phrases."""

    triple_keys: Tensor
    triple_levels: Tensor

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        self.scorer: PairBiaffine | FeedForward = KINDS[sizes.kind](sizes, self.width)
        self.register_buffer("triple_keys", torch.zeros(sizes.associations, dtype=torch.int32))
        self.register_buffer("triple_levels", torch.zeros(sizes.associations, dtype=torch.uint8))

    def forward(self, words: NetworkInput, phrases: Phrases, hashes: Ints) -> Tensor:
        """Score each pair of a phrase and a possible head.

        hashes: (words,) -> scores (pairs,)
        """
        states = self.by_word(list(self.encoded(words)))
        objects, prepositions, _, candidates = phrases
        own, heads = self.scorer.read(states, self.tensor(objects), self.tensor(prepositions))
        phrase, extra, parts = phrases.phrase_of, self._pair_features(phrases, hashes), []
        for start in range(0, len(phrase), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            vectors = take(own, phrase[some]), take(heads, candidates[some])
            offsets = self.tensor(candidates[some] - objects[phrase[some]])
            parts.append(self.scorer(*vectors, offsets, extra[some]))
        return torch.cat(parts)

    def _pair_features(self, phrases: Phrases, hashes: Ints) -> Tensor:
        """The numbers that describe each pair besides its vectors.

        (pairs, SCORES + 2): the associations, then the distance in words and in candidates
        """
        phrase, candidates = phrases.phrase_of, phrases.candidates
        prepositions = phrases.prepositions[phrase]
        features = np.zeros((len(phrase), SCORES + 2), np.float32)
        if self.sizes.associations:
            triples = hashes[np.stack([candidates, prepositions, phrases.objects[phrase]], 1)]
            table = self.triple_keys.cpu().numpy(), self.triple_levels.cpu().numpy()
            features[:, :SCORES] = association_scores(triples, *table) * _SCALES.numpy()
        follows = candidates > prepositions
        before = np.bincount(phrase, ~follows)[phrase]
        rank = np.arange(len(phrase)) - phrases.bounds[phrase] - before + follows
        for column, distance in enumerate((candidates - prepositions, rank), SCORES):
            features[:, column] = np.sign(distance) * np.log1p(abs(distance)) / 4
        return self.tensor(features)

    def loss(self, words: NetworkInput, phrases: Phrases, hashes: Ints, gold: Ints) -> Tensor:
        """The loss of choosing each phrase's head.

        gold: (phrases,), the place of the right head among each one's candidates
        """
        with self.precision(words):
            flat = self(words, phrases, hashes)
        phrase, right = phrases.phrase_of, self.tensor(gold)
        column = np.arange(len(phrase)) - phrases.bounds[phrase]
        scores = flat.new_full((len(gold), int(column.max()) + 1), -torch.inf)
        scores = scores.index_put((self.tensor(phrase), self.tensor(column)), flat)
        if self.sizes.kind == "pp_biaffine":
            return summed_loss(scores, right) / len(gold)
        hinges = (scores - scores.gather(1, right[:, None]) + 1).relu()
        return hinges.scatter(1, right[:, None], 0).sum() / len(gold)
