"""k-best lists, confidence and the reranker's place in a pipeline."""

import math

import numpy as np
import pytest
import spacy
from helpers import ALL_TREES, SAMPLE, assert_trees, assert_valid, pipeline, sample_lines
from spacy.tokens import Doc

from spacy_depparse_plus import read_conllu

PARSERS = pytest.mark.parametrize("name", ["biaffine_parser", "stackptr_parser"])


@PARSERS
def test_lists_are_distinct_trees_and_start_with_the_parse(name):
    nlp = pipeline("de", [name], **({"beam": 12} if name == "stackptr_parser" else {}))
    for sent in nlp("Ja. Wir gehen ins Kino. Sie sieht den Mann mit dem Fernglas.").sents:
        trees = nlp.get_pipe(name).kbest(sent, 12)
        words = [word for token in sent for word in token._.words]
        assert trees[0].heads == [word.head for word in words]
        assert trees[0].labels == [word.deprel for word in words]
        assert (
            len({tuple(tree.heads) for tree in trees})
            == len(trees)
            == min(12, len(words) ** (len(words) - 1))
        )
        assert [tree.score for tree in trees] == sorted(
            (tree.score for tree in trees), reverse=True
        )
        assert all(tree.labels[tree.heads.index(0)] == "root" for tree in trees)


@PARSERS
def test_scores_are_log_probabilities_over_all_trees(name):
    nlp = pipeline("tr", [name])
    trees = nlp.get_pipe(name).kbest(nlp("Ali eve geldi."), 100)
    assert len(trees) == len(ALL_TREES[4])
    assert sum(math.exp(tree.score) for tree in trees) == pytest.approx(1, abs=1e-4)


def test_lists_of_nothing_and_beyond_the_limit(de):
    parser = de.get_pipe("biaffine_parser")
    assert parser.kbest(de(" \n")[:], 3) == []
    for k in 0, 1001:
        with pytest.raises(ValueError, match="k must be from 1 to 1000"):
            parser.kbest(de("Ja.")[:], k)


def test_head_prob_is_the_share_of_the_trees_with_that_arc():
    nlp = pipeline("de", confidence=True)
    parser = nlp.get_pipe("biaffine_parser")
    nlp("A")
    parser.calibration.clear()
    doc = nlp("Rot Haus nur schnell")
    trees = parser.kbest(doc[:], 100)
    for token in doc:
        share = sum(math.exp(x.score) for x in trees if x.heads[token.i] == token._.words[0].head)
        assert token._.head_prob == pytest.approx(share, abs=1e-3)


@PARSERS
def test_confidence_is_stored_when_asked_for_and_never_stale(name):
    nlp = pipeline("de", [name], confidence=True)
    doc = nlp("Wir gehen\nins Kino.")
    for token in doc:
        values = token._.head_prob, token._.dep_prob
        assert values == (None, None) if token.is_space else all(0.5 < x <= 1 for x in values)
    assert {token._.head_prob for token in pipeline("de", [name])(doc)} == {None}


def test_command_writes_the_lists(cli, de, tmp_path):
    (tmp_path / "a.txt").write_text("Wir gehen ins Kino. Ja\n", encoding="utf-8")
    status, output, _ = cli("parse", "--lang", "de", "--kbest", 3, "a.txt")
    assert status == 0
    assert_valid(output, "de", tmp_path)
    docs = list(read_conllu(tmp_path / "validated.conllu"))
    trees = de.get_pipe("biaffine_parser").kbest(de("Wir gehen ins Kino.")[:], 3)
    assert [doc.text for doc in docs] == ["Wir gehen ins Kino."] * 3 + ["Ja"]
    for rank, (doc, tree) in enumerate(zip(docs, trees, strict=False), 1):
        assert [word.head for token in doc for word in token._.words] == tree.heads
        wanted = [f"# kbest_rank = {rank}", f"# kbest_score = {tree.score:.4f}"]
        assert doc[0]._.conllu["comments"][-2:] == wanted


@PARSERS
def test_reranker_chooses_from_the_list_of_either_parser(name):
    nlp = pipeline("de", [name, "tree_reranker"], confidence=True)
    parser, reranker = (component for _, component in nlp.pipeline)
    nlp("A")
    reranker.calibration["weight"] = 1.0
    ranks = []
    for doc in nlp.pipe(
        [*sample_lines("de"), *(doc.text.lower() for doc in read_conllu(SAMPLE / "train.conllu"))]
    ):
        assert_trees(doc)
        assert all(0 <= token._.head_prob <= 1 for token in doc)
        for sent in doc.sents:
            heads = [word.head for token in sent for word in token._.words]
            ranks.append(
                [tree.heads for tree in parser.kbest(sent, reranker.cfg["k"])].index(heads)
            )
    assert 0 < np.count_nonzero(ranks) < len(ranks) / 2


@pytest.mark.parametrize("name", ["history_labeler", "tree_reranker", "pp_reattacher"])
def test_components_name_the_parser_that_they_lack(name):
    with pytest.raises(ValueError, match="needs .*biaffine_parser"):
        pipeline("de", [name])("Er kocht.")


@pytest.mark.parametrize("name", ["history_labeler", "pp_reattacher"])
def test_trees_of_another_scheme_and_cycles_are_refused(name):
    nlp, words = pipeline("de", [name]), ["Er", "kocht", "gern"]
    with pytest.raises(ValueError, match=r"another scheme.*\['mo', 'sb'\].*biaffine_parser"):
        nlp(Doc(nlp.vocab, words, heads=[1, 1, 1], deps=["sb", "ROOT", "mo"]))
    with pytest.raises(ValueError, match="these heads form none"):
        nlp(Doc(nlp.vocab, words, heads=[2, 1, 0], deps=["nsubj", "ROOT", "advmod"]))


def test_labeler_relabels_another_parsers_tree_and_moves_no_head():
    nlp = pipeline("de", ["history_labeler"])
    words = ["Den", "\n", "Mann", "beißt", "der", "Hund", "."]
    heads, deps = [2, 5, 3, 3, 5, 3, 3], "amod dep nsubj ROOT dep nsubj dep".split()
    doc = nlp(Doc(nlp.vocab, words, heads=heads, deps=deps))
    assert [token.head.i for token in doc] == heads
    assert [token.dep_ for token in doc] == "det dep obj ROOT det nsubj punct".split()


def test_labeler_relabels_the_words_inside_a_token(de):
    doc = de("Wir gehen ins Kino.")
    wanted = [token._.words for token in doc]
    doc.user_data[("._.", "words", doc[2].idx, None)][1]["deprel"] = doc[2].dep_ = "dep"
    nlp = spacy.blank("de", vocab=de.vocab)
    nlp.add_pipe("history_labeler")
    assert [token._.words for token in nlp(doc)] == wanted


@pytest.mark.parametrize("unique, subjects", [(["nsubj", "obj"], 1), ([], 2)])
def test_labeler_gives_a_verb_one_subject(unique, subjects):
    nlp = pipeline("de", ["history_labeler"], unique=unique)
    words = "Ich schlafe und du liest".split()
    doc = nlp(Doc(nlp.vocab, words, heads=[1, 1, 4, 1, 1], deps="dep ROOT dep dep dep".split()))
    assert [token.dep_ for token in doc].count("nsubj") == subjects
