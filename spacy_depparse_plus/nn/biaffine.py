"""Deep biaffine arcs and labels (Dozat and Manning 2017)."""

import torch
from torch import Tensor, nn

from ..trees.decoding import best_trees
from .bilstm import SequenceDropout
from .losses import IGNORE, summed_loss

# Arcs longer than this share one distance bias.
_REACH = 16


class PairScores(nn.Module):
    """All dot products between two sets of vectors."""

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        """left, right: (sentences, words, width) -> (sentences, words, words)"""
        return left @ right.mT


class BiaffineScorer(nn.Module):
    """Scores every head for every word, and then the labels of the chosen arcs.

    A word's arc to itself stands for its being the root, which has no label to choose.
    """

    def __init__(self, *, width: int, arc_width: int, label_width: int, labels: int) -> None:
        super().__init__()
        self.widths = [arc_width, arc_width, label_width, label_width]
        self.project = nn.Linear(width, sum(self.widths))
        self.dropout = SequenceDropout(0.0)
        self.arc = nn.Linear(arc_width, arc_width)
        self.pairs = PairScores()
        self.distance = nn.Parameter(torch.zeros(2 * _REACH + 1))
        self.label = nn.Linear((label_width + 1) ** 2, labels)
        for parameter in (*self.arc.parameters(), *self.label.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """states: (sentences, words, width)
        returns: arc scores (sentences, dependents, heads), and each word's vectors for
            labelling as a dependent and as a head (sentences, words, label_width)
        """
        hidden = self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))
        dependent, head, label_dependent, label_head = hidden.split(self.widths, -1)
        position = torch.arange(states.shape[1], device=states.device)
        distance = (position - position[:, None]).clamp(-_REACH, _REACH) + _REACH
        arcs = self.pairs(self.arc(dependent), head) + self.distance[distance]
        return arcs, label_dependent, label_head

    def label_scores(self, dependent: Tensor, head: Tensor, heads: Tensor) -> Tensor:
        """heads: (sentences, words) -> (sentences, words, labels)"""
        head = head.gather(1, heads[..., None].expand_as(head))
        dependent, head = (nn.functional.pad(x, (0, 1), value=1.0) for x in (dependent, head))
        return self.label((dependent[..., :, None] * head[..., None, :]).flatten(-2))

    def loss(self, states: Tensor, real: Tensor, heads: Tensor, labels: Tensor) -> Tensor:
        """real, heads, labels: (sentences, words); IGNORE marks what is not annotated"""
        arcs, dependent, head = self(states)
        arcs = arcs.masked_fill(~real[:, None, :], -torch.inf)
        scores = self.label_scores(dependent, head, heads.where(heads != IGNORE, 0))
        return summed_loss(arcs, heads) + summed_loss(scores, labels)

    def decode(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The best heads (sentences, words) and their label scores (sentences, words, labels)."""
        arcs, dependent, head = self(states)
        trees = best_trees(arcs.cpu().numpy(), lengths.cpu().numpy())
        heads = torch.from_numpy(trees).to(states.device)
        return heads, self.label_scores(dependent, head, heads)
