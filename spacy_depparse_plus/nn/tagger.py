"""UPOS with features, and XPOS."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..trees.arrays import Ints
from .bilstm import SequenceDropout
from .composed import Composed
from .hidden import HiddenLinear
from .indexing import take

# How well a bundle fits what the lexicon knows of a word.
UNLISTED, CONTRADICTED, POSSIBLE, SAME_FEATURES, LISTED = range(5)
_FIRST_BONUSES = [0.0, -3.0, 0.0, 1.5, 2.5]


class BundleScorer(Composed):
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
        self.out_features = len(bundles)
        membership = torch.zeros(len(bundles), len(column))
        membership[tuple(torch.tensor(cells).T)] = 1.0
        self.register_buffer("membership", membership, persistent=False)
        self.parts = nn.Parameter(torch.zeros(len(column), width))
        self.bias = nn.Parameter(torch.zeros(len(bundles)))

    @property
    def weight(self) -> Tensor:
        return self.membership @ self.parts

    def forward(self, vectors: Tensor) -> Tensor:
        """Score every bundle.

        vectors: (..., width) -> (..., bundles)
        """
        return nn.functional.linear(vectors, self.weight, self.bias)


class Tagger(nn.Module):
    """Scores each word's bundle and its XPOS."""

    traced = ("forward",)

    def __init__(
        self, *, width: int, hidden: int, bundles: Sequence[str], tags: int, has_lexicon: bool
    ) -> None:
        super().__init__()
        self.bonuses = nn.Parameter(torch.tensor(_FIRST_BONUSES)) if has_lexicon else None
        self.project = HiddenLinear(width, hidden)
        self.dropout = SequenceDropout(0.0)
        self.bundle = BundleScorer(width=hidden, bundles=bundles)
        self.tag = nn.Linear(hidden, tags)

    def forward(self, states: Tensor, fits: Ints | None) -> tuple[Tensor, Tensor]:
        """The scores of the bundles and of the tags.

        states: (sentences, words, width)
        fits: (sentences, words, bundles), from UNLISTED to LISTED, if it has a lexicon
        """
        hidden = self.dropout(nn.functional.leaky_relu(self.project(states), 0.1))
        bundles = self.bundle(hidden)
        return bundles if fits is None else bundles + take(self.bonuses, fits), self.tag(hidden)
