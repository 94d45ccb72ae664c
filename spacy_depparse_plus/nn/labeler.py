"""Labels a tree's arcs with the history of the others (the German thesis, 5.2)."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from ..trees.traversal import breadth_first, levels
from .batching import Bucket
from .biaffine import BiaffineScorer
from .bilstm import INPUT_BOUND, BiLSTM, lstm_step
from .hidden import HiddenLinear
from .indexing import take, without_padding
from .losses import summed_loss
from .network import ARC_KINDS, Network, NetworkInput, arc_kinds
from .spec import Inventory, Sizes

# "local" has no history. It is the baseline of the others.
ORDERS = ("linear", "breadth_first", "tree", "local")
# Distilled parsers are about this much too sure of their arcs.
_SOFTENING = 2.0


class TreeLSTM(nn.Module):
    """Each word continues the state of its head (Zhang et al. 2016)."""

    traced = ("_step",)

    def __init__(self, *, width: int, hidden: int) -> None:
        super().__init__()
        self.width = hidden
        self.inputs = HiddenLinear(width, 4 * hidden, bias=False)
        self.recurrent = HiddenLinear(hidden, 4 * hidden)

    def forward(self, vectors: Tensor, heads: Ints) -> Tensor:
        """Pass each word's state down to its children.

        vectors: (words, width) -> (words, hidden)
        """
        gates, place = self.inputs(vectors).float(), np.zeros(len(heads), np.int64)
        cell = gates.new_zeros(1, self.width)
        states, order = [cell], levels(heads)
        for words in order:
            state, cell = self._step(gates, states[-1], cell, words, place[heads[words]])
            states.append(state)
            place[words] = np.arange(len(words))
        return take(torch.cat(states[1:]), np.concatenate(order).argsort())

    def _step(
        self, gates: Tensor, state: Tensor, cell: Tensor, words: Ints, above: Ints
    ) -> tuple[Tensor, Tensor]:
        return lstm_step(take(gates, words) + self.recurrent(take(state, above)), take(cell, above))


class LabelerNetwork(Network):
    """If `guided`, a biaffine labeler proposes labels, and the history corrects its scores."""

    def __init__(self, *, sizes: Sizes, inventory: Inventory) -> None:
        super().__init__(sizes=sizes, inventory=inventory)
        hidden, labels = sizes.top_width, len(inventory.deprels)
        width = 2 * hidden
        self.project = HiddenLinear(self.width, 2 * width)
        self.kinds = nn.Parameter(0.1 * torch.randn(ARC_KINDS, width))
        self.arc_norm = nn.LayerNorm(width)
        self.history: BiLSTM | TreeLSTM | None = None
        if sizes.kind == "tree":
            self.history = TreeLSTM(width=width, hidden=hidden)
        elif sizes.kind != "local":
            self.history = BiLSTM(width=width, hidden=hidden, depth=1)
        self.merge = HiddenLinear(width + (self.history.width if self.history else 0), width)
        self.label = nn.Linear(width, labels)
        nn.init.zeros_(self.label.weight)
        if sizes.guided:
            self.scorer = BiaffineScorer(sizes, width=self.width, labels=labels)
            self.proposals = nn.Linear(labels, width)

    def forward(self, words: NetworkInput, heads: Ints) -> tuple[Tensor, Tensor]:
        """Score the labels of the given arcs.

        heads: (words,), a forest
        returns: label scores (words, labels), and how likely the guide finds each arc (words,)
        """
        parts = []
        for bucket, states in self.encoded(words):
            count, width = bucket.words.shape
            local = np.where(
                bucket.real, heads[bucket.words] - bucket.words[:, :1], np.arange(width)
            )
            above = (local + np.arange(count)[:, None] * width).ravel()
            dependent, head = self.project(states).flatten(0, 1).chunk(2, -1)
            arcs = dependent + take(head, above) + take(self.kinds, arc_kinds(above))
            proposed: Tensor | float = 0.0
            trust = states.new_ones(count, width, 1)
            if self.sizes.guided:
                every, dependent, head = self.scorer(states)
                every = without_padding(every.detach() / _SOFTENING, bucket.lengths).double()
                trust = every.softmax(-1).gather(2, self.tensor(local[..., None])).float()
                proposed = self.scorer.arc_labels(dependent, head, np.arange(len(above)), above)
                arcs = arcs + 8 * self.proposals(proposed.detach().double().softmax(-1).float())
                proposed = proposed.view(count, width, -1)
            arcs = self.arc_norm(arcs).clamp(-INPUT_BOUND, INPUT_BOUND)
            hidden = arcs.relu() / 2
            if isinstance(self.history, TreeLSTM):
                hidden = torch.cat([hidden, self.history(arcs, above)], -1)
            elif self.history:
                hidden = torch.cat([hidden, self._in_sequence(arcs, above, bucket)], -1)
            hidden = self.merge(self.dropout(hidden.view(count, width, -1)))
            scores = proposed + self.label(nn.functional.leaky_relu(hidden, 0.1))
            parts.append((bucket, torch.cat([scores.float(), trust.float()], -1)))
        both = self.by_word(parts)
        return both[:, :-1], both[:, -1]

    def _in_sequence(self, arcs: Tensor, heads: Ints, bucket: Bucket) -> Tensor:
        """Read the arcs with the BiLSTM, in the labeler's order.

        arcs: (cells, width), heads: (cells,) -> (cells, 2 * top_width)
        """
        count, width = bucket.words.shape
        order = np.arange(count * width)
        if self.sizes.kind == "breadth_first":
            order = breadth_first(heads, np.arange(count + 1) * width)
            # Padding is a row of roots, which must go back to the end.
            order = order[(order // width * 2 + ~bucket.real.ravel()[order]).argsort(kind="stable")]
        ordered = take(arcs, order.reshape(count, width))
        states = self.history(ordered, bucket.lengths)  # type: ignore[misc]
        return take(states.flatten(0, 1), order.argsort())

    def loss(self, words: NetworkInput, heads: Ints, labels: Ints) -> Tensor:
        with self.precision(words):
            return summed_loss(self(words, heads)[0], self.tensor(labels)) / len(heads)
