"""Topological fields and prepositional phrases."""

from itertools import product

import numpy as np
import pytest
import spacy
import torch
from helpers import (
    ALL_TREES,
    ENCODER,
    SAMPLE,
    assert_trees,
    assert_valid,
    fit,
    fit_alone,
    is_tree,
    pipeline,
    table,
)
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_depparse_plus import read_conllu, to_conllu
from spacy_depparse_plus.corpus.fields import reference_fields
from spacy_depparse_plus.nn.associations import association_scores, count_triples
from spacy_depparse_plus.nn.field_tagger import log_partitions
from spacy_depparse_plus.training.triples import write_associations
from spacy_depparse_plus.trees.chains import viterbi
from spacy_depparse_plus.trees.moves import moved, possible_heads

SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
SENTENCES = {
    "Der Hund hat den Mann gebissen.": "VF VF LK MF MF RK O",
    "Wir bleiben im Haus, weil es regnet.": "VF LK MF MF O C MF RK O",
    "Aber sie ruft morgen an.": "KOORD VF LK MF RK O",
    "Kommst du mit?": "LK MF RK O",
    "Sie hat mehr gegessen als er.": "VF LK MF RK NF NF O",
    "Er geht los, um Brot zu kaufen.": "VF LK RK O C MF RK RK O",
    "Den Mann, den kenne ich.": "LV LV O VF LK MF O",
}


@pytest.fixture(scope="module")
def tagger():
    return pipeline("de", ["biaffine_parser", "topo_field_tagger"])


def spans(doc):
    return [(span.label_, span.text) for span in doc.spans["fields"]]


@pytest.mark.parametrize("text", SENTENCES)
def test_rules(text, de):
    assert reference_fields(de(text)) == SENTENCES[text].split()


*LEARNED, NOT_LEARNED = SENTENCES


@pytest.mark.xfail(strict=True, reason="the bundled tagger has not learned this construction")
def test_tagger_on_the_last_sentence():
    doc = pipeline("de", ["topo_field_tagger"])(NOT_LEARNED)
    assert [token._.field for token in doc] == SENTENCES[NOT_LEARNED].split()


@pytest.mark.parametrize("names", [["topo_field_tagger"], ["biaffine_parser", "topo_field_tagger"]])
def test_tagger_with_a_parser_and_without(names):
    texts = LEARNED
    doc = pipeline("de", names)(" ".join(texts))
    assert [token._.field for token in doc] == " ".join(map(SENTENCES.get, texts)).split()
    assert spans(doc)[:4] == [
        ("VF", "Der Hund"),
        ("LK", "hat"),
        ("MF", "den Mann"),
        ("RK", "gebissen"),
    ]
    assert doc.has_annotation("SENT_START") == (len(names) == 2)


def test_spans_nest_and_displacy_draws_them_as_text(tagger):
    doc = tagger("Wer das liest, weiß, dass wir <b> morgen kommen.")
    assert spans(doc)[:5] == [
        ("VF", "Wer das liest"),
        ("C", "Wer"),
        ("MF", "das"),
        ("RK", "liest"),
        ("LK", "weiß"),
    ]
    assert spans(doc)[5:7] == [("NF", "dass wir <b> morgen kommen"), ("C", "dass")]
    html = displacy.render(doc, style="span", options={"spans_key": "fields"})
    assert "NF" in html and "<b>" not in html


def test_a_tree_of_another_scheme_gives_flat_spans():
    nlp = pipeline("de", ["topo_field_tagger"])
    tree = {"heads": [1, 1, 1], "deps": ["sb", "ROOT", "oa"], "tags": ["PPER", "VVFIN", "NN"]}
    doc = nlp(Doc(nlp.vocab, ["Er", "kocht", "Suppe"], **tree))
    assert spans(doc) == [("VF", "Er"), ("LK", "kocht"), ("MF", "Suppe")]
    assert spans(nlp("")) == []


def test_fields_are_written_to_conllu_and_read_back(tagger, tmp_path):
    doc = tagger("Wir bleiben im Haus, weil es regnet.")
    assert_valid(to_conllu(doc), "de", tmp_path)
    [read] = read_conllu(tmp_path / "validated.conllu")
    assert [token._.field for token in read] == [token._.field for token in doc]


PLUS = """# global.columns = ID FORM TOPF
1\tda\tB-NF|B-LK
2\ter\tI-NF|B-MF
3\tging\tI-NF|B-RK
4\t.\tO
"""
MISC = table(
    "1 da _ _ _ _ _ _ _ TopoField=NF-LK",
    "2 er _ _ _ _ _ _ _ TopoField=MF",
    "3 ging _ _ _ _ _ _ _ Other=1|TopoField=NF-VC",
    "4 . _ _ _ _ _ _ _ TopoField=UNK",
)


@pytest.mark.parametrize("text", [PLUS, MISC], ids=["plus", "misc"])
def test_gold_fields_are_read_and_learned(text, tmp_path):
    (path := tmp_path / "gold.conllu").write_text(text, encoding="utf-8")
    assert [token._.field for token in next(read_conllu(path))] == ["LK", "MF", "RK", "O"]
    nlp = pipeline("de", ["topo_field_tagger"], model=ENCODER)
    examples = list(registry.readers.get("depparse_plus.Conllu.v1")(path, gold_words=True)(nlp))
    assert examples[0].predicted[0]._.field is None
    assert fit(nlp, examples, 30).evaluate(examples)["field_acc"] == 1.0
    assert [token._.field for token in nlp("da er ging .")] == ["LK", "MF", "RK", "O"]


@given(SEEDS, st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_crf_equals_enumeration(random, lengths):
    scores, steps = random.normal(size=(len(lengths), 4, 3)), random.normal(size=(4, 4))
    best = viterbi(scores, steps, np.array(lengths))
    totals = log_partitions(torch.tensor(scores), torch.tensor(steps), torch.tensor(lengths))
    for own, tags, total, n in zip(scores, best, totals, lengths, strict=True):
        every = {
            x: own[range(n), x].sum() + steps[(-1, *x), (*x, -1)].sum()
            for x in product(range(3), repeat=n)
        }
        assert tuple(tags[:n]) == max(every, key=every.get)
        assert float(total) == pytest.approx(np.logaddexp.reduce(list(every.values())))


@given(SEEDS, st.sampled_from(list(ALL_TREES[6])))
def test_possible_heads_are_those_that_leave_a_tree(random, heads):
    words = (heads != np.arange(6)).nonzero()[0]
    bounds, found = possible_heads(words, heads, np.array([0, 6]))
    lists = np.split(found, bounds[1:-1])
    for word, own in zip(words, lists, strict=True):
        assert own.tolist() == [
            x for x in range(6) if is_tree(np.where(np.arange(6) == word, x, heads))
        ]
    assert is_tree(moved(heads, words, np.array([random.choice(own) for own in lists])))


@given(SEEDS)
def test_association_scores_equal_their_equations(random):
    triples = random.integers(3, size=(400, 3))
    triples[:200, 1] = triples[:200, 0]
    one = triples[0]

    def p(*columns):
        return (triples[:, columns] == one[list(columns)]).all(1).mean()

    def npmi(joint, left, right):
        return np.log(joint / (left * right)) / -np.log(joint)

    wanted = [
        npmi(p(0, 1), p(0), p(1)),
        npmi(p(0, 2), p(0), p(2)),
        npmi(p(0, 1, 2), p(0), p(1, 2)),
        np.log(p(0, 1) * p(1, 2) * p(0, 2) / (p(0) * p(1) * p(2) * p(0, 1, 2))),
        np.log(p(0, 1, 2) / (p(0) * p(1) * p(2))),
    ]
    found = association_scores(np.array([one, [7, 8, 9]]), *count_triples(triples))
    np.testing.assert_allclose(found, [wanted, [0] * 5], atol=0.2)


def with_phrase_on(nlp, head, label):
    words = "Sie legt das Buch auf den Tisch .".split()
    heads, deps = [1, 1, 3, 1, 6, 6, head, 1], f"nsubj ROOT det obj case det {label} punct".split()
    pos = "PRON VERB DET NOUN ADP DET NOUN PUNCT".split()
    return Doc(
        nlp.vocab,
        words,
        heads=heads,
        deps=deps,
        pos=pos,
        tags="PPER VVFIN ART NN APPR ART NN $.".split(),
    )


@pytest.mark.parametrize(
    "mode, head, wanted",
    [("all", 3, 1), ("all", 0, 1), ("nouns_and_verbs", 3, 1), ("nouns_and_verbs", 0, 0)],
)
def test_reattacher_moves_a_phrase_and_changes_its_label(mode, head, wanted):
    nlp = pipeline("de", ["pp_reattacher"], mode=mode)
    doc = nlp(with_phrase_on(nlp, head, "nmod"))
    assert_trees(doc)
    assert (doc[6].head.i, doc[6].dep_) == (wanted, "obl" if wanted else "nmod")
    heads, probabilities = zip(*doc[6]._.pp_candidates, strict=True)
    assert heads[0] == 1 and 0.95 < sum(probabilities) <= 1.001
    assert [token.i for token in doc if token._.pp_candidates] == [6]
    assert [token.tag_ for token in doc] == [token.tag_ for token in with_phrase_on(nlp, 1, "obl")]


@pytest.mark.parametrize(
    "model", [{}, {"kind": "pp_rep", "depth": 0, "features": {"field": 4}}], ids=str
)
def test_reattacher_learns_from_triples_alone(model, tmp_path):
    nlp = pipeline("de", ["topo_field_tagger"])
    triple = {
        "heads": [None] * 4 + [6, None, 3, None],
        "deps": [None] * 4 + ["case", None, "nmod", None],
    }
    if model:  # the field rules need the clause
        examples = [Example(nlp(with_phrase_on(nlp, 1, "obl")), with_phrase_on(nlp, 3, "nmod"))]
    else:
        examples = [Example.from_dict(nlp.make_doc("Sie legt das Buch auf den Tisch ."), triple)]
    component = nlp.add_pipe("pp_reattacher", config={"model": ENCODER | model})
    write_associations(SAMPLE / "train.conllu", "de", tmp_path / "counts")
    fit_alone(nlp, component, examples, 30, associations=str(tmp_path / "counts"))
    nlp.to_disk(tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    doc = nlp(with_phrase_on(nlp, 1, "obl"))
    assert (doc[6].head.i, doc[6].dep_) == (3, "nmod")
    assert nlp.get_pipe("pp_reattacher").network.triple_levels.any()
