"""Sentence starts, whitespace and limits."""

import pytest
from helpers import annotation, assert_trees
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_depparse_plus import to_conllu


def sentences(doc):
    return [sent.text for sent in doc.sents]


def with_starts(doc, starts):
    for i, start in starts.items():
        doc[i].is_sent_start = start
    return doc


@pytest.mark.parametrize("text", ["Es regnet. Wir bleiben.", "Es regnet.\n\nWir bleiben."])
def test_preset_non_starts_hold(each_de, text):
    doc = each_de.make_doc(text)
    doc = each_de(with_starts(doc, dict.fromkeys(range(1, len(doc)), False)))
    assert sentences(doc) == [text]
    assert_trees(doc)


def test_preset_start_holds(each_de):
    doc = each_de(with_starts(each_de.make_doc("Es regnet wir bleiben"), {2: True}))
    assert sentences(doc) == ["Es regnet", "wir bleiben"]
    assert_trees(doc)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                ["Er", "kocht", "im", ".", "\n", "\n\n", " ", "\u200b", "E-Mail", "3."]
            ),
            st.sampled_from([None, None, True, False]),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_presets_hold(each_de, tokens):
    words, starts = map(list, zip(*tokens, strict=True))
    doc = each_de(Doc(each_de.vocab, words, sent_starts=[True, *starts[1:]]))
    assert_trees(doc)
    assert all(starts[t.i] in (None, t.is_sent_start) for t in doc[1:])


@pytest.mark.parametrize("blank", ["\n\n", "\r\n\r\n", "\n \t\n", "\r\r", "\u2029", "\n\u200b\n"])
def test_blank_line_ends_a_sentence(each_de, blank):
    assert sentences(each_de(f"Sie liest das{blank}neue Buch")) == [
        f"Sie liest das{blank}",
        "neue Buch",
    ]


def test_paragraphs_do_not_affect_each_other(each_de):
    first, second = "Sie sagte: „Komm her", "und ging.“ Dann war es still."
    words = [t._.words for t in each_de(f"{first}\n\n{second}") if not t.is_space]
    assert words == [t._.words for text in (first, second) for t in each_de(text)]


def test_endless_run_is_cut(each_tr):
    doc = each_tr(
        "sonra eve gittik " * (30_000 if each_tr.pipe_names == ["biaffine_parser"] else 2000)
    )
    assert all(t.dep_ for t in doc)
    assert max(map(len, doc.sents)) <= 200
    assert sum(t.dep_ == "ROOT" for t in doc) == len(list(doc.sents))


def test_long_preset_sentence_is_kept_up_to_the_limit(each_de):
    def preset(length):
        return Doc(each_de.vocab, ["Wort"] * length, sent_starts=[True] + [False] * (length - 1))

    assert len(sentences(each_de(preset(2000)))) == 1
    with pytest.raises(ValueError, match="2001 words.*limit is 2000"):
        each_de(preset(2001))


def test_refused_doc_costs_no_other(each_de):
    long = Doc(each_de.vocab, ["Wort"] * 2001, sent_starts=[True] + [False] * 2000)
    parser, refused = each_de.pipeline[0][1], []
    handler = parser.get_error_handler()
    parser.set_error_handler(lambda name, proc, docs, error: refused.extend(docs))
    try:
        docs = list(each_de.pipe(["Er kocht.", long, "Sie liest."]))
    finally:
        parser.set_error_handler(handler)
    assert refused == [long]
    assert list(map(annotation, docs)) == [
        annotation(each_de(t)) for t in ("Er kocht.", "Sie liest.")
    ]


def test_huge_token(each_de):
    url = "https://example.org/" + "a-b/" * 25_000
    doc = each_de(Doc(each_de.vocab, ["Siehe", url, "für", "mehr", "."]))
    assert_trees(doc)
    assert [word.form for word in doc[1]._.words] == [url]


def test_nul_and_lone_surrogate(each_de):
    assert [t.dep_ for t in each_de("Er ko\0cht.")] == [t.dep_ for t in each_de("Er kocht.")]
    with pytest.raises(UnicodeEncodeError):  # spaCy can't store such a string
        each_de("Er \ud800 kocht.")
    assert_trees(each_de("Er kocht."))


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n.-'İ\u0308\u00ad"), max_size=40))
def test_any_text_gives_trees(each_de, each_tr, text):
    for nlp in each_de, each_tr:
        doc = nlp(text)
        assert doc.text == text
        assert_trees(doc)
        assert to_conllu(doc).count("\t0\troot\t") <= len(list(doc.sents))
