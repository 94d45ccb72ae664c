"""A CRF over the encoder's states (the German thesis, 6.3.2), with a segmenter of its own."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from ..trees.chains import viterbi
from .hidden import HiddenLinear
from .losses import IGNORE
from .network import Network, NetworkInput
from .segmenter import SegmentationTargets, Segmenter
from .spec import Inventory, Sizes


def log_partitions(scores: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    """The log sum over all sequences, (sentences,). The arguments are those of `viterbi`."""
    first, *others = scores.unbind(1)
    totals = [first + transitions[-1, :-1]]
    for own in others:
        totals.append(own + (totals[-1][..., None] + transitions[:-1, :-1]).logsumexp(1))
    last = torch.stack(totals)[lengths - 1, torch.arange(len(lengths), device=lengths.device)]
    return (last + transitions[:-1, -1]).logsumexp(1)


class FieldNetwork(Network):
    """Tags topological fields with a CRF. It has a segmenter, so that it needs no parser."""

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        count = len(inventory.fields)
        self.segmenter = Segmenter(sizes, splits=inventory.splits)
        self.project = HiddenLinear(self.width, sizes.top_width)
        self.field = nn.Linear(sizes.top_width, count)
        self.transitions = nn.Parameter(torch.zeros(count + 1, count + 1))

    def _scores(self, states: Tensor) -> Tensor:
        return self.field(self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))).float()

    def tag(self, words: NetworkInput) -> Ints:
        """The best field of each word: (words,), into the inventory's fields."""
        found, transitions = np.empty(len(words.types), np.int64), self.transitions.detach().cpu()
        for bucket, states in self.encoded(words):
            tags = viterbi(self._scores(states).cpu().numpy(), transitions.numpy(), bucket.lengths)
            found[bucket.words[bucket.real]] = tags[bucket.real]
        return found

    def loss(self, words: NetworkInput, fields: Ints, segmentation: SegmentationTargets) -> Tensor:
        """The loss of the fields and of the segmenter.

        fields: (words,). A word with IGNORE may have any.
        """
        loss = self.segmenter.loss(segmentation)
        with self.precision(words):
            for bucket, states in self.encoded(words):
                scores, gold = self._scores(states), fields[bucket.words][..., None]
                wrong = self.tensor((gold != IGNORE) & (gold != np.arange(scores.shape[-1])))
                both = torch.cat([scores, scores.masked_fill(wrong, -1e4)])
                lengths = self.tensor(np.tile(bucket.lengths, 2))
                every, right = log_partitions(both, self.transitions, lengths).chunk(2)
                loss = loss + (every - right).sum()
        return loss / len(words.types)
