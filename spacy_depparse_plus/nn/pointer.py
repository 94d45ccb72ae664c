"""The stack-pointer decoder (Ma et al. 2018; the Turkish thesis, 4.4.7 and 4.4.8)."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.arrays import UNKNOWN, Floats, Ints
from ..trees.stack import beam_search, derive
from .batching import Bucket
from .biaffine import REACH, BiaffineScorer
from .bilstm import lstm_step
from .graph import Decoded, Search
from .hidden import HiddenLinear
from .indexing import at, distances, on, take, without_padding
from .losses import IGNORE, summed_loss
from .spec import Sizes

# Below this log probability, a guide tells no more.
_GUIDE_FLOOR = -10.0


class StackPointer(BiaffineScorer):
    """An LSTM reads the sum of head, sibling and grandparent, and points at the next word.

    The scores of single arcs that it inherits tell its confidence. If it is `guided`, their
    log probabilities are added to the pointer's scores, and their loss trains the encoder.
    """

    traced = (*BiaffineScorer.traced, "_step")

    def __init__(self, sizes: Sizes, *, width: int, labels: int) -> None:
        super().__init__(sizes, width=width, labels=labels)
        hidden, self.guided = sizes.top_width, sizes.guided
        self.reading = HiddenLinear(width, 2 * hidden)
        self.no_word = nn.Parameter(torch.zeros(1, 1, hidden))
        self.inputs = HiddenLinear(hidden, 4 * hidden, bias=False)
        self.recurrent = HiddenLinear(hidden, 4 * hidden)
        self.query, self.key = nn.Linear(hidden, hidden), nn.Linear(hidden, hidden)
        self.history = nn.Linear(hidden, sizes.label_width)
        # Without a guide, it starts out preferring near words.
        self.step_distance = nn.Parameter(
            torch.arange(-REACH, REACH + 1).abs().log1p() * (sizes.guided - 1)
        )
        for parameter in (*self.key.parameters(), *self.history.parameters()):
            nn.init.zeros_(parameter)

    def _read(self, states: Tensor, arcs: Tensor, lengths: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """Prepare a bucket's states for the decoder.

        returns: the decoder's inputs (sentences, words + 1, hidden), the last for no word;
        the keys (sentences, words, hidden); and the bias (sentences, words + 1, words) of
        pointing at each word with another on top
        """
        count, width, _ = states.shape
        read = self.dropout(nn.functional.leaky_relu(self.reading(states), 0.1))
        inputs, keys = read.chunk(2, -1)
        inputs = torch.cat([inputs, self.no_word.expand(count, -1, -1).to(inputs.dtype)], 1)
        bias = take(self.step_distance, distances(width, REACH))
        bias = nn.functional.pad(bias, (0, 0, 0, 1)).expand(count, -1, -1)
        if self.guided:
            bias = bias + _guide(arcs.detach(), lengths)
        return inputs, self.key(keys), bias

    def _point(self, hidden: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
        """Score the words that the decoder may point to.

        hidden: (sentences, n, hidden), keys: (sentences, hidden, words), bias: as the result
        returns: (sentences, n, words)
        """
        query = nn.functional.leaky_relu(self.query(hidden), 0.1)
        return (query.type_as(keys) @ keys).type_as(bias) + bias

    def _step(
        self, gates: Tensor, keys: Tensor, bias: Tensor, state: Tensor, cell: Tensor, *rows: Ints
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One step of the decoder, for every partial tree in the beam.

        gates, bias: with a row for each cell; state, cell: (sentences, beam, hidden)
        rows: each (sentences, beam): the row that is continued, and the cells of the context
        returns: the new state and cell, and the scores (sentences, beam, words)
        """
        parent, top, child, head = rows
        summed = take(gates, top) + take(gates, child) + take(gates, head)
        summed = summed + self.recurrent(take(state.flatten(0, 1), parent))
        state, cell = lstm_step(summed, take(cell.flatten(0, 1), parent))
        return state, cell, self._point(state, keys, take(bias, top))

    def loss(self, states: Tensor, lengths: Ints, heads: Tensor, labels: Tensor) -> Tensor:
        arcs, dependent, head = self(states)
        if not self.guided:
            arcs = self(states.detach())[0]
        inputs, keys, bias = self._read(states, arcs, lengths)
        gold = heads.cpu().numpy()
        # Only a whole tree has steps. The others teach single arcs.
        roots = (gold == np.arange(gold.shape[1])).sum(1)
        whole = ((gold != IGNORE).sum(1) == lengths) & (roots == 1)
        gold = np.where(whole[:, None], gold.clip(min=0), 0)
        contexts, allowed, choices, step_of = (on(states, x) for x in derive(gold, lengths))
        summed = at(inputs, contexts.flatten(1)).unflatten(1, (-1, 3)).sum(2)
        start, bias_hh = summed.new_zeros(1, *summed[:, 0].shape), self.recurrent.bias
        weights = [self.inputs.weight, self.recurrent.weight, torch.zeros_like(bias_hh), bias_hh]
        hidden = torch.lstm(summed, (start, start), weights, True, 1, 0.0, True, False, True)[0]
        hidden = self.dropout(hidden)
        scores = self._point(hidden, keys.mT, at(bias, contexts[..., 0]))
        scores = scores.masked_fill(~allowed, -torch.inf)
        taught = on(states, whole[:, None])
        head = at(head, heads.clamp(min=0)) + self.history(at(hidden, step_of)) * taught[..., None]
        return (
            summed_loss(scores, choices.where(taught, IGNORE))
            + summed_loss(self.label_scores(dependent, head), labels)
            + summed_loss(without_padding(arcs, lengths), heads)
        )

    def decode(self, states: Tensor, bucket: Bucket, search: Search) -> Decoded:
        """A beam could miss a fixed arc, so single arcs decide in sentences that have one."""
        found = self._search(states, bucket.lengths, search)
        if search.constraints is None:
            return found
        exact = super().decode(states, bucket, search)
        rows = (search.constraints.wanted[bucket.words] != UNKNOWN).any(1)
        exact = exact._replace(arc_of=exact.arc_of + len(found.labels))
        for name in "heads", "arc_of", "arcs", *["scores"] * bool(search.k):
            getattr(found, name)[rows] = getattr(exact, name)[rows]
        return found._replace(labels=torch.cat([found.labels, exact.labels]))

    def _search(self, states: Tensor, lengths: Ints, search: Search) -> Decoded:
        arcs, dependent, head = self(states)
        inputs, keys, bias = self._read(states, arcs, lengths)
        (count, width, size), k = keys.shape, search.k or 1
        beam = max(search.beam, k)
        # In float64, the order of the sums, which varies with the batch, is lost.
        keys = keys.mT.double().contiguous()
        tables = self.inputs(inputs).flatten(0, 1), keys, bias.flatten(0, 1).contiguous()
        first = np.arange(count)[:, None] * (width + 1)
        cell = states.new_zeros(count, beam, size)
        history = [cell]

        def score(contexts: Ints, parents: Ints) -> Floats:
            nonlocal cell
            cells = contexts.T.reshape(3, count, beam) + first
            rows = parents.reshape(count, beam), *cells
            state, cell, scores = self._step(*tables, history[-1], cell, *rows)
            history.append(state)
            return scores.numpy(force=True).reshape(-1, width)

        heads, scores, steps = beam_search(score, lengths, width, beam)
        heads, scores, steps = heads[:, :k], scores[:, :k], steps[:, :k]
        # Trees share the steps before they part, and each is labelled once.
        words = np.broadcast_to(np.arange(count * width).reshape(count, 1, width), heads.shape)
        _, one, arc_of = np.unique(steps * words.size + words, True, True)
        word, above, step = (x.ravel()[one] for x in (words, words[..., :1] + heads, steps))
        past = torch.cat(history[1:]).flatten(0, 1)
        informed = take(head.flatten(0, 1), above) + self.history(take(past, step))
        labels = self.label_scores(take(dependent.flatten(0, 1), word), informed)
        arc_of = arc_of.reshape(heads.shape)
        return Decoded(heads, scores, labels, arc_of, arcs.cpu().numpy(), (dependent, head))


def _guide(arcs: Tensor, lengths: Ints) -> Tensor:
    """The log probability of each step, if all words chose their heads on their own.

    A step takes a child, and passes over all words that come before it in the order.
    returns: (sentences, words + 1, words), by the word on top
    """
    taken = without_padding(arcs, lengths).double().log_softmax(-1).mT
    position = torch.arange(arcs.shape[1], device=arcs.device)
    is_pop, is_left = position == position[:, None], position < position[:, None]
    passed = (-taken.exp()).log1p().clamp(min=_GUIDE_FLOOR).masked_fill(is_pop, 0)
    passed = without_padding(passed, lengths, 0)
    so_far = passed.cumsum(-1)
    before = torch.where(is_left, so_far.diagonal(0, 1, 2)[..., None] - so_far, so_far - passed)
    taken = taken.clamp(min=_GUIDE_FLOOR)
    steps = torch.where(is_pop, so_far[..., -1:], taken + before)
    return torch.cat([steps, taken.diagonal(0, 1, 2)[:, None]], 1).float()
