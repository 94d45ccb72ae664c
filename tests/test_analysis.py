"""`depparse-plus evaluate` beyond the official scores."""

import json
import re

import pytest
from helpers import SAMPLE, Page, table

GOLD = table(
    "1 Er _ PRON _ _ 2 nsubj",
    "2 hat _ VERB _ _ 0 root",
    "3 Äpfel _ NOUN _ _ 2 obj",
    "4 gern _ ADV _ _ 2 advmod",
    "5-6 vom",
    "5 von _ ADP _ _ 7 case",
    "6 dem _ DET _ _ 7 det",
    "7 Markt _ NOUN _ _ 3 nmod",
    "8 . _ PUNCT _ _ 2 punct",
) + table("1 Ja _ INTJ _ _ 0 root", "2 ! _ PUNCT _ _ 1 punct")
# A wrong label with the right head, a wrong head, and a subtype that does not count.
SYSTEM = GOLD.replace("2\tnsubj", "2\tobj").replace("3\tnmod", "2\tobl").replace("det\t", "det:x\t")


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(*options, gold=GOLD, system=SYSTEM):
        (tmp_path / "gold.conllu").write_text(gold, encoding="utf-8")
        (tmp_path / "system.conllu").write_text(system, encoding="utf-8")
        status, output, _ = cli("evaluate", "gold.conllu", "system.conllu", *options)
        assert status == 0
        return json.loads(output) if "--json" in options else output

    return run


def rows(records):
    return {first: rest for first, *rest in map(dict.values, records)}


def test_analysis(evaluate, tmp_path):
    (tmp_path / "train.conllu").write_text(table("1 Er", "2 hat"), encoding="utf-8")
    found = evaluate("--analyze", "--train", "train.conllu", "--json")
    assert (found["UAS"]["f1"], found["LAS"]["f1"]) == (90, 80)
    assert rows(found["Overall"]) == {
        "all words": [10, 90, 80],
        "without punctuation": [8, 87.5, 75],
        "roots": [2, 100, 100],
        "prepositional phrases": [1, 0, 0],
    }
    assert rows(found["By sentence length"])["11-20"] == [0, None, None]
    assert rows(found["By arc length"])["3-4"] == [1, 0, 0]
    assert rows(found["By projectivity"])["non-projective arcs"] == [1, 0, 0]
    assert rows(found["By projectivity"])["projective sentences"] == [2, 100, 100]
    assert rows(found["By vocabulary"])["known words"] == [2, 100, 50]
    assert rows(found["By label"])["obj"] == [1, 50, 100, 66.6667]
    assert rows(found["By label"])["obl"] == [0, 0, None, 0]
    assert rows(found["Confused labels"]) == {"nsubj": ["obj", 1, 1], "nmod": ["obl", 1, 0]}
    assert re.search(r"without punctuation +\| +8 \| +87.50 \| +75.00", evaluate("--analyze"))


def test_words_that_were_cut_otherwise_count_as_wrong(evaluate):
    system = GOLD[: GOLD.index("1\tJa")] + table("1 Ja! _ INTJ _ _ 0 root")
    assert rows(evaluate("--analyze", "--json", system=system)["Overall"])["all words"][1] == 80
    evaluate("--html", "page.html", system=system)


def test_paired_bootstrap(evaluate):
    gold = (SAMPLE / "train.conllu").read_text(encoding="utf-8")
    found = evaluate("gold.conllu", "--json", gold=gold, system=gold.replace("\tdet\t", "\tdep\t"))
    scores = rows(found["Paired bootstrap"])
    assert scores["UAS"] == [100, 100, 0, 0, 0, 1]
    first, second, gain, low, high, p = scores["LAS"]
    assert round(first, 2) == found["first"]["LAS"]["f1"]
    assert 0 < low < gain == pytest.approx(second - first, abs=1e-3)
    assert high > gain and p < 0.01


def test_page_shows_markup_as_text_and_loads_nothing(evaluate, tmp_path):
    def marked_up(text):
        text = text.replace("\tEr\t", "\t<b>Er</b>\t").replace("advmod", "<script>x</script>")
        return text.replace("INTJ", "<img>").replace("NOUN", "<i>")

    evaluate("gold.conllu", "--html", "page.html", gold=marked_up(GOLD), system=marked_up(SYSTEM))
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    page = Page(html)
    assert page.tags.count("svg") == 2
    assert not {"script", "img", "i", "link"} & set(page.tags)
    assert all(text in page.text for text in ("<b>Er</b>", "<script>x</script>", "<i>"))
    assert "Paired bootstrap" in page.text and " src=" not in html


def test_page_never_replaces_an_input(evaluate, cli, tmp_path):
    evaluate()
    assert (
        "would replace"
        in cli("evaluate", "gold.conllu", "system.conllu", "--html", "gold.conllu")[0]
    )
    assert (tmp_path / "gold.conllu").read_text(encoding="utf-8") == GOLD


def test_lemmas_and_feature_values(evaluate):
    gold = table(
        "1 Du du PRON _ Person=2 2 nsubj", "2 gehst gehen VERB _ Number=Sing|Person=2 0 root"
    )
    system = gold.replace("gehen", "gehsten").replace("Sing|Person=2", "Sing|Person=3")
    found = evaluate("--analyze", "--json", gold=gold, system=system)
    assert rows(found["Lemmas by part of speech"]) == {
        "all words": [2, 50],
        "PRON": [1, 100],
        "VERB": [1, 0],
    }
    assert rows(found["By feature value"]) == {
        "Number=Sing": [1, 100, 100, 100],
        "Person=2": [2, 100, 50, 66.6667],
        "Person=3": [0, 0, None, 0],
    }


def test_confused_label_leads_to_its_examples(evaluate, tmp_path):
    evaluate("--html", "page.html")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    [anchor] = re.findall("<td>nmod</td><td>obl</td>.*?<a href=#([^>]*)>", html)
    examples = html.partition(f"<h4 id={anchor}>nmod taken for obl")[2].partition("</ul>")[0]
    assert "<b>Äpfel</b> gern von dem <span class=marked>Markt</span>" in examples
