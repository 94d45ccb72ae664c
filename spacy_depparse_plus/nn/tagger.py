"""UPOS with features, and XPOS."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .bilstm import SequenceDropout


class BundleScorer(nn.Module):
    """A linear layer over bundles like `NOUN|Case=Dat`, whose parts share their weights.

    Rare bundles learn from their parts, and only combinations that occur can be chosen.
    """

    membership: Tensor

    def __init__(self, *, width: int, bundles: Sequence[str]) -> None:
        super().__init__()
        column: dict[str, int] = {}
        cells = [
            (row, column.setdefault(part, len(column)))
            for row, bundle in enumerate(bundles)
            for part in bundle.split("|")
        ]
        membership = torch.zeros(len(bundles), len(column))
        membership[tuple(torch.tensor(cells).T)] = 1.0
        self.register_buffer("membership", membership, persistent=False)
        self.parts = nn.Parameter(torch.zeros(len(column), width))
        self.bias = nn.Parameter(torch.zeros(len(bundles)))

    @property
    def weight(self) -> Tensor:
        return self.membership @ self.parts

    def forward(self, vectors: Tensor) -> Tensor:
        """vectors: (..., width) -> (..., bundles)"""
        return nn.functional.linear(vectors, self.weight, self.bias)


class Tagger(nn.Module):
    traced = ("forward",)

    def __init__(self, *, width: int, hidden: int, bundles: Sequence[str], tags: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, hidden)
        self.dropout = SequenceDropout(0.0)
        self.bundle = BundleScorer(width=hidden, bundles=bundles)
        self.tag = nn.Linear(hidden, tags)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """states: (sentences, words, width) -> scores of the bundles and of the tags"""
        hidden = self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))
        return self.bundle(hidden), self.tag(hidden)
