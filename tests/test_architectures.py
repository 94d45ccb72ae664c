"""Every variant from the theses learns a few trees, and gives them again after storage."""

import shutil

import numpy as np
import pytest
import spacy
from helpers import (
    ENCODER,
    SMALL,
    annotation,
    assert_trees,
    fit,
    fit_alone,
    needs_spacy_transformers,
    sample_lines,
)
from spacy.tokens import Doc
from spacy.training import Example
from transformers import BertModel

from spacy_depparse_plus import to_conllu

ATTENTION = {"encoder": "attention", "attention_heads": 2}
PARSERS = {
    "head selection": (
        "biaffine_parser",
        {"@architectures": "depparse_plus.HeadSelectionParser.v1"},
    ),
    "guided pointer": ("stackptr_parser", {"decoder_width": 32}),
    "Ma et al.": (
        "stackptr_parser",
        {"decoder_width": 32, "guided": False, "features": {"char_cnn": 16}},
    ),
    "self-attended": ("stackptr_parser", {"decoder_width": 32, "guided": False, **ATTENTION}),
    "attention by distance": ("biaffine_parser", {**ATTENTION, "reach": 3}),
    "subwords": ("biaffine_parser", {"features": {"char_lstm": 14, "suffixes": 14}}),
}


def parser(lang, factory="biaffine_parser", **model):
    nlp = spacy.blank(lang)
    nlp.add_pipe(factory, config={"model": SMALL | model})
    return nlp


def assert_fitted(nlp, examples, folder):
    assert nlp.evaluate(examples)["dep_las"] == 1.0
    nlp.to_disk(folder)
    texts = [example.reference.text for example in examples] + ["", " \n", *sample_lines(nlp.lang)]
    alone = [nlp(text) for text in texts]
    for doc in alone:
        assert_trees(doc)
    assert list(map(annotation, spacy.load(folder).pipe(texts))) == list(map(annotation, alone))


@pytest.mark.parametrize("kind", PARSERS)
def test_parser_overfits(kind, corpus, tmp_path):
    factory, model = PARSERS[kind]
    nlp = parser("tr", factory, **model)
    examples = list(corpus(nlp))
    assert_fitted(fit(nlp, examples), examples, tmp_path)


@needs_spacy_transformers
def test_stack_pointer_takes_a_transformer(corpus, tiny_bert, tmp_path):
    tok2vec = {"@architectures": "depparse_plus.Transformer.v1", "name": tiny_bert}
    nlp = parser("tr", "stackptr_parser", tok2vec=tok2vec)
    examples = list(corpus(nlp))
    assert_fitted(fit(nlp, examples), examples, tmp_path)


def test_stack_pointer_learns_from_partial_trees():
    nlp = parser("en", "stackptr_parser")
    gold = {"heads": [1, 1, None, 1], "deps": ["nsubj", "ROOT", None, "obj"]}
    example = Example.from_dict(nlp.make_doc("She reads old books"), gold)
    doc = fit(nlp, [example])("She reads old books")
    assert [(t.dep_, t.head.i) for t in (doc[0], doc[3])] == [("nsubj", 1), ("obj", 1)]


def two_readings(nlp, first, second, **tags):
    """Two sentences that differ in one word, or in its tags, and whose trees are opposite."""
    trees = ([1, 1], ["nsubj", "ROOT"]), ([0, 0], ["ROOT", "obj"])
    examples = []
    for i, (word, (heads, deps)) in enumerate(zip((first, second), trees, strict=True)):
        given = {name: [values[i], values[0]] for name, values in tags.items()}
        doc = Doc(nlp.vocab, [word, "x"], sent_starts=[True, False], **given)
        examples.append(Example(doc, Doc(nlp.vocab, [word, "x"], heads=heads, deps=deps, **given)))
    return examples


@pytest.mark.parametrize(
    "lang, feature, seen, unseen",
    [
        ("de", "word", ("Haus", "Baum"), ("Haus", "Baum")),
        ("de", "head_lexeme", ("Stadthaus", "Stadtpark"), ("Kinderhaus", "Kinderpark")),
        ("de", "compound", ("Stadthaus", "Stadtpark"), ("Kinderhaus", "Kinderpark")),
        ("de", "char_lstm", ("aaaa", "bbbb"), ("aaaaa", "bbbbb")),
        ("de", "char_cnn", ("aaaa", "bbbb"), ("aaaaa", "bbbbb")),
        ("tr", "suffixes", ("kitaplardan", "kitabımıza"), ("kalemlerden", "kalemimize")),
        ("de", "vectors", ("Hund", "Rose"), ("Katze", "TULPE")),
    ],
)
def test_word_features_carry_over_to_like_words(lang, feature, seen, unseen, tmp_path):
    nlp = parser(lang, rows=0, tag_width=0, cutoff=1, features={feature: 14})
    for word, sign in {"Hund": 1, "Katze": 1, "Rose": -1, "tulpe": -1}.items():
        nlp.vocab.set_vector(word, np.array([sign, -sign, len(word) / 50], np.float32))
    fit(nlp, two_readings(nlp, *seen)).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert nlp.evaluate(two_readings(nlp, *unseen))["dep_las"] == 1.0


@pytest.mark.parametrize(
    "feature, tags",
    [
        ("pos", {"pos": ["NOUN", "VERB"]}),
        ("tag", {"tags": "NV"}),
        ("morph", {"morphs": ["A=1", "A=2"]}),
    ],
)
def test_tag_features_read_the_tags_that_are_there(feature, tags):
    nlp = parser("de", rows=0, tag_width=0, cutoff=1, features={feature: 8})
    examples = two_readings(nlp, "a", "a", **tags)
    assert fit(nlp, examples).evaluate(examples)["dep_las"] == 1.0
    with pytest.raises(ValueError, match="has no tags. Put a tagger before it"):
        nlp("a x")


@pytest.mark.parametrize(
    "feature, message",
    [("chars", "no feature 'chars'"), ("compound", "language 'de'"), ("vectors", "init vectors")],
)
def test_unusable_features_are_named(feature, message, corpus):
    nlp = parser("tr", features={feature: 8})
    with pytest.raises(ValueError, match=message):
        fit(nlp, list(corpus(nlp)))


def test_another_kind_of_model_never_gets_the_bundled_weights():
    with pytest.raises(ValueError, match="not trained.*its model"):
        parser("de", **PARSERS["head selection"][1])("Er kocht.")


def test_base_keeps_what_it_knows_and_takes_new_labels(de):
    nlp = spacy.blank("de")
    example = Example.from_dict(nlp.make_doc("Er kocht"), {"heads": [1, 1], "deps": ["sb", "ROOT"]})
    component = nlp.add_pipe("biaffine_parser")
    component.initialize(lambda: [example], base="bundled", frozen=["embedding", "encoder"])
    text = "Den Briefträger hat der Hund gebissen."
    assert to_conllu(nlp(text)) == to_conllu(de(text))
    optimizer = nlp.create_optimizer()
    for _ in range(30):
        nlp.update([example], sgd=optimizer)
    assert nlp("Er kocht")[0].dep_ == "sb"
    before, after = (x.get_pipe("biaffine_parser").network.state_dict() for x in (de, nlp))
    assert all(before[x].equal(after[x]) for x in before if x.startswith(("embedding", "encoder")))


@pytest.mark.parametrize("order", ["linear", "breadth_first", "tree", "local"])
def test_labeler_learns_other_labels(order, tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("biaffine_parser")
    texts = "Der Hund beißt den Mann.", "Wir gehen ins Kino."
    examples = [Example(nlp.make_doc(text), nlp(text)) for text in texts]
    examples[0].reference[3].dep_ = "clf"
    labeler = nlp.add_pipe(
        "history_labeler",
        config={"model": {**ENCODER, "order": order, "guided": order == "linear"}},
    )
    fit_alone(nlp, labeler, examples, 40)
    assert_fitted(nlp, examples, tmp_path)


@pytest.mark.parametrize(
    "model, settings",
    [
        ({"kind": "gcn"}, {}),
        ({"kind": "gcn", "guided": True}, {"loss": "softmax", "sample": 0}),
        ({"kind": "rcnn", "depth": 0}, {"loss": "largest_margin", "margin": 2.0}),
        ({"kind": "rcnn_shared", "depth": 0}, {}),
        ({"kind": "rcnn_shared"}, {"sample": 3}),
        ({"kind": "iornn", "depth": 0}, {}),
    ],
    ids=str,
)
def test_reranker_learns_to_prefer_another_tree(model, settings, tmp_path):
    nlp = spacy.blank("de")
    first = nlp.add_pipe("biaffine_parser")
    text = "Sie sieht den Mann mit dem Fernglas."
    wanted = first.kbest(nlp(text), 2)[1]
    heads = [head - 1 if head else i for i, head in enumerate(wanted.heads)]
    reference = nlp(text)
    for token, head, label in zip(reference, heads, wanted.labels, strict=True):
        token.head, token.dep_ = reference[head], "ROOT" if label == "root" else label
    examples = [Example(nlp.make_doc(text), reference)]
    config = {"model": {**ENCODER, "node_width": 16, **model}, "k": 6, **settings}
    reranker = nlp.add_pipe("tree_reranker", config=config)
    fit_alone(nlp, reranker, examples, 40)
    reranker.calibrate([Example(first(nlp.make_doc(text)), reference)])
    assert 0 < reranker.calibration["weight"] <= 1
    assert_fitted(nlp, examples, tmp_path)


@needs_spacy_transformers
@pytest.mark.parametrize("kind", ["Transformer", "AdaptedTransformer"])
def test_encoder_in_half_precision_trains(kind, corpus, tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path / "half")
    BertModel.from_pretrained(tiny_bert).half().save_pretrained(tmp_path / "half")
    tok2vec = {"@architectures": f"depparse_plus.{kind}.v1", "name": str(tmp_path / "half")}
    nlp = parser("tr", "biaffine_parser", tok2vec=tok2vec)
    examples = list(corpus(nlp))
    assert_fitted(fit(nlp, examples), examples, tmp_path / "saved")
