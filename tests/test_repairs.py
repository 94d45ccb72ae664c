"""The repairs of the German and Turkish training data."""

import pytest
from helpers import DATA, needs_data, table

from spacy_depparse_plus.corpus.conllu import read_sentences
from spacy_depparse_plus.training.repair_german import repair_german
from spacy_depparse_plus.training.repair_turkish import repair_turkish


@pytest.fixture
def sentences(tmp_path):
    def read(*rows):
        (tmp_path / "a.conllu").write_text(table(*rows), encoding="utf-8")
        return list(read_sentences(tmp_path / "a.conllu"))

    return read


def columns(sentence, *numbers):
    return [" ".join(row[i] for i in numbers) for row in sentence.words()]


def test_month_heads_its_date(sentences):
    date = sentences(
        "1 Seit _ ADP _ _ 3 case",
        "2 dem _ DET _ Case=Dat 3 det",
        "3 31 _ NOUN _ _ 0 root _ SpaceAfter=No",
        "4 . _ PUNCT _ _ 3 punct",
        "5 Mai _ NOUN _ Case=Acc 3 obl:tmod",
    )
    [found] = repair_german([], {"de_pud": date})[1]["de_pud"]
    assert columns(found, 1, 6, 7) == ["Seit 4 case", "dem 4 det", "31. 4 amod", "Mai 0 root"]
    assert found.words()[3][5] == "Case=Dat|Gender=Masc|Number=Sing"


def test_german_verb_agrees_and_own_sentences_are_added(sentences):
    wrong = "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
    first, *own = repair_german(
        sentences("1 Ich _ PRON _ _ 2 nsubj", f"2 kam _ VERB _ {wrong} 0 root"), {}
    )[0]
    assert first.words()[1][5] == wrong.replace("3", "1")
    assert sum("Mood=Imp" in str(sentence) for sentence in own) > 30


def test_german_word_classes_are_those_of_gsd(sentences):
    rows = "1 Das der DET _ Definite=Def|PronType=Art 2 nsubj", "2 geht _ VERB _ _ 0 root"
    adverbs = "3 sehr _ ADV _ Degree=Pos 4 advmod", "4 schnell _ ADV _ Degree=Pos 2 advmod"
    [found] = repair_german([], {"de_pud": sentences(*rows, *adverbs)})[1]["de_pud"]
    assert columns(found, 3) == ["PRON", "VERB", "ADV", "ADJ"]


def test_german_lemma_that_repeats_its_form_is_looked_up(sentences):
    wrong = sentences("1 Mails Mails NOUN _ Number=Plur 0 root", "2 Lehrer Lehrer NOUN _ _ 1 nmod")
    assert columns(repair_german(wrong, {})[0][0], 2) == ["Mail", "Lehrer"]


def test_turkish_words_follow_the_grammar(sentences):
    main = sentences(
        "1 Sana san PRON _ Case=Dat|Number=Sing|Person=3|PronType=Prs 3 obl",
        "2 da da ADV _ _ 1 advmod:emph",
        "3 bakarak bak VERB _ Mood=Imp|Polarity=Pos|VerbForm=Conv 4 advcl",
        "4-5 mutluydu",
        "4 mutlu mutlu ADJ _ _ 0 root",
        "5 ydu i AUX _ Aspect=Perf|Evident=Fh|Number=Sing|Person=3|Tense=Past 4 cop",
    )
    other = sentences("1 Ev ev NOUN _ Case=Nom 2 nsubj", "2 güzeldi güzel VERB _ Tense=Past 0 root")
    [found], related = repair_turkish(main, {"tr_kenet": other})
    assert columns(found, 2, 3) == ["sen PRON", "da PART", "bak VERB", "mutlu ADJ", "y AUX"]
    assert "Person=2" in found.words()[0][5] and "Imp" not in found.words()[2][5]
    assert columns(found, 6, 7) == columns(main[0], 6, 7)
    assert columns(related["tr_kenet"][0], 1, 6, 7) == ["Ev 2 nsubj", "güzel 0 root", "di 2 cop"]


def test_turkish_statement_gives_a_command(sentences):
    past = "Aspect=Perf|Evident=Fh|Number=Sing|Person=3|Polarity=Pos|Tense=Past"
    rows = "1 Ali Ali PROPN _ _ 3 nsubj", "2 ışığı ışık NOUN _ Case=Acc 3 obj"
    main = sentences(
        *rows, f"3 söndürdü sön VERB _ {past} 0 root _ SpaceAfter=No", "4 . . PUNCT _ _ 3 punct"
    )
    _, command = repair_turkish(main, {})[0]
    assert (command.text(), columns(command, 6)) == ("Işığı söndürme.", ["2", "0", "2"])
    assert "Mood=Imp|Number=Sing|Person=2|Polarity=Neg" in command.words()[1][5]


@needs_data
def test_prepared_turkish_has_both_parts_and_the_test_set_as_it_is(cli, tmp_path):
    data = tmp_path / "data" / "ud"
    for name in "tr_framenet", "tr_gb", "tr_kenet", "tr_penn":
        (data / name).mkdir(parents=True)
        (data / name / "test.conllu").write_text(table("1 Ev ev NOUN _ _ 0 root"))
    for name in "tr_boun", "tr_boun_part":
        (data / name).symlink_to(f"{DATA}/ud/{name}")
    assert cli("workflow", "prepare", "tr", "tr", "--data", "data")[0] == 0
    sizes = [len(list(read_sentences(tmp_path / "tr" / f"{x}.conllu"))) for x in ("train", "dev")]
    commands = (tmp_path / "tr/train.conllu").read_text(encoding="utf-8").count("# Model-labelled")
    assert sizes == [816 + 754 + commands, 163 + 150]
    assert (tmp_path / "tr/test.conllu").read_bytes() == (data / "tr_boun/test.conllu").read_bytes()
