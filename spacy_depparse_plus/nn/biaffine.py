"""Deep biaffine arcs and labels (Dozat and Manning 2017)."""

import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .bilstm import SequenceDropout
from .graph import GraphScorer
from .hidden import HiddenLinear
from .indexing import distances, take
from .spec import Sizes

# Arcs longer than this share one distance bias.
REACH = 16


class PairScores(nn.Module):
    """All dot products between two sets of vectors."""

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """Score every pair of words in each sentence.

        left, right: (sentences, words, width) -> (sentences, words, words)
        """
        return left @ right.mT


class Biaffine(nn.Linear):
    """A linear layer on the outer product of two vectors, each with a 1 appended."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__((width + 1) ** 2, outputs)

    def forward(self, left: Tensor, right: Tensor) -> Tensor:  # type: ignore[override]
        """The biaffine product of each pair of vectors.

        left, right: (..., width) -> (..., outputs)
        """
        product = with_one(left)[..., :, None] * with_one(right)[..., None, :]
        return super().forward(product.flatten(-2))


def with_one(vectors: Tensor) -> Tensor:
    return nn.functional.pad(vectors, (0, 1), value=1.0)


class BiaffineScorer(GraphScorer):
    """The deep biaffine scorer of arcs and labels (Dozat and Manning 2017)."""

    traced: tuple[str, ...] = "_scores", "label_scores", "arc_labels"

    def __init__(self, sizes: Sizes, *, width: int, labels: int) -> None:
        super().__init__()
        self.widths = [sizes.arc_width] * 2 + [sizes.label_width] * 2
        self.project = HiddenLinear(width, sum(self.widths))
        self.dropout = SequenceDropout(0.0)
        self.arc = nn.Linear(sizes.arc_width, sizes.arc_width)
        self.pairs = PairScores()
        self.distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.label = Biaffine(sizes.label_width, labels)
        for parameter in (*self.arc.parameters(), *self.label.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self._scores(states, distances(states.shape[1], REACH))

    def _scores(self, states: Tensor, distance: Ints) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))
        dependent, head, label_dependent, label_head = hidden.split(self.widths, -1)
        arcs = self.pairs(self.arc(dependent), head) + take(self.distance, distance)
        return arcs, label_dependent, label_head

    def label_scores(self, dependent: Tensor, head: Tensor) -> Tensor:
        return self.label(dependent, head)
