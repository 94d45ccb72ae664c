"""Our parser in spaCy's own pipelines."""

import warnings

import pytest
import spacy
from helpers import ROOT, annotation, pipeline, sample_lines
from spacy.language import Language

from spacy_depparse_plus import replace_parser

pytestmark = pytest.mark.skipif(
    not spacy.util.is_package("de_core_news_sm"), reason="needs de_core_news_sm"
)
TEXT = "Anna Berg sieht im Mai den Rhein."


@pytest.fixture
def host():
    return spacy.load("de_core_news_sm")


@pytest.mark.parametrize("has_parser", [True, False])
def test_added_last_it_keeps_the_hosts_tags(has_parser, host):
    def kept(doc):
        return [(t.ent_type_, t.lemma_, t.tag_, t.pos_, str(t.morph)) for t in doc]

    if not has_parser:
        host.disable_pipe("parser")
    before = kept(host(TEXT))
    host.add_pipe("biaffine_parser")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        doc, _ = host(TEXT), host(TEXT)
    assert ["replace_parser" in str(x.message) for x in warned] == [True] * has_parser
    assert kept(doc) == before
    assert [t.dep_ for t in doc if t.head.text == "sieht"] == "nsubj ROOT obl obj punct".split()


def test_before_spacys_parser_is_refused(host, de):
    host.add_pipe("biaffine_parser", first=True)
    with pytest.raises(ValueError, match="stands before 'parser'.*replace_parser"):
        host(TEXT)
    assert annotation(replace_parser(host)(TEXT)) == annotation(de(TEXT))


def test_spacys_own_noun_chunks_stay(de):
    chunks = spacy.load("de_core_news_sm")(TEXT).noun_chunks
    assert [chunk.text for chunk in chunks] == ["Anna Berg", "Mai", "den Rhein"]


def test_replace_parser(host, tmp_path):
    blank, texts = pipeline("de", confidence=True), [" ".join(sample_lines("de")), " \n", TEXT]
    assert replace_parser(host, confidence=True) is host
    assert host.component_names == ["biaffine_parser", "ner"]
    host.to_disk(tmp_path)
    for nlp in host, spacy.load(tmp_path):
        assert list(map(annotation, nlp.pipe(texts))) == list(map(annotation, blank.pipe(texts)))
        assert [entity.text for entity in nlp(TEXT).ents] == ["Anna Berg", "Rhein"]


@Language.component("start_after_semicolons")
def start_after_semicolons(doc):
    for token in doc[1:]:
        token.is_sent_start = doc[token.i - 1].text == ";"
    return doc


def test_own_components_and_rules_stay(host):
    host.add_pipe("start_after_semicolons", before="parser")
    host.add_pipe("merge_entities")
    host.get_pipe("attribute_ruler").add([[{"LOWER": "mai"}]], {"LEMMA": "Wonnemonat"})
    doc = replace_parser(host, {"line_breaks": "space"})(f"Ja; {TEXT}")
    assert host.pipe_names == [
        *("start_after_semicolons", "biaffine_parser", "attribute_ruler", "ner", "merge_entities")
    ]
    assert [token.lemma_ for token in list(doc.sents)[1]][:4:3] == ["Anna Berg", "Wonnemonat"]


def test_lemmatizer_stays_for_a_model_without_lemmas(host):
    source = spacy.load(ROOT / "tests" / "stored" / "format-1" / "pipeline")
    replace_parser(host, source=source)
    assert host.pipe_names == ["tok2vec", "biaffine_parser", "lemmatizer", "ner"]
    assert host(TEXT)[2].lemma_ == "sehen"


@pytest.mark.parametrize("settings", [{"size": "huge"}, {"model": {"hidden": 9}}])
def test_wrong_settings_leave_the_pipeline_alone(settings, host):
    before = host.component_names
    with pytest.raises(ValueError, match="size must be|hidden = 9"):
        replace_parser(host, **settings)
    assert host.component_names == before
