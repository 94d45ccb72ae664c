"""Networks that score whole trees (the German thesis, 7.2).

Each maps word vectors (words, width) and `Nodes` to one score per node. A tree's score is
the sum over its nodes.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import Ints, changes
from ..trees.traversal import levels
from .hashing import combined
from .network import ARC_KINDS, arc_kinds
from .spec import Sizes

TAGS = [
    "",
    *"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(),
]
_TAGS = len(TAGS)
WORD_CLASSES = 1024
_DISTANCE_WIDTH = 25


class Nodes(NamedTuple):
    """The words of several trees, end to end. Each field is (nodes,).

    word: into the word vectors, which the trees of a sentence share
    head: a node; a root has its own index
    classes: a hash of the word, below WORD_CLASSES
    """

    word: Ints
    head: Ints
    labels: Ints
    tags: Ints
    classes: Ints


def _rows(table: Tensor, rows: Ints) -> Tensor:
    return table.index_select(0, torch.as_tensor(rows, device=table.device))


def _summed(values: Tensor, places: Ints, count: int) -> Tensor:
    total = values.new_zeros(count, *values.shape[1:])
    return total.index_add_(0, torch.as_tensor(places, device=values.device), values)


def _each_with_its_own(matrices: Tensor, chosen: Ints, vectors: Tensor) -> Tensor:
    """matrices: (n, inputs, outputs), chosen: (rows,), vectors: (rows, inputs)"""
    groups = np.split(
        order := chosen.argsort(kind="stable"), changes(chosen[order]).nonzero()[0][1:]
    )
    # In float64, the order of the sums, which varies with the batch, is lost.
    used = _rows(matrices, chosen[[rows[0] for rows in groups]]).double()
    parts = _rows(vectors, order).double().split(list(map(len, groups)))
    return _rows(
        torch.cat([x @ y for x, y in zip(parts, used, strict=True)]).float(), order.argsort()
    )


class _GatedLayer(nn.Module):
    """Equations 7.17 and 7.18. A message and its gate come from the same product."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * (width + 1))
        self.biases = nn.Parameter(torch.zeros(3 * labels, width + 1))
        self.distances = nn.Parameter(torch.zeros(3 * ARC_KINDS, width + 1))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(0.0)

    def forward(self, states: Tensor, state_of: Ints, nodes: Nodes) -> tuple[Tensor, Ints]:
        """Nodes with the same neighbours, in whichever tree, share one row of `states`."""
        own, head, kinds = np.arange(len(state_of)), nodes.head, arc_kinds(nodes.head)
        below = own[head != own]
        signature = combined(state_of, state_of[head], nodes.labels)
        np.add.at(signature, head[below], combined(state_of[below], nodes.labels[below]))
        _, first, new_state_of = np.unique(signature, True, True)
        is_first = np.zeros(len(own), bool)
        is_first[first] = True
        down, up = below[is_first[below]], below[is_first[head[below]]]
        arc, source = np.concatenate([first, down, up]), np.concatenate([first, head[down], up])
        direction = np.arange(3).repeat([len(first), len(down), len(up)])
        projected = self.project(self.dropout(states)).float().view(3 * len(states), -1)
        messages = _rows(projected, 3 * state_of[source] + direction)
        messages += _rows(self.biases, 3 * nodes.labels[arc] + direction)
        messages += _rows(self.distances, 3 * kinds[arc] + direction)
        # A sigmoid, from tanh: torch's own varies in its last bit with a value's place.
        gates = (messages[:, -1:] / 2).tanh() / 2 + 0.5
        target = new_state_of[np.concatenate([first, down, head[up]])]
        total = _summed(messages[:, :-1] * gates, target, len(first))
        return self.norm(total.relu() + _rows(states, state_of[first])), new_state_of


class GatedGCN(nn.Module):
    """Marcheggiani and Titov (2017). We add residual links, and a bias by arc length."""

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width = sizes.scorer_width
        self.layers = nn.ModuleList(_GatedLayer(width, labels) for _ in range(sizes.scorer_depth))
        self.output = nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.output.weight)

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        state_of = nodes.word
        for layer in self.layers:
            states, state_of = layer(states, state_of, nodes)
        return _rows(self.output(states).float(), state_of)[:, 0]


class RCNN(nn.Module):
    """Zhu et al. (2015). It sees no labels. Unless shared, its weights depend on both tags."""

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width, self.pairs = sizes.scorer_width, 1 if sizes.scorer == "rcnn_shared" else _TAGS**2
        inputs = 2 * width + _DISTANCE_WIDTH
        self.distances = nn.Parameter(0.5 * torch.randn(ARC_KINDS, _DISTANCE_WIDTH))
        self.filters = nn.Parameter(
            (torch.randn(inputs, width) / inputs**0.5).repeat(self.pairs, 1, 1)
        )
        self.outputs = nn.Parameter(torch.zeros(self.pairs, width))

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        kinds, scores = arc_kinds(nodes.head), states.new_zeros(len(nodes.word))
        order, place = levels(nodes.head), np.zeros(len(nodes.word), np.int64)
        phrases = _rows(states, nodes.word[order[-1]])
        for children, parents in zip(order[:0:-1], order[-2::-1], strict=True):
            heads = nodes.head[children]
            pair = (nodes.tags[heads] * _TAGS + nodes.tags[children]) % self.pairs
            parts = (
                _rows(states, nodes.word[heads]),
                phrases,
                _rows(self.distances, kinds[children]),
            )
            found = _each_with_its_own(self.filters, pair, torch.cat(parts, -1)).tanh()
            scores = scores + _summed(
                (found * _rows(self.outputs, pair)).sum(-1), children, len(scores)
            )
            place[parents] = np.arange(len(parents))
            index = torch.as_tensor(place[heads], device=found.device)[:, None].expand_as(found)
            phrases = _rows(states, nodes.word[parents])
            phrases = phrases.scatter_reduce(0, index, found, "amax", include_self=False)
        return scores


class IORNN(nn.Module):
    """Le and Zuidema (2014): the log probability of generating a tree from the top down.

    From its outer representation, a word gets its label and side, its tag, and its class.
    """

    def __init__(self, sizes: Sizes, labels: int) -> None:
        super().__init__()
        width = sizes.scorer_width
        self.tags = nn.Parameter(0.5 * torch.randn(_TAGS, width))
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.siblings = nn.Parameter(
            (torch.randn(width, width) / width**0.5).repeat(2 * labels, 1, 1)
        )
        self.given = nn.Parameter(0.1 * torch.randn(2 * labels + _TAGS, width))
        # The last label ends a word's dependents.
        self.outputs = nn.ModuleList(
            nn.Linear(width, n) for n in (2 * labels + 1, _TAGS, WORD_CLASSES)
        )

    def forward(self, states: Tensor, nodes: Nodes) -> Tensor:
        own, head = np.arange(len(nodes.word)), nodes.head
        labels, is_root = 2 * nodes.labels + (head < own), head == own
        inner = (_rows(states, nodes.word) + _rows(self.tags, nodes.tags)).tanh()
        attached = torch.as_tensor(~is_root, device=inner.device)[:, None]
        as_sibling = _each_with_its_own(self.siblings, labels, inner) * attached
        total, counts = _summed(as_sibling, head, len(own)), np.bincount(head, ~is_root, len(own))

        def mean(sums: Tensor, count: np.ndarray) -> Tensor:
            return sums / torch.as_tensor(count.clip(min=1)[:, None]).to(sums)

        others = mean(_rows(total, head) - as_sibling, counts[head] - 1) * attached
        from_inner, offered = self.inner(inner).float(), [inner.new_zeros(1, inner.shape[1])]
        order, place = levels(head), np.zeros(len(own), np.int64)
        for words in order:
            outer = (_rows(offered[-1], place[head[words]]) + _rows(others, words)).tanh()
            offered.append(self.outer(outer) + _rows(from_inner, words))
            place[words] = np.arange(len(words))
        # What each word hands down to its dependents: the first two terms of equation 7.6.
        offer = _rows(torch.cat(offered[1:]), np.concatenate(order).argsort())
        by_head = (2 * head + is_root).argsort(kind="stable")
        start = np.maximum.accumulate(own * changes((2 * head + is_root)[by_head]))
        running = (ordered := _rows(as_sibling, by_head).double()).cumsum(0) - ordered
        earlier = _rows(
            mean(running - _rows(running, start), own - start).float(), by_head.argsort()
        )
        partial = _rows(offer, head) * attached + earlier
        with_label = partial + _rows(self.given, labels)
        with_tag = with_label + _rows(self.given, len(self.given) - _TAGS + nodes.tags)
        end = np.full(len(own), len(self.siblings))
        events = [(0, partial, labels), (1, with_label, nodes.tags), (2, with_tag, nodes.classes)]
        return -sum(  # type: ignore[return-value]
            nn.functional.cross_entropy(
                self.outputs[kind](context.tanh()).float(),
                torch.as_tensor(wanted, device=inner.device).long(),
                reduction="none",
            )
            for kind, context, wanted in (*events, (0, offer + mean(total, counts), end))
        )


SCORERS = {"gcn": GatedGCN, "rcnn": RCNN, "rcnn_shared": RCNN, "iornn": IORNN}
