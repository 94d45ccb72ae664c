"""What each bundled component adds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import spacy
from spacy.language import Language

from spacy_depparse_plus.corpus.conllu import XPOS, Sentence, read_sentences
from spacy_depparse_plus.corpus.to_docs import parsed_docs, sentences_to_doc
from spacy_depparse_plus.evaluation.analysis import prepositional_phrases
from spacy_depparse_plus.evaluation.outcome import Forest, Outcome, paired_bootstrap, percent
from spacy_depparse_plus.evaluation.tables import Cell, Table
from spacy_depparse_plus.lang.clauses import universal
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.timing.benchmark import Workload, through_pipe
from spacy_depparse_plus.training.calibration import calibrate
from spacy_depparse_plus.training.prepare import unseen_text
from spacy_depparse_plus.training.sources import field_files

from ..comparison import relative_speed
from .lab import Lab, trees_of

_PARSER = "biaffine_parser"
_TURKISH = [
    [_PARSER],
    ["stackptr_parser"],
    [_PARSER, "history_labeler"],
    [_PARSER, "tree_reranker"],
    [_PARSER, "tree_reranker", "history_labeler"],
]
_GERMAN = [
    *_TURKISH[:-1],
    [_PARSER, "pp_reattacher"],
    [_PARSER, "pp_reattacher", "topo_field_tagger"],
    [_PARSER, "tree_reranker", "pp_reattacher", "history_labeler", "topo_field_tagger"],
]
_BINS = 10
_TIMED_WORDS = 50_000


def _pipeline(lang: str, names: list[str], **settings: Any) -> Language:
    return load_pipeline(lang, None, ",".join(names), **settings)


def _outcome(nlp: Language, gold: list[Sentence]) -> Outcome:
    docs = parsed_docs(nlp, (sentence.bare() for sentence in gold))
    return Outcome.of(Forest.of(gold), trees_of(docs))


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between probability and accuracy, over bins of equal width."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    return float(abs(np.bincount(bins, probabilities - right)).sum() / len(right))


def _confidence(nlp: Language, gold: list[Sentence]) -> list[str]:
    references = [sentences_to_doc([sentence], nlp.vocab) for sentence in gold]
    docs = parsed_docs(nlp, (sentence.bare() for sentence in gold))
    rows = [
        (x._.head_prob, x.head.i == y.head.i, x._.dep_prob, universal(x.dep_) == universal(y.dep_))
        for doc, reference in zip(docs, references, strict=True)
        for x, y in zip(doc, reference, strict=True)
        if x._.head_prob is not None  # an emoji gets its arc by rule
    ]
    head_prob, attached, dep_prob, labelled = np.array(rows).T
    pairs = (head_prob, attached), (dep_prob[attached > 0], labelled[attached > 0])
    return [f"{calibration_error(*pair):.3f}" for pair in pairs]


def _gains(first: Outcome, found: Outcome) -> list[Cell]:
    """LAS and the share of phrases with the right head, each with its gain."""
    sentence, phrases = first.gold.sentence_of, prepositional_phrases(first.gold)
    las = paired_bootstrap(first.right, found.right, sentence)
    heads = paired_bootstrap(first.attached[phrases], found.attached[phrases], sentence[phrases])
    shown = [None if gain.low == gain.high else str(gain) for gain in (las, heads)]
    return [found.scores()[1], shown[0], found.scores(phrases)[0], shown[1]]


def component_tables(lab: Lab) -> Iterator[Table]:
    confidence = []
    for lang, pipelines in ("de", _GERMAN), ("tr", _TURKISH):
        gold = list(read_sentences(lab.corpus(lang) / "test.conllu"))
        workload = Workload.of(unseen_text(lab.corpus(lang)), words=_TIMED_WORDS)
        first, rows = _outcome(_pipeline(lang, [_PARSER]), gold), []
        columns = ["LAS", "gain", "PP heads", "gain"][: 4 if lang == "de" else 2]
        for names in pipelines:
            found = _outcome(_pipeline(lang, names), gold)
            name = ", ".join(names).replace(f"{_PARSER}, ", "+ ")
            gains = _gains(first, found)[: len(columns)]
            rows.append([name, *gains])
        yield Table(f"bundled-{lang}", ["pipeline", *columns], rows)
        for name in _PARSER, "stackptr_parser":
            errors = _confidence(_pipeline(lang, [name], confidence=True), gold)
            speed = relative_speed(through_pipe(_pipeline(lang, [name], confidence=True)), workload)
            confidence.append([f"{name}, {lang}", *errors, f"{speed:.2f}x"])
    yield Table("confidence", ["parser", "head_prob", "dep_prob", "speed"], confidence)


def transformer_tables(lab: Lab) -> Iterator[Table]:
    corpus = lab.corpus("de")
    base = lab.needed(f"training/de-trf/model-best/{_PARSER}", "train-de-trf")
    nlp = spacy.load(lab.train("de-reattacher-trf", "reattacher-trf", corpus, {}, str(base)))
    calibrate(nlp, corpus / "dev.conllu")
    gold = list(read_sentences(corpus / "test.conllu"))
    first, found = _outcome(_pipeline("de", [_PARSER]), gold), _outcome(nlp, gold)
    header = ["pipeline", "LAS", "gain", "PP heads", "gain"]
    yield Table("reattacher-trf", header, [["+ pp_reattacher with BERT", *_gains(first, found)]])


def field_tables(lab: Lab) -> Iterator[Table]:
    nlp = _pipeline("de", ["topo_field_tagger"])
    results: dict[str, list[list[bool]]] = {}
    for name, path in field_files(lab.work / "corpus" / "downloads").items():
        gold = list(read_sentences(path))
        results[name] = []
        for sentence, doc in zip(gold, parsed_docs(nlp, (x.bare() for x in gold)), strict=True):
            reference = sentences_to_doc([sentence], nlp.vocab)
            rows = zip(doc, reference, sentence.rows, sentence.fields, strict=True)
            right = [
                {"C": "LK"}.get(x._.field, x._.field) == y._.field
                for x, y, row, field in rows
                if not row[XPOS].startswith("$") and not field.endswith("FRAG")
            ]
            results[name] += [right] * bool(right)
    dev = results.pop("wikipedia")
    groups = {"wikipedia (dev)": dev, **results, "the three test files": sum(results.values(), [])}
    table = [
        [name, sum(map(len, x)), percent(np.concatenate(x)), percent(np.array(list(map(all, x))))]
        for name, x in groups.items()
    ]
    yield Table("fields", ["file", "tokens", "right tokens", "right sentences"], table)
