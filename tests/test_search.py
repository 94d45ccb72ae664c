"""Sums over trees, k-best lists, pointing and traversals, against brute force."""

import numpy as np
from helpers import ALL_TREES, is_tree
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_depparse_plus.trees.arrays import depths
from spacy_depparse_plus.trees.kbest import k_best_trees
from spacy_depparse_plus.trees.marginals import arc_marginals
from spacy_depparse_plus.trees.stack import beam_search, derive
from spacy_depparse_plus.trees.traversal import breadth_first, distinct_labels, nonprojective

LENGTHS = st.lists(st.integers(1, 5), min_size=1, max_size=3).map(np.array)
SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
TREES = st.integers(1, 6).flatmap(lambda n: st.sampled_from(list(ALL_TREES[n])))


def scores_and_log_probabilities(random, lengths, levels):
    """Few levels make ties."""
    scores = random.integers(levels, size=(len(lengths), 5, 5)).astype(np.float32) * 12 / levels
    totals = [
        s[range(n), ALL_TREES[n]].sum(1, np.float64) for s, n in zip(scores, lengths, strict=True)
    ]
    return scores, [x - np.logaddexp.reduce(x) for x in totals]


@given(SEEDS, LENGTHS, st.sampled_from([1, 2, 4, 1000]), st.sampled_from([1, 7, 70, 700]))
def test_k_best_trees_equal_enumeration(random, lengths, levels, k):
    scores, wanted = scores_and_log_probabilities(random, lengths, levels)
    for heads, found, every, n in zip(
        *k_best_trees(scores, lengths, k), wanted, lengths, strict=True
    ):
        count = min(k, len(every))
        assert np.isinf(found[count:]).all()
        np.testing.assert_allclose(found[:count], np.sort(every)[::-1][:count], atol=1e-4)
        own = dict(zip(map(tuple, ALL_TREES[n]), every, strict=True))
        np.testing.assert_allclose(
            [own.pop(tuple(x[:n])) for x in heads[:count]], found[:count], atol=1e-4
        )


@given(SEEDS, LENGTHS)
def test_marginals_equal_enumeration(random, lengths):
    scores, wanted = scores_and_log_probabilities(random, lengths, 1000)
    for found, every, n in zip(arc_marginals(scores, lengths), wanted, lengths, strict=True):
        summed = np.zeros((n, n))
        np.add.at(summed, (np.arange(n), ALL_TREES[n]), np.exp(every)[:, None])
        np.testing.assert_allclose(found[:n, :n], summed, atol=1e-5)


def test_marginals_of_extreme_scores_still_sum_to_one():
    scores = np.random.default_rng(0).normal(0, 300, (20, 40, 40)).astype(np.float32)
    scores += scores.swapaxes(1, 2)  # words that want each other
    np.testing.assert_allclose(arc_marginals(scores, np.full(20, 40)).sum(2), 1, atol=0.01)


@settings(max_examples=25)
@given(SEEDS, LENGTHS)
def test_a_full_beam_finds_each_tree_once_with_the_probability_of_its_steps(random, lengths):
    table = random.normal(size=(6, 6, 6, 5)).astype(np.float32)
    found = beam_search(lambda contexts, _: table[tuple(contexts.T)], lengths, 5, 640)
    for heads, totals, _, n in zip(*found, lengths, strict=True):
        heads, totals = heads[np.isfinite(totals)], totals[np.isfinite(totals)]
        assert sorted(heads[:, :n].tolist()) == ALL_TREES[n].tolist()
        contexts, allowed, choices, _ = derive(heads, np.full(len(heads), n))
        scores = np.where(allowed, table[tuple(contexts.transpose(2, 0, 1))], -np.inf)
        steps = np.take_along_axis(scores, choices[..., None], 2)[..., 0]
        wanted = (steps - np.logaddexp.reduce(scores, 2)).sum(1)
        np.testing.assert_allclose(totals, wanted, atol=1e-4)
        assert (np.diff(totals) <= 0).all()


@given(SEEDS, st.lists(st.integers(1, 12), min_size=1, max_size=4), st.integers(1, 4))
def test_a_narrow_beam_gives_trees_whatever_the_scores(random, lengths, beam):
    found = beam_search(
        lambda x, _: random.normal(0, 50, (len(x), 12)), np.array(lengths), 12, beam
    )
    assert all(is_tree(x[:n]) for heads, n in zip(found[0], lengths, strict=True) for x in heads)


def test_steps_go_depth_first_and_inside_out():
    steps = derive(np.array([[2, 2, 2, 4, 2, 2]]), np.array([6]))
    assert steps.choices.tolist() == [[2, 1, 1, 0, 0, 4, 3, 3, 4, 5]]
    assert steps.contexts[0, [5, 6]].tolist() == [[2, 0, 6], [4, 6, 2]]


@given(TREES)
def test_nonprojective_arcs_equal_their_definition(heads):
    def descends(word, ancestor):
        return word == ancestor or (heads[word] != word and descends(heads[word], ancestor))

    wanted = [
        not all(descends(x, head) for x in range(min(word, head), max(word, head)))
        for word, head in enumerate(heads)
    ]
    assert nonprojective(heads).tolist() == wanted


@given(TREES, TREES)
def test_breadth_first_equals_a_queue(first, second):
    heads, wanted = np.concatenate([first, second + len(first)]), []
    for root in (depths(heads) == 0).nonzero()[0]:
        queue = [root]
        for head in queue:
            queue += [word for word in range(len(heads)) if heads[word] == head != word]
        wanted += queue
    assert breadth_first(heads, np.array([0, len(first), len(heads)])).tolist() == wanted


@given(SEEDS, TREES)
def test_distinct_labels_are_the_best_that_give_one_sibling_the_group(random, heads):
    scores, groups = random.normal(size=(len(heads), 4)), np.array([0, 0, -1, -1])
    found = distinct_labels(scores, heads, groups)
    for head in range(len(heads)):
        siblings = [word for word in range(len(heads)) if heads[word] == head != word]
        inside, outside = scores[siblings, :2].max(1), scores[siblings, 2:].max(1)
        assert (found[siblings] < 2).sum() <= 1
        best = outside.sum() + (inside - outside).max(initial=0)
        np.testing.assert_allclose(scores[siblings, found[siblings]].sum(), best)
