"""Lemmas, and the lexicons behind them."""

import pytest
import spacy
from helpers import SMALL, fit, pipeline, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin
from spacy.util import registry

from spacy_depparse_plus import read_conllu, to_conllu
from spacy_depparse_plus.lang.lexicons import readings


@pytest.mark.parametrize(
    "lang, text, lemmas",
    [
        ("de", "Die Kinder aßen ihre Äpfel", "der Kind essen ihr Apfel"),
        ("de", "Wir kaufen neue Gartenzwergmützen", "wir kaufen neu Gartenzwergmütze"),
        ("de", "Sie liest die E-Mails im Zug", "sie lesen der E-Mail in Zug"),
        ("de", "Die Schueler muessen lernen", "der Schüler müssen lernen"),
        ("de", "Er lobt Annas Lehrer:innen", "er loben Anna Lehrer:in"),
        ("tr", "Çocuklar kitabı okumuyordu", "çocuk kitap oku"),
        ("tr", "Sana İzmir'den yazıyorum", "sen İzmir yaz"),
        ("tr", "Kâğıdın rengi güzeldi", "kâğıt renk güzel"),
    ],
)
def test_lemmas(each_de, each_tr, lang, text, lemmas):
    if len(each_de.make_doc(text)) > len(lemmas.split()) and ":" in text:
        pytest.skip("this spaCy cuts gender forms")
    assert [t.lemma_ for t in (each_de if lang == "de" else each_tr)(text)] == lemmas.split()


def test_lemma_depends_on_the_context(de):
    doc = de("Die Fragen waren schwer. Wir fragen den Lehrer. Die Waren sind teuer.")
    assert [
        t.lemma_ for t in doc if t.lower_ in ("fragen", "waren")
    ] == "Frage sein fragen Ware".split()


def test_words_have_lemmas_in_docs_docbins_and_conllu(de):
    doc = de("Wir gingen ins Kino.")
    [stored] = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(de.vocab)
    )
    wanted = "wir gehen in der Kino .".split()
    assert [word.lemma for token in stored for word in token._.words] == wanted
    rows = [row.split("\t") for row in to_conllu(doc).splitlines()]
    assert [row[2] for row in rows if row[0].isdigit()] == wanted


def test_full_lemma_joins_the_particle(de):
    doc = de("Sie schlug einen Ausflug vor.")
    assert (doc[1].lemma_, doc[1]._.full_lemma, doc[3]._.full_lemma) == (
        "schlagen",
        "vorschlagen",
        "Ausflug",
    )


@pytest.mark.parametrize("overwrite, wanted", [(False, "mine"), (True, "kochen")])
def test_earlier_lemmas_stay(overwrite, wanted, tmp_path):
    nlp = pipeline("de", overwrite=overwrite)
    doc = nlp.make_doc("Er kocht.")
    doc[1].lemma_ = "mine"
    assert [t.lemma_ for t in nlp(doc)] == ["er", wanted, "."]
    (tmp_path / "a.conllu").write_text(
        table("1 Er", "2 kocht mine", "3-4 im", "3 in mine", "4 dem", "5 Garten")
    )
    [doc] = nlp.pipe(read_conllu(tmp_path / "a.conllu", nlp.vocab))
    assert [word.lemma for t in doc[1:3] for word in t._.words] == [
        wanted,
        "in" if overwrite else "mine",
        "der",
    ]


def test_lemmas_outlive_a_memory_zone():
    nlp = pipeline("de")
    nlp("Gut.")
    for _ in range(2):
        with nlp.memory_zone():
            assert nlp("Die Gänse schliefen.")[1].lemma_ == "Gans"


def test_any_treebank_teaches_lemmas(tmp_path):
    verbs = {"walked": "walk", "jumped": "jump", "went": "go"}
    trees = [
        table("1 Cats cat NOUN _ _ 2 nsubj", f"2 {x} {y} VERB _ _ 0 root") for x, y in verbs.items()
    ]
    (tmp_path / "a.conllu").write_text("".join(trees))
    nlp = spacy.blank("en")
    nlp.add_pipe("biaffine_parser", config={"model": SMALL})
    examples = list(
        registry.readers.get("depparse_plus.Conllu.v1")(tmp_path / "a.conllu", sentences=1)(nlp)
    )
    assert fit(nlp, examples).evaluate(examples)["lemma_acc"] == 1.0
    assert [t.lemma_ for t in nlp("Bats talked")] == ["bat", "talk"]


@pytest.mark.parametrize(
    "lang, word, lemma, features",
    [
        ("de", "gibst", "geben", "Person=2 Number=Sing"),
        ("de", "Nehmt", "nehmen", "Mood=Imp Number=Plur"),
        ("de", "groesseren", "groß", "Degree=Cmp"),
        ("tr", "gelemeyeceğim", "gel", "Polarity=Neg Person=1 Mood=Pot Tense=Fut"),
        ("tr", "söylemiyorsunuz", "söyle", "Polarity=Neg Person=2 Number=Plur"),
        ("tr", "diyecek", "de", "Polarity=Pos"),
        ("tr", "ağzımızdan", "ağız", "Case=Abl Person[psor]=1 Number[psor]=Plur"),
        ("tr", "hakkını", "hak", "Case=Acc"),
        ("tr", "saatler", "saat", "Number=Plur"),
        ("tr", "calismadim", "çalış", "Polarity=Neg Person=1"),
        ("tr", "1998'de", "1998", "Case=Loc"),
    ],
)
def test_lexicon_lists_the_reading(lang, word, lemma, features):
    wanted = set(features.split())
    assert any(
        x.lemma == lemma and wanted <= set(x.bundle.split("|")) for x in readings(word, lang)
    )


@pytest.mark.parametrize("word", ["geldı", "evlar", "kitapa'", "okumayor"])
def test_turkish_lexicon_keeps_harmony(word):
    assert not [x for x in readings(word, "tr") if x.lemma in ("gel", "ev", "kitap", "oku")]


@given(st.text("aeıiktdrlmnsyğâ'İI1-ßä:", min_size=1, max_size=60))
def test_any_word_gets_a_lemma(de, tr, word):
    for nlp in de, tr:
        assert all(token.lemma_ and all(x.lemma for x in token._.words) for token in nlp(word))


def test_infinitive_with_an_inner_zu(de):
    doc = de("Er versucht, das Gerät zurückzusetzen und wegzuräumen, und will es zumachen.")
    assert [t.tag_ for t in doc if t.pos_ == "VERB"] == ["VVFIN", "VVIZU", "VVIZU", "VVINF"]
