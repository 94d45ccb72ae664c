"""The word layer, normalised spelling and noun chunks."""

import unicodedata

import pytest
import spacy
from helpers import assert_trees, pipeline, table
from spacy.tokens import Doc

from spacy_depparse_plus import read_conllu, to_conllu


def forms(doc):
    return [word.form for token in doc for word in token._.words]


def analysis(doc):
    return [word[2:] for token in doc for word in token._.words]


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


@pytest.mark.parametrize(
    "words",
    [
        *("zeki", "bitir", "kaldır", "gecikti", "belki", "eski", "gelmiştir", "öğretmenim"),
        *("iyi ymiş", "hızlı ydı", "kalabalık tı", "evde ki", "evde ki ydi", "geliyor dum"),
        *("var dı", "Ankara'da ydı", "İzmir 'di", "GÜZEL Dİ", "kucuk tu"),
    ],
)
def test_turkish_splits_follow_the_morphology(tr, words):
    token = words.replace(" ", "")
    assert forms(tr(f"Bu çok {token}.")[2:3]) == words.split()


@pytest.mark.parametrize(
    "text, words", [("gibt's", "gibt 's"), ("Geht's", "Geht 's"), ("Anna's", "Anna's")]
)
def test_clitic_es_is_a_word(de, text, words):
    assert forms(de(f"{text} hier")[:1]) == words.split()


@pytest.mark.parametrize(
    "lang, text, wanted",
    [
        ("de", "Wir gehen zum Markt.", "Case=Dat Gender=Masc Number=Sing"),
        ("tr", "Dün eve gitmiştim.", "Number=Sing Person=1 Polarity=Pos Tense=Past"),
        ("tr", "Ürün çok güzeldi.", "Person=3 Tense=Past"),
    ],
)
def test_morph_describes_the_whole_token(lang, text, wanted, request):
    assert set(wanted.split()) <= set(request.getfixturevalue(lang)(text)[2].morph)


def test_unmarked_copula_leaves_the_number_of_its_host(tmp_path):
    rows = [
        "1-2 geliyorlardı",
        "1 geliyorlar gel VERB _ Number=Plur|Person=3|Tense=Pres 0 root",
        "2 dı y AUX _ Number=Sing|Person=3|Tense=Past 1 cop",
    ]
    (tmp_path / "a.conllu").write_text(table(*rows), encoding="utf-8")
    [doc] = read_conllu(tmp_path / "a.conllu")
    assert (str(doc[0].morph), doc[0].lemma_) == ("Number=Plur|Person=3|Tense=Past", "gel")
    assert to_conllu(doc) == table(*rows)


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
        ("Die Schueler muessen neue Poesie ueben.", "Die Schüler müssen neue Poesie üben."),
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
    assert [tuple(w) for w in spacy.blank("de")("im")[0]._.words] == [
        ("im", "", "", "", "", None, "")
    ]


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


@pytest.mark.parametrize(
    "words, heads, deps, pos, wanted",
    [
        ("Frau Müller lacht", [2, 0, 2], "nsubj appos ROOT", "NOUN PROPN VERB", ["Frau Müller"]),
        ("Anna , Ärztin", [0, 2, 0], "ROOT punct appos", "PROPN PUNCT NOUN", ["Anna", "Ärztin"]),
        ("gab Anna Geld", [0, 0, 0], "ROOT iobj obj", "VERB PROPN NOUN", ["Anna", "Geld"]),
        ("am 3. März", [1, 2, 2], "case amod ROOT", "ADP ADJ NOUN", ["3. März"]),
        ("Dies gilt", [1, 1], "nsubj ROOT", "DET VERB", ["Dies"]),
    ],
)
def test_noun_chunks_of_names_dates_and_pronouns(de, words, heads, deps, pos, wanted):
    assert chunks(de, words, heads, deps, pos) == wanted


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
