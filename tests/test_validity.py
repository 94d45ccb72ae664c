"""The rules of Universal Dependencies, in the output and in the search that keeps to them."""

import numpy as np
import pytest
from helpers import ALL_TREES, SMALL, assert_trees, assert_valid, fit, pipeline, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.util import registry

from spacy_depparse_plus import to_conllu
from spacy_depparse_plus.timing.benchmark import made_up_lines
from spacy_depparse_plus.trees.repair import Changes, crossing, repair


def shuffled_lines(lang):
    """Word salad, on which a network breaks the rules in most sentences."""
    random = np.random.default_rng(0)
    return [" ".join(random.permutation(line.split())) for line in made_up_lines(lang, 100)]


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_output_passes_level_five(lang, build, tmp_path):
    docs = list(build(lang).pipe(made_up_lines(lang, 100) + shuffled_lines(lang)))
    for doc in docs:
        assert_trees(doc)
    assert_valid(to_conllu(docs), lang, tmp_path, level=5)


def test_mended_arcs_have_their_own_probabilities_and_kbest_stays_exact():
    nlp, mended = pipeline("de", confidence=True), 0
    for sent in (sent for doc in nlp.pipe(shuffled_lines("de")) for sent in doc.sents):
        [best] = nlp.pipeline[0][1].kbest(sent, 1)
        words = [(token, word) for token in sent for word in token._.words]
        for (token, word), head in zip(words, best.heads, strict=True):
            if word.head != head and len(token._.words) == 1:
                mended += 1
                assert 0 <= token._.head_prob < 0.6
    assert mended > 10


def test_fixed_arcs_win(de):
    doc = de.make_doc("Er hat , gelacht")
    for token, head in {0: 2, 1: 3, 2: 3}.items():
        doc[token]._.fixed_head = head
    assert [token.head.i for token in de(doc)] == [2, 3, 3, 3]


def test_model_of_another_convention_is_left_alone(tmp_path):
    rows = "1 Ali _ PROPN _ _ 3 conj", "2 ve _ CCONJ _ _ 3 cc", "3 Can _ PROPN _ _ 0 root"
    (tmp_path / "a.conllu").write_text(table(*rows))
    nlp = pipeline("tr", model=SMALL)
    fit(nlp, list(registry.readers.get("depparse_plus.Conllu.v1")(tmp_path / "a.conllu")(nlp)))
    assert [(t.dep_, t.head.i) for t in nlp("Ali ve Can")][0] == ("conj", 2)


def descends(heads, word, top):
    return word == top or (heads[word] != word and descends(heads, heads[word], top))


def is_in_the_way(heads, word):
    head = heads[word]
    under = range(min(word, head) + 1, max(word, head))
    beyond = range(word) if word < head else range(word + 1, len(heads))
    return any(not descends(heads, x, head) for x in under) or any(
        heads[x] == y or heads[y] == x for x in under for y in beyond
    )


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=3), st.integers(2, 6))
def test_crossing_against_brute_force(picks, size):
    trees = [ALL_TREES[size][pick % len(ALL_TREES[size])] for pick in picks]
    heads = np.concatenate([tree + size * i for i, tree in enumerate(trees)])
    wanted = [is_in_the_way(tree.tolist(), word) for tree in trees for word in range(size)]
    assert crossing(heads, np.arange(len(heads))).tolist() == wanted


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_one_fault_gets_the_cheapest_change_that_leaves_a_tree(seed, size):
    random, trees = np.random.default_rng(seed), ALL_TREES[size]
    heads, costs = trees[seed % len(trees)].copy(), random.random((size, size), np.float32)
    word = int(random.choice((heads != np.arange(size)).nonzero()[0]))
    before, labels = heads.copy(), np.eye(size, dtype=np.int64)[word]

    def offer(words):
        others = np.delete(np.arange(size), word)
        return Changes(words.repeat(size - 1), others, 0 * others, costs[word, others])

    repair(heads, labels, np.array([0, size]), lambda _, x, __: (x > 0, x < 0), offer)
    options = [x for x in trees if x[word] != word and (np.delete(x - before, word) == 0).all()]
    assert heads.tolist() == min(options, key=lambda x: costs[word, x[word]]).tolist()
    assert not labels.any()
