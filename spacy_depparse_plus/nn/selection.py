"""Parsing as head selection (Zhang et al. 2017; the German thesis, 4.3.1)."""

import torch
from torch import Tensor, nn

from .bilstm import SequenceDropout
from .graph import GraphScorer
from .hidden import HiddenLinear
from .spec import Sizes

# A vector for every pair of words would take gigabytes in the longest sentences.
_VALUES_AT_ONCE = 2**22


class HeadSelectionScorer(GraphScorer):
    """Scores arcs and labels with one hidden layer each (Zhang et al. 2017)."""

    def __init__(self, sizes: Sizes, *, width: int, labels: int) -> None:
        super().__init__()
        self.widths = [sizes.arc_width] * 2 + [sizes.label_width] * 2
        self.project = HiddenLinear(width, sum(self.widths))
        self.dropout = SequenceDropout(0.0)
        self.root = nn.Parameter(torch.zeros(sizes.arc_width))
        self.arc = nn.Linear(sizes.arc_width, 1, bias=False)
        self.label = nn.Linear(sizes.label_width, labels)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        dependent, head, label_dependent, label_head = self.project(states).split(self.widths, -1)
        parts = dependent.split(max(_VALUES_AT_ONCE // head.numel(), 1), 1)
        arcs = torch.cat([self.arc((x[:, :, None] + head[:, None]).tanh()) for x in parts], 1)
        roots = self.arc((dependent + self.root).tanh())
        is_root = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)
        return torch.where(is_root, roots, arcs[..., 0]), label_dependent, label_head

    def label_scores(self, dependent: Tensor, head: Tensor) -> Tensor:
        return self.label(self.dropout((dependent + head).relu()))
