"""The word layer, normalised spelling and noun chunks."""

import unicodedata

import pytest
import spacy
from helpers import assert_trees, pipeline
from spacy.tokens import Doc

from spacy_depparse_plus import to_conllu


def forms(doc):
    return [word.form for token in doc for word in token._.words]


def analysis(doc):
    return [word[1:] for token in doc for word in token._.words]


@pytest.mark.parametrize(
    "token, words",
    [
        ("durchs", "durch das"),
        ("hinterm", "hinter dem"),
        ("Übers", "Über das"),
        ("untern", "unter den"),
        ("außerm", "außer dem"),
        ("ZUM", "ZU DEM"),
        ("fu\u0308rs", "für das"),
        ("Hintern", "Hintern"),
    ],
)
def test_contractions(de, token, words):
    assert forms(de(f"Er geht {token} Haus")[2:3]) == words.split()


def test_contraction_has_both_layers(de):
    token = de("Wir gehen ins Kino.")[2]
    assert (token.tag_, token.pos_, token.dep_) == ("APPRART", "ADP", "case")
    assert [(w.form, w.upos, w.xpos, w.head, w.deprel) for w in token._.words] == [
        ("in", "ADP", "APPR", 5, "case"),
        ("das", "DET", "ART", 5, "det"),
    ]


def test_compound_parses_whole_and_split(de):
    for words in ["E-Mail-Adresse"], ["E", "-", "Mail", "-", "Adresse"]:
        doc = de(Doc(de.vocab, ["Die", *words, "steht", "auf", "der", "Rückseite", "."]))
        assert forms(doc)[1:6] == ["E", "-", "Mail", "-", "Adresse"]
        assert [t.head.text for t in doc[1 : len(words) + 1] if t.dep_ == "nsubj"] == ["steht"]


def test_stop_of_a_final_number_is_a_word_but_gives_no_arc(de):
    doc = de("Die Brücke entstand im Jahr 1957. Sie steht noch.")
    assert forms(doc[5:6]) == ["1957", "."]
    assert doc[5].dep_ != "punct"
    assert len(list(doc.sents)) == 2


def test_turkish_verb_keeps_its_own_tense(tr):
    doc = tr("Top düştü. Ali gelmiş. Çok çalıştı. Oda temizdir.")
    assert [t.text for t in doc if len(t._.words) > 1] == ["temizdir"]


def test_glued_stop(tr):
    clean = "Eve gitmiş. Sonra uyumuş."
    doc = tr(unicodedata.normalize("NFD", clean))
    assert (len(doc), len(list(doc.sents))) == (4, 2)
    assert forms(doc) == ["Eve", "gitmiş", ".", "Sonra", "uyumuş", "."]
    assert to_conllu(doc) == to_conllu(tr(clean))


def test_word_that_hangs_on_part_of_a_token_is_composed(de):
    text = "Wir haben keine Zeit für die gemeinsame Wohn- und Accessoire-Marke Blüte."
    doc = de(unicodedata.normalize("NFD", text + " Er nennt fünf Dhyani-Buddhas."))
    assert unicodedata.is_normalized("NFC", "".join(forms(doc)) + to_conllu(doc))


def test_turkish_opening_quote_is_a_word(tr):
    assert forms(tr("Ona 'doğal gaz' dedi.")) == ["Ona", "'", "doğal", "gaz", "'", "dedi", "."]
    assert analysis(tr("Ankara'da ('bu iyi') dedi.")) == analysis(tr("Ankara’da (‘bu iyi’) dedi."))


@pytest.mark.parametrize(
    "odd, clean",
    [
        ("Wir ﬁnden den Stoﬀ.", "Wir finden den Stoff."),
        ("\ufeffEr kocht.\u200b Sie \u200b liest.", "Er kocht. Sie liest."),
        ("»Gut«, sagte sie.", '"Gut", sagte sie.'),
        ("Die Straße ist naß.", "Die Strasse ist nass."),
    ],
)
def test_spelling_does_not_matter(de, odd, clean):
    assert analysis(de(odd)) == analysis(de(clean))


def test_words_follow_later_changes(de):
    doc = de("Wir gehen ins Kino.")
    doc[2].head, doc[2].dep_, doc[0].pos_ = doc[1], "dep", "X"
    assert [(w.head, w.deprel) for w in doc[2]._.words] == [(2, "dep"), (5, "det")]
    assert doc[0]._.words[0].upos == "X"


def test_words_survive_merging_cutting_and_joining(de):
    doc = de("Er kocht. Wir gehen ins alte Kino.")
    words = [t._.words for t in doc[3:]]
    assert [t._.words for t in doc[3:].as_doc(copy_user_data=True)] == words
    assert [t._.words for t in Doc.from_docs([de("Ja."), doc])[5:]] == words
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[6:8])
    assert_trees(doc)
    assert [w.head for w in doc[5]._.words] == [5, 5]


def test_words_before_parsing():
    assert [tuple(w) for w in spacy.blank("de")("im")[0]._.words] == [("im", "", "", "", None, "")]


def chunks(nlp, words, heads, deps, pos):
    doc = Doc(nlp.vocab, words.split(), heads=heads, deps=deps.split(), pos=pos.split())
    return [chunk.text for chunk in doc.noun_chunks]


def test_noun_chunks_take_names_and_leave_prepositions(de):
    assert chunks(
        de,
        "Anna Berg wohnt in einem sehr alten , kleinen Haus",
        [2, 0, 2, 9, 9, 6, 9, 8, 6, 2],
        "nsubj flat ROOT case det advmod amod punct conj obl",
        "PROPN PROPN VERB ADP DET ADV ADJ PUNCT ADJ NOUN",
    ) == ["Anna Berg", "einem sehr alten , kleinen Haus"]


def test_noun_chunks_do_not_cross_a_gap(tr):
    assert chunks(
        tr,
        "Evin dün kapısı kırıldı",
        [2, 3, 3, 3],
        "nmod:poss advmod nsubj ROOT",
        "NOUN ADV NOUN VERB",
    ) == ["Evin", "kapısı"]


def test_noun_chunks_of_another_scheme_stay(de):
    assert chunks(de, "Der Hund bellt", [1, 2, 2], "nk sb ROOT", "DET NOUN VERB") == ["Der Hund"]


def test_noun_chunks_of_an_earlier_doc_and_after_loading(tmp_path):
    text, wanted = "Der alte Hund sucht einen Ball.", ["Der alte Hund", "einen Ball"]
    nlp = pipeline("de")
    assert [chunk.text for chunk in nlp(spacy.blank("de")(text)).noun_chunks] == wanted
    nlp.to_disk(tmp_path)
    doc = Doc(spacy.load(tmp_path).vocab).from_bytes(nlp(text).to_bytes())
    assert [chunk.text for chunk in doc.noun_chunks] == wanted
