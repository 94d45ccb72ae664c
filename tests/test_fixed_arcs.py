import pytest
from helpers import PIPELINES, SAMPLE, annotation, assert_trees
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_depparse_plus.corpus.conllu import DEPREL, HEAD, read_sentences

TEXT = "Sie sieht den Mann mit dem Fernglas."


def fixed(nlp, text, heads):
    doc = nlp.make_doc(text)
    for token, head in heads.items():
        doc[token]._.fixed_head = head
    return doc


@pytest.mark.parametrize("token, head", [(6, 1), (6, 3), (3, 3), (0, 6)])
def test_the_best_tree_with_the_arc(de, token, head):
    number = 0 if head == token else head + 1
    parser = de.get_pipe("biaffine_parser")
    doc = de(fixed(de, TEXT, {token: head}))
    wanted = [x.heads for x in parser.kbest(de(TEXT)[:], 1000) if x.heads[token] == number][:3]
    assert [x.heads for x in parser.kbest(doc[:], len(wanted))] == wanted
    assert [t._.words[0].head for t in doc] == wanted[0]


@settings(max_examples=25)
@given(st.permutations(range(9)), st.lists(st.integers(0, 8), max_size=9))
def test_any_arcs_hold_also_on_split_tokens_and_across_stops(each_de, order, picks):
    heads = {order[i]: order[pick % i] if i else order[0] for i, pick in enumerate(picks)}
    text = "Die E-Mail kam zum Glück. Wir gehen."
    doc, other = each_de.pipe([fixed(each_de, text, heads), TEXT])
    assert_trees(doc)
    assert {token: doc[token].head.i for token in heads} == heads
    assert annotation(other) == annotation(each_de(TEXT))


@pytest.mark.parametrize(
    "heads, message",
    [({0: 9}, "not a token's index"), ({0: "1"}, "not a token's index"), ({0: 1, 1: 0}, "cycle"),
     ({0: 2}, "whitespace"), ({0: 0, 1: 1}, "two fixed roots"), ({0: 3}, "another sentence")],
)  # fmt: skip
def test_impossible_arcs_are_named(de, heads, message):
    doc = fixed(de, "Er kocht\ngern", heads)
    doc[3].is_sent_start = True
    with pytest.raises(ValueError, match=message):
        de(doc)


@pytest.mark.parametrize("names", PIPELINES.values(), ids=PIPELINES)
def test_command_keeps_given_arcs_and_completes_the_tree(names, cli, tmp_path):
    sentences = list(read_sentences(SAMPLE / "train.conllu"))
    for sentence in sentences:
        for i, row in enumerate(sentence.words()):
            row[HEAD : DEPREL + 1] = (
                ("_", "_") if i % 2 else (str(max(i - 1, 0)), "dep" if i else "root")
            )
    (tmp_path / "a.conllu").write_text("".join(map(str, sentences)), encoding="utf-8")
    options = "--lang", "de", "--pipes", ",".join(names), "--keep-arcs", "-o", "b.conllu"
    assert cli("parse", "a.conllu", *options)[0] == 0
    for before, after in zip(sentences, read_sentences(tmp_path / "b.conllu"), strict=True):
        arcs = [[row[HEAD : DEPREL + 1] for row in x.words()] for x in (before, after)]
        assert arcs[0][::2] == arcs[1][::2]
        assert [head for head, _ in arcs[1]].count("0") == 1 and ["_", "_"] not in arcs[1]
