"""Text as people write it: lines, quotes, abbreviations, cut words and emoji."""

import pytest
from helpers import annotation, assert_trees, assert_valid, pipeline
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_depparse_plus import to_conllu

LETTER = """Sehr geehrter Herr Brandt,
wir haben Ihre Anfrage vom 4. Mai erhalten und an die zuständige
Abteilung weitergeleitet. Bitte schicken Sie uns noch:
- eine Kopie des Ausweises
- den unterschriebenen Vertrag
Mit freundlichen Grüßen
Petra Vogel"""


def sentences(doc):
    return [" ".join(sent.text.split()) for sent in doc.sents]


def test_letter(each_de):
    assert [text.split()[0] for text in sentences(each_de(LETTER))] == (
        "Sehr wir Bitte - - Mit Petra".split()
    )


@pytest.mark.parametrize("name", ["biaffine_parser", "stackptr_parser"])
def test_line_breaks_setting(name):
    text = "Der Rat hat gestern über den Haushalt und die\nSteuern beraten.\n\nTermine\nMontag"
    by_line, spaced = (pipeline("de", [name], line_breaks=x)(text) for x in ("sentence", "space"))
    assert sentences(by_line) == [line for line in text.splitlines() if line]
    plain = pipeline("de", [name])(
        text.replace("\n\n", "\0").replace("\n", " ").replace("\0", "\n\n")
    )
    assert sentences(spaced) == sentences(plain)
    with pytest.raises(ValueError, match="line_breaks must be one of"):
        pipeline("de", [name], line_breaks="yes")


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_no_sentence_starts_inside_an_entity(each_de, gap):
    doc = each_de.make_doc(f"Wir sahen Hilfe! Sie kommen{gap}Heute im Kino.")
    doc.ents = [Span(doc, 2, len(doc) - 3, "WORK")]
    assert len(sentences(each_de(doc))) == 1


@given(
    st.lists(st.sampled_from(["Ja.", "Geh!", "Er kam.", "\n"]), min_size=1),
    st.sampled_from(["„“", "»«", '""', "()", "[]"]),
)
def test_no_sentence_starts_at_a_closing_mark(de, inner, marks):
    text = f"Es regnet. {marks[0]}Nein. {' '.join(inner).strip() or 'So.'}{marks[1]} Dann ging er."
    doc = de(text)
    assert not any(t.is_sent_start for t in doc if t.idx == text.rindex(marks[1]))


def test_an_added_abbreviation_ends_no_sentence():
    nlp, text = pipeline("de"), "Das entscheidet die Abtlg. Einkauf morgen."
    nlp.tokenizer.add_special_case("Abtlg.", [{"ORTH": "Abtlg."}])
    assert sentences(nlp(text)) == [text]


@pytest.mark.parametrize(
    "lang, cut, clean",
    [
        ("de", "Die Ver-\nwaltung prüft alles.", "Die Verwaltung prüft alles."),
        ("de", "Die Ver\xad\r\n  waltung prüft alles.", "Die Verwaltung prüft alles."),
        ("de", "Die Ver-\nwal-\ntung prüft alles.", "Die Verwaltung prüft alles."),
        ("tr", "Ali kitap-\nları okudu.", "Ali kitapları okudu."),
    ],
)
def test_word_that_a_line_end_has_cut(each_de, each_tr, lang, cut, clean, tmp_path):
    nlp = each_de if lang == "de" else each_tr
    doc = nlp(cut)
    assert_trees(doc)
    rests = [t for t in doc if t.dep_ == "goeswith"]
    assert [t.head for t in rests] == [doc[1]] * cut.count("\n")
    kept = [t for t in doc if not t.is_space and t not in rests]
    assert [(t.dep_, t.lemma_, str(t.morph)) for t in kept] == [
        (t.dep_, t.lemma_, str(t.morph)) for t in nlp(clean)
    ]
    if cut.count("\n") == 1:
        assert_valid(to_conllu(doc), lang, tmp_path)


def test_hyphen_before_a_conjunction_cuts_no_word(de):
    assert "goeswith" not in [t.dep_ for t in de("Der Ein-\nund Ausgang ist dort.")]


@pytest.mark.parametrize(
    "text", ["😍 Der Hund ist süß", "Der Hund ist süß 👍🏽", "Der Hund :) ist süß"]
)
def test_emoji_is_a_symbol_on_the_root(each_de, text):
    doc = each_de(
        Doc(each_de.vocab, each_de.make_doc(text).text.split(), sent_starts=[True] + [False] * 4)
    )
    [emoji] = [t for t in doc if not t.is_alpha]
    assert (emoji.pos_, emoji.dep_, emoji.head.text) == ("SYM", "discourse", "süß")
    assert_trees(doc)
    assert each_de("🙂")[0].pos_ == "SYM"


def test_lists_of_trees_have_all_words(de):
    [sent] = de("😍 Die Ver-\nwaltung prüft alles 🎉").sents
    trees = de.pipeline[0][1].kbest(sent, 20)
    words = [word for token in sent for word in token._.words]
    assert trees[0][:2] == ([x.head for x in words], [x.deprel for x in words])
    for heads, labels, _ in trees:
        assert (heads[3], labels[3]) == (3, "goeswith")
        assert heads[0] == heads[-1] == heads.index(0) + 1


def test_fixed_arcs_win_over_the_rules_for_emoji_and_cut_words(each_de):
    doc = each_de.make_doc("Die Ver-\nwaltung prüft 🎉")
    doc[5]._.fixed_head, doc[3]._.fixed_head = 5, 4
    doc = each_de(doc)
    assert (doc[5].dep_, doc[3].head.i) == ("ROOT", 4)


@given(
    st.lists(
        st.lists(
            st.sampled_from([*'"()\n\n. -', "Ver-", "😀", "Er kam", "und", "'", "1."]), max_size=12
        ).map("".join),
        max_size=4,
    )
)
def test_layout_gives_trees_that_do_not_depend_on_the_batch(each_de, texts):
    docs = list(each_de.pipe(texts))
    assert list(map(annotation, docs)) == [annotation(each_de(text)) for text in texts]
    for doc in docs:
        assert_trees(doc)


def texts_of(conllu):
    return [line[9:] for line in conllu.splitlines() if line.startswith("# text = ")]


def test_command_takes_line_breaks(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Sie liest heute das ganze neue\nBuch.", encoding="utf-8")
    for choice, count in ("sentence", 2), ("space", 1):
        assert (
            len(texts_of(cli("parse", "--lang=de", "--line-breaks", choice, "a.txt")[1])) == count
        )
    assert cli("view", "--lang=de", "--line-breaks=sentence", "a.txt")[0] == 0
    assert (tmp_path / "a.txt.html").read_text(encoding="utf-8").count("<figcaption>") == 2


@pytest.mark.parametrize("kind", ["lines", "tokens"])
def test_one_sentence_on_each_line(cli, kind, tmp_path):
    lines = ["Es regnet . Wir bleiben im Haus .", "die E-Mail gibt's seit 1971."]
    (tmp_path / "a.txt").write_bytes("\ufeff{}\r\n\r\n  {}".format(*lines).encode())
    status, output, _ = cli("parse", "--lang=de", "--input-format", kind, "a.txt")
    assert (status, texts_of(output)) == (0, lines)
    assert_valid(output, "de", tmp_path)
    forms = [row.split("\t")[1] for row in output.splitlines() if "\t" in row]
    assert forms[5:8] == ["im", "in", "dem"]
    assert (forms[10:] == lines[1].split()) == (kind == "tokens")
    assert cli("view", "--lang=de", "--input-format", kind, "a.txt")[0] == 0
