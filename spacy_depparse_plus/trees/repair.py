"""Mends the trees that break some rules, by the cheapest changes of single arcs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints, changes, is_rooted, offsets, run_of

# Each round makes one change in a sentence.
_ROUNDS = 12
# How many of a sentence's cheapest changes are tried at first, and if none of those helps.
_FEW, _MANY = 10, 120
_DEPTH = 40


class Changes(NamedTuple):
    """Other arcs for some words. Each column has an entry for each arc.

    loss: how much less the network likes the arc than the word's present one
    """

    words: Ints
    heads: Ints
    labels: Ints
    loss: Floats


# From heads, labels and each place's word to the places at fault, and those whose head is too.
Faults = Callable[[Ints, Ints, Ints], tuple[Bools, Bools]]


def crossing(heads: Ints, chosen: Ints) -> Bools:
    """For the chosen words of a forest, whether each one's arc is in the way of others.

    It is if another arc leads over the word from under the arc, or if the arc spans a word that
    does not descend from its head.
    """
    if not len(chosen):
        return np.zeros(0, bool)
    words, above = np.arange(len(heads)), heads[chosen]
    # How far each word's arcs reach to the left and to the right.
    left, right = heads.copy(), heads.copy()
    np.minimum.at(left, heads, words)
    np.maximum.at(right, heads, words)
    left[heads == words], right[heads == words] = -1, len(heads)
    first, last = np.minimum(chosen, above), np.maximum(chosen, above)
    inside = np.empty(2 * len(chosen), np.int64)
    inside[::2], inside[1::2] = np.minimum(first + 1, last), last
    leaves_left = (np.minimum.reduceat(left, inside)[::2] < first) & (last - first > 1)
    leaves_right = (np.maximum.reduceat(right, inside)[::2] > last) & (last - first > 1)
    found = np.where(chosen < above, leaves_left, leaves_right)
    unsure = ((leaves_left | leaves_right) & ~found & (heads[above] != above)).nonzero()[0]
    if len(unsure):
        found[unsure] = _has_gap(heads, first[unsure] + 1, last[unsure], above[unsure])
    return found


def _has_gap(heads: Ints, starts: Ints, ends: Ints, tops: Ints) -> Bools:
    """Whether each run of words has one that does not descend from its top."""
    bounds = offsets(ends - starts)
    run = run_of(bounds)
    reached, top = np.arange(bounds[-1]) + (starts - bounds[:-1])[run], tops[run]
    # In a cycle the climb would never end, and no such tree is kept.
    for _ in range(_DEPTH):
        higher = np.where(reached == top, top, heads[reached])
        if np.array_equal(higher, reached):
            break
        reached = higher
    return np.logical_or.reduceat(reached != top, bounds[:-1])


def repair(
    heads: Ints, labels: Ints, bounds: Ints, faults: Faults, offer: Callable[[Ints], Changes]
) -> Ints:
    """Change `heads` and `labels` in place, and return the words that have changed.

    In each round, a sentence takes the change that removes faults at the least loss for each.
    A sentence in which no single change removes a fault stays as it is.

    offer: gives the possible changes of some words that are not roots
    """
    places, changed = np.arange(len(heads)), []
    at_fault, shared = faults(heads, labels, places)
    if not np.count_nonzero(at_fault):
        return places[:0]
    sentence_of, tried = run_of(bounds), np.full(len(bounds) - 1, _FEW)
    for _ in range(_ROUNDS):
        words = np.union1d(places[at_fault], heads[places[shared]])
        words = words[(heads[words] != words) & (tried[sentence_of[words]] > 0)]
        if not len(words):
            break
        found = _cheapest(offer(words), sentence_of, tried)
        sentences = sentence_of[found.words]
        before = np.bincount(sentence_of[places], at_fault, len(tried))[sentences]
        removed = before - _faults_after(found, heads, labels, bounds, sentences, faults)
        helpful = (removed > 0).nonzero()[0]
        helpful = helpful[np.lexsort((found.loss[helpful] / removed[helpful], sentences[helpful]))]
        best = helpful[changes(sentences[helpful])]
        heads[found.words[best]], labels[found.words[best]] = found.heads[best], found.labels[best]
        changed.append(found.words[best])
        still_open = np.unique(sentence_of[words])
        stuck = np.setdiff1d(still_open, sentences[best], assume_unique=True)
        tried[stuck] = np.where(tried[stuck] == _FEW, _MANY, 0)
        places, shift = _copies(bounds, still_open)
        at_fault, shared = faults(heads[places] + shift, labels[places], places)
    return np.unique(np.concatenate([places[:0], *changed]))


def _cheapest(found: Changes, sentence_of: Ints, limits: Ints) -> Changes:
    """Each sentence's cheapest changes, up to its limit."""
    order = np.lexsort((found.loss, sentence_of[found.words]))
    sentences = sentence_of[found.words[order]]
    order = order[np.arange(len(order)) - sentences.searchsorted(sentences) < limits[sentences]]
    return Changes(*(column[order] for column in found))  # type: ignore[arg-type]


def _copies(bounds: Ints, sentences: Ints) -> tuple[Ints, Ints]:
    """The words of these sentences end to end, and how far each lies from its own place."""
    lengths = bounds[sentences + 1] - bounds[sentences]
    shift = (offsets(lengths)[:-1] - bounds[sentences]).repeat(lengths)
    return np.arange(len(shift)) - shift, shift


def _faults_after(
    found: Changes, heads: Ints, labels: Ints, bounds: Ints, sentences: Ints, faults: Faults
) -> Floats:
    """How many faults each change would leave in its sentence. Infinite for a cycle."""
    if not len(sentences):
        return np.zeros(0, np.float32)
    places, shift = _copies(bounds, sentences)
    lengths = bounds[sentences + 1] - bounds[sentences]
    starts = offsets(lengths)[:-1]
    heads, labels, own = heads[places] + shift, labels[places], found.words + shift[starts]
    heads[own], labels[own] = found.heads + shift[starts], found.labels
    counts = np.add.reduceat(faults(heads, labels, places)[0], starts, dtype=np.float32)
    return np.where(is_rooted(heads, int(lengths.max()))[own], counts, np.float32(np.inf))
