"""Deep biaffine arcs and labels (Dozat and Manning 2017)."""

import torch
from torch import Tensor, nn

from .attention import distances
from .bilstm import SequenceDropout
from .graph import GraphScorer
from .spec import Sizes

# Arcs longer than this share one distance bias.
REACH = 16


class PairScores(nn.Module):
    """All dot products between two sets of vectors."""

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """left, right: (sentences, words, width) -> (sentences, words, words)"""
        return left @ right.mT


class BiaffineScorer(GraphScorer):
    def __init__(self, sizes: Sizes, *, width: int, labels: int) -> None:
        super().__init__()
        self.widths = [sizes.arc_width] * 2 + [sizes.label_width] * 2
        self.project = nn.Linear(width, sum(self.widths))
        self.dropout = SequenceDropout(0.0)
        self.arc = nn.Linear(sizes.arc_width, sizes.arc_width)
        self.pairs = PairScores()
        self.distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.label = nn.Linear((sizes.label_width + 1) ** 2, labels)
        for parameter in (*self.arc.parameters(), *self.label.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))
        dependent, head, label_dependent, label_head = hidden.split(self.widths, -1)
        distance = distances(states.shape[1], REACH, states.device)
        arcs = self.pairs(self.arc(dependent), head) + self.distance[distance]
        return arcs, label_dependent, label_head

    def label_scores(self, dependent: Tensor, head: Tensor) -> Tensor:
        dependent, head = (nn.functional.pad(x, (0, 1), value=1.0) for x in (dependent, head))
        return self.label((dependent[..., :, None] * head[..., None, :]).flatten(-2))
