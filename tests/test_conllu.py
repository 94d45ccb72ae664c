import gzip
import re
from pathlib import Path

import pytest
from helpers import DATA, assert_trees, assert_valid, needs_data, pipeline, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_depparse_plus import read_conllu, to_conllu

CLEAN = table(
    "# newdoc id = a",
    "# sent_id = 1",
    "# a remark",
    "# text = Er fährt zum Markt.",
    "1 Er er PRON PPER Case=Nom|Number=Sing|NumType=Card 2 nsubj 2:nsubj",
    "2 fährt fahren VERB VVFIN _ 0 root 0:root Note=x",
    "3-4 zum",
    "3 zu zu ADP APPR _ 5 case 5:case",
    "4 dem der DET ART Case=Dat 5 det 5:det",
    "4.1 großen groß ADJ _ _ _ _ 5:amod",
    "5 Markt Markt NOUN NN Case=Dat 2 obl:arg 2:obl SpaceAfter=No",
    "6 . . PUNCT $. _ 2 punct 2:punct",
) + table("# sent_id = 2", "1 Ja ja INTJ _ _ 0 root", "2 _ _ SYM _ _ 1 dep")


@pytest.fixture
def read(tmp_path):
    def read(content, vocab=None):
        path = tmp_path / "in.conllu"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_conllu(path, vocab))

    return read


def test_round_trip(read):
    docs = read(CLEAN)
    assert to_conllu(docs) == CLEAN
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    assert to_conllu(DocBin().from_bytes(stored).get_docs(docs[0].vocab)) == CLEAN


def test_doc_has_surface_tokens(read):
    doc = read(CLEAN)[0]
    assert doc.text == "Er fährt zum Markt."
    assert [(t.lemma_, t.dep_, t.head.i) for t in doc[1:3]] == [
        ("fahren", "ROOT", 1),
        ("zu", "case", 3),
    ]
    assert [word.form for word in doc[2]._.words] == ["zu", "dem"]


@needs_data
@pytest.mark.parametrize("path", sorted(Path(DATA or "").glob("ud/*/*.conllu")), ids=str)
def test_treebanks_round_trip(path):
    assert to_conllu(read_conllu(path)).split("\n") == path.read_text(encoding="utf-8").split("\n")


def as_plus(text):
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC TOPF\n"
    return header + re.sub(r"(?m)^(\d.*)$", r"\1\tB-VF", text)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
        CLEAN.replace("\n\n#", "\n\n\ufeff#"),
        re.sub(r"(?m)^(\d.*)$", r"\1 \t", CLEAN),
        as_plus(CLEAN),
    ],
    ids="bom crlf cr no-last-line blank-lines joined-files trailing-space plus".split(),
)
def test_files_as_saved(read, saved):
    assert to_conllu(read(saved)) == CLEAN


def test_gzip(tmp_path):
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert to_conllu(read_conllu(tmp_path / "a.conllu.gz")) == CLEAN


@pytest.mark.parametrize(
    "content, message",
    [
        (CLEAN.replace("\t2:nsubj", ""), "line 5: expected 10 columns, found 9"),
        (CLEAN.replace("\t", " "), "line 5: .* tabs, not spaces"),
        (CLEAN.replace("0\troot\t0", "1\troot\t0"), "line 5: .* cycle"),
        (CLEAN.replace("2\tnsubj", "1\tnsubj"), "line 5: .* cycle"),
        (CLEAN.replace("2\tpunct", "7\tpunct"), "line 12: head '7' is out of range"),
        (CLEAN.replace("3-4", "3-9"), "line 7: range 3-9"),
        (CLEAN.replace("\n\n#", "\n#"), "line 14: expected ID 7.*blank line"),
        (CLEAN.replace("Case=Dat\t5", "Dat\t5"), "line 9: FEATS"),
        (CLEAN.replace("\tzu\tzu", "\t\tzu"), "line 8: FORM is empty"),
        (CLEAN.encode("latin-1"), "line 4: byte 0xE4"),
        (CLEAN.encode("utf-16"), "line 1: this looks like UTF-16"),
    ],
    ids="columns spaces cycle loop range span joined feats empty latin-1 utf-16".split(),
)
def test_broken_files(read, content, message):
    with pytest.raises(ValueError, match=f"in.conllu, {message}"):
        read(content)


@given(st.integers(0, len(CLEAN) - 1), st.integers(0, 3), st.text("0129-._|=,\t\n #a²", max_size=3))
def test_damaged_files_are_read_or_refused(de, tmp_path, start, length, inserted):
    path = tmp_path / "in.conllu"
    path.write_text(CLEAN[:start] + inserted + CLEAN[start + length :], encoding="utf-8")
    try:
        docs = list(read_conllu(path, de.vocab))
    except ValueError as error:
        assert "in.conllu, line " in str(error)
    else:
        assert to_conllu(de.pipe(docs)).count("\t0\troot\t") == len(docs)


def columns(text, *numbers):
    rows = [line.split("\t") for line in text.split("\n")]
    return [[row[i] for i in numbers] if row[1:] else row for row in rows]


def test_parsing_keeps_all_but_the_tree(de, read):
    wrong = CLEAN.replace("5\tcase\t", "1\tflat\t").replace("PRON\tPPER", "X\tXY")
    parsed = to_conllu(de.pipe(read(wrong, de.vocab)))
    assert columns(parsed, 0, 1, 2, 3, 8, 9) == columns(wrong, 0, 1, 2, 3, 8, 9)
    assert columns(parsed, 4, 5)[:12] == columns(wrong, 4, 5)[:12]
    assert columns(parsed, 6, 7)[7] == ["5", "case"]


def test_given_words_are_not_split_or_cut(read):
    nlp = pipeline("de")
    bare = table("1 Im", "2 E-Mail-Text", "3 steht", "4 es", "5 .", "6 Er", "7 kam", "8 1957.")
    docs = read(bare, nlp.vocab)
    assert to_conllu(docs) == bare
    [doc] = nlp.pipe(docs)
    assert_trees(doc)
    assert columns(to_conllu(doc), 0, 1) == columns(bare, 0, 1)
    assert len(list(doc.sents)) == 1


def rebuilt(conllu):
    def spaces(value):
        return value.replace(r"\s", " ").encode().decode("unicode_escape")

    text = ""
    for sentence in conllu.split("\n\n"):
        covered = 0
        for row in (line.split("\t") for line in sentence.split("\n") if line[:1].isdigit()):
            if (last := int(row[0].split("-")[-1])) > covered:
                covered = last
                misc = dict(item.split("=") for item in row[9].split("|") if item != "_")
                after = "" if "SpaceAfter" in misc else spaces(misc.get("SpacesAfter", r"\s"))
                text += spaces(misc.get("SpacesBefore", "")) + row[1] + after
    return text


TEXTS = [
    "Er kocht.\nSie\tliest.",
    "# Überschrift im Text",
    "  Im Haus  wohnt\u00a0er. \n\n\nDie US-Wahl war 2000.\r\n",
    "Hava soğuktu.",
    "Er \u200b kocht | liest.\u2028Gut.",
]


@pytest.mark.parametrize("lang", ["de", "tr"])
def test_output_is_valid_and_gives_the_text_back(lang, request, tmp_path):
    docs = list(request.getfixturevalue(lang).pipe(TEXTS))
    assert_valid(to_conllu(docs), lang, tmp_path)
    assert [rebuilt(to_conllu(doc)).rstrip(" ") for doc in docs] == TEXTS


def test_space_after_is_on_the_range_row(tr):
    assert columns(to_conllu(tr("Hava soğuktu.")), 0, 1, 9)[4:7] == [
        ["2-3", "soğuktu", "SpaceAfter=No"],
        ["2", "soğuk", "_"],
        ["3", "tu", "_"],
    ]
