"""Top-down, depth-first parsing by pointing (Ma et al. 2018), for many sentences at once.

The first step points at the root. Each later one points at a child of the word on top of
the stack, which pushes it, or at that word itself, which pops it. Left children come first,
and each side from the inside out, so every tree has exactly one sequence of steps.

A step's context is the word on top, its latest child and its head. There, the number of
columns stands for "no word".
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints

# What a row knows about a word. It can still take the children below LEFT and above RIGHT;
# the words under it on the stack can take those below LOW and above HIGH.
_HEAD, _CHILD, _LEFT, _RIGHT, _LOW, _HIGH, _STEP = range(7)


class _Stacks:
    """A partial tree in each row. A row that is finished keeps pointing at its root."""

    def __init__(self, lengths: Ints, width: int) -> None:
        self.none, self.position, self.rows = width, np.arange(width), np.arange(len(lengths))
        self.free = self.position < lengths[:, None]
        self.top = np.full(len(lengths), width)
        self.cells = np.empty((len(lengths), width + 1, 7), np.int32)
        self.cells[:] = width, width, width, width, 0, width, 0

    def options(self) -> tuple[Ints, Bools]:
        """The contexts (rows, 3), and where each row may point (rows, words)."""
        top = self.cells[self.rows, self.top]
        # Each word is tested against both pairs of bounds at once.
        lower, upper = top.T[_LEFT:_STEP:2, :, None], top.T[_RIGHT:_STEP:2, :, None]
        allowed, takeable = self.free & ((self.position < lower) | (self.position > upper))
        # One word that a lower word can take is enough: the others can go below it.
        may_pop = (takeable.any(1) | ~self.free.any(1))[:, None]
        allowed |= may_pop & (self.position == self.top[:, None])
        return np.array([self.top, top[:, _CHILD], top[:, _HEAD]]).T, allowed

    def select(self, rows: Ints) -> None:
        self.free, self.top, self.cells = self.free[rows], self.top[rows], self.cells[rows]

    def point(self, words: Ints, steps: Ints) -> None:
        """Take one step in each row.

        `steps` (rows,) is recorded for the words that get their head.
        """
        rows = (words != self.top).nonzero()[0]
        child, head = words[rows], self.top[rows]
        above = self.cells[rows, head]
        above[:, _CHILD] = child
        above[:, _LEFT] = child * ((child < head) & (head != self.none))
        above[:, _RIGHT] = np.maximum(child, head)
        self.cells[rows, head] = above
        below = above.copy()
        below[:, _LOW] = np.maximum(above[:, _LOW], above[:, _LEFT])
        below[:, _HIGH] = np.minimum(above[:, _HIGH], above[:, _RIGHT])
        below[:, _HEAD], below[:, _CHILD], below[:, _STEP] = head, self.none, steps[rows]
        below[:, _LEFT] = below[:, _RIGHT] = child
        self.cells[rows, child] = below
        self.free[rows, child] = False
        heads = self.cells[self.rows, self.top, _HEAD]
        self.top = np.where(heads == self.none, self.top, heads)
        self.top[rows] = child

    def result(self) -> tuple[Ints, Ints]:
        """The heads, and the steps that gave them. Both (rows, words)."""
        heads, steps = (self.cells[:, :-1, i].astype(np.int64) for i in (_HEAD, _STEP))
        return np.where(heads == self.none, self.position, heads), steps


class Derivation(NamedTuple):
    """The steps by which a stack pointer builds the given trees.

    contexts: (sentences, steps, 3), allowed: (sentences, steps, words)
    choices: (sentences, steps)
    step_of: (sentences, words), the step that points at each word first
    """

    contexts: Ints
    allowed: Bools
    choices: Ints
    step_of: Ints


def derive(heads: Ints, lengths: Ints) -> Derivation:
    """The steps that build the single-root trees `heads`, (sentences, words)."""
    stacks = _Stacks(lengths, heads.shape[1])
    offset = stacks.position - heads
    rank = np.where(offset < 0, -offset, offset + stacks.none)
    heads = np.where(offset == 0, stacks.none, heads)
    steps: list[tuple[Ints, Bools, Ints]] = []
    for step in range(2 * stacks.none):
        contexts, allowed = stacks.options()
        waiting = stacks.free & (heads == stacks.top[:, None])
        nearest = np.where(waiting, rank, 2 * stacks.none).argmin(1)
        choices = np.where(waiting.any(1), nearest, stacks.top)
        steps.append((contexts, allowed, choices))
        stacks.point(choices, np.full(len(lengths), step))
        if not stacks.free.any():
            break
    contexts, allowed, choices = (np.stack(x, 1) for x in zip(*steps, strict=True))
    return Derivation(contexts, allowed, choices, stacks.result()[1])


def beam_search(
    score: Callable[[Ints, Ints], Floats], lengths: Ints, width: int, beam: int
) -> tuple[Ints, np.ndarray, Ints]:
    """Each sentence has `beam` rows, one after the other.

    score: from the contexts (rows, 3) and the row of the last step that each continues
        (rows,), to unnormalised scores (rows, width)
    returns: the heads (sentences, beam, width), best first; their log probabilities, -inf
        where there are no more trees; and for each word, step * rows + row of its pointing
    """
    count = len(lengths)
    stacks = _Stacks(lengths.repeat(beam), width)
    parents, sentence = stacks.rows, np.arange(count)[:, None]
    totals = np.where(stacks.rows % beam, -np.inf, 0.0)
    for step in range(2 * width):
        contexts, allowed = stacks.options()
        scores = np.where(allowed, score(contexts, parents).astype(np.float64), -np.inf)
        scores -= scores.max(1, keepdims=True)
        # Rounded, so that the order of the sum, which varies with the padding, is lost.
        scores += totals[:, None] - np.log(np.exp(scores).sum(1, keepdims=True)).astype(np.float32)
        scores = scores.reshape(count, -1)
        best = scores.argmax(1)[:, None]
        if beam > 1:
            kept = scores.argpartition(-beam, axis=1)[:, -beam:]
            totals = scores[sentence, kept].ravel()
            # A row with nothing to continue follows the best one, at no probability.
            best = np.where(totals.reshape(count, beam) > -np.inf, kept, best)
            parents = (sentence * beam + best // width).ravel()
            stacks.select(parents)
        else:
            totals = scores[sentence, best].ravel()
        stacks.point(best.ravel() % width, step * len(parents) + parents)
        if not stacks.free.any():
            break
    order = sentence * beam + (-totals).reshape(count, beam).argsort(1, kind="stable")
    heads, steps = stacks.result()
    return heads[order], totals[order], steps[order]
