"""Chapter 5 of the Turkish thesis: the self-attended stack pointer on IMST, release 2.2."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.vectors import Vectors

from spacy_depparse_plus.corpus.conllu import DEPREL, HEAD, ID, Sentence
from spacy_depparse_plus.evaluation.analysis import ranges
from spacy_depparse_plus.evaluation.outcome import Outcome
from spacy_depparse_plus.evaluation.tables import Table
from spacy_depparse_plus.extras import require
from spacy_depparse_plus.lang.spelling import lower, normalise
from spacy_depparse_plus.training.once import ensure_built
from spacy_depparse_plus.training.prepare import unseen_text
from spacy_depparse_plus.training.silver import label
from spacy_depparse_plus.trees.traversal import nonprojective

from .lab import Lab

_MODEL = "components.stackptr_parser.model"
_WIDTHS = {"word": 64, "vectors": 64, "pos": 32, "char_cnn": 100}
_INPUTS = {
    "word": "63.24 (GloVe)",
    "word vectors": "65.76",
    "word vectors pos": "70.48",
    "word vectors char_cnn": "73.81",
    "word vectors pos char_cnn": "76.81",
}
_LAYERS = {1: 69.89, 2: 71.48, 4: 74.51, 6: 76.81, 8: 75.32}
_BILSTM: dict[str, Any] = {"encoder": "bilstm", "hidden": 126, "depth": 2}
_SILVER_WORDS = 400_000


def imst(lab: Lab) -> Path:
    """The corpus, with word2vec vectors from the raw text."""
    corpus = lab.corpus("tr_imst_r2.2")

    def make(path: Path) -> None:
        words = (re.findall(r"\w+|\S", lower(line, "tr")) for line in unseen_text(corpus))
        found = require("gensim.models", "compare").Word2Vec(
            [list(map(normalise, line)) for line in words],
            **{"vector_size": 64, "window": 2, "min_count": 3, "sg": 1, "workers": 1},
        )
        nlp = spacy.blank("tr")
        keys, data = found.wv.index_to_key, found.wv.vectors
        nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=data, keys=keys, name="tr")
        nlp.to_disk(path)

    ensure_built(corpus / "vectors", make)
    return corpus


def _pointer(lab: Lab, name: str, corpus: Path, more: dict | None = None, **model: Any) -> Outcome:
    overrides = {f"{_MODEL}.{key}": value for key, value in model.items()} | (more or {})
    return lab.run(f"imst-{name}", "experiments/self-attended", corpus, overrides)


def with_transformer(lab: Lab) -> Outcome:
    base = lab.needed("training/tr-trf/model-best/biaffine_parser", "train-tr-trf")
    config, corpus = "experiments/transformer-pointer", lab.corpus("tr_imst_r2.2")
    return lab.run("imst-transformer", config, corpus, {}, base=str(base), tags=False)


def with_silver(lab: Lab) -> Outcome:
    """The self-attended parser with all that helps it, taught by the transformer."""
    with_transformer(lab)
    corpus, teacher = imst(lab), lab.folder / "imst-transformer" / "model-last"
    if not (lab.folder / "imst-silver").exists():
        label(teacher, unseen_text(corpus), corpus / "silver", words=_SILVER_WORDS)
    training = {"max_steps": 1800, "eval_frequency": 600, "batcher.size": 1500, "dropout": 0.25}
    more = {f"training.{key}": value for key, value in training.items()}
    more |= {"corpora.train.silver": str(corpus / "silver"), "corpora.train.silver_share": 0.88}  # type: ignore[dict-item]
    features = {"vectors": 64, "pos": 32, "tag": 32, "morph": 64}
    sizes: dict[str, Any] = {
        "rows": 2**15,
        "reach": 8,
        "attention_heads": 8,
        "depth": 4,
        "arc_width": 128,
    }
    return _pointer(lab, "silver", corpus, more, features=features, guided=True, **sizes)


def _without_punctuation(sentences: list[Sentence]) -> str:
    """Words below a mark move to its head. Multiword tokens become their words."""
    texts = []
    for sentence in sentences:
        words = {row[ID]: row for row in sentence.words()}
        kept = [row for row in words.values() if row[DEPREL] != "punct"]
        numbers = {"0": "0"} | {row[ID]: str(i) for i, row in enumerate(kept, 1)}
        rows = []
        for row in kept:
            head = row[HEAD]
            while head not in numbers:
                head = words[head][HEAD]
            rows.append([numbers[row[ID]], *row[1:HEAD], numbers[head], row[DEPREL], "_", "_"])
        texts.append(str(Sentence([], rows)))
    return "".join(texts)


def gold_tables(lab: Lab) -> Iterator[Table]:
    """The tables that need no teacher."""
    corpus = imst(lab)
    attended, recurrent = _pointer(lab, "6", corpus), _pointer(lab, "bilstm", corpus, **_BILSTM)
    gold = attended.gold
    groups = ranges(np.diff(gold.bounds)[gold.sentence_of], [1, 10, 21]).items()
    paper = (93.23, 86.47), (88.96, 81.63), (56.49, 62.33)
    yield Table(
        "turkish-5.3",
        ["words", "BiLSTM", "self-attention", "thesis, BiLSTM", "thesis, self-attention"],
        [
            [name, recurrent.scores(chosen)[0], attended.scores(chosen)[0], *figures]
            for (name, chosen), figures in zip(groups, paper, strict=True)
        ],
    )
    bare = _pointer(lab, "unpunctuated", lab.variant(corpus, "bare", _without_punctuation))
    header = ["UAS", "LAS", "thesis UAS", "thesis LAS"]
    rows: list[Any] = [
        ["with punctuation", *attended.scores(), 76.81, 67.95],
        ["the same, its other words", *attended.scores(gold.labels != "punct"), None, None],
        ["trained and tested without", *bare.scores(), 71.96, 62.41],
    ]
    yield Table("turkish-5.4", ["data", *header], rows)
    crossing = np.isin(gold.sentence_of, gold.sentence_of[nonprojective(gold.heads)])
    rows = [
        ["projective", *attended.scores(~crossing), 77.69, 68.47],
        ["non-projective", *attended.scores(crossing), 60.17, 58.21],
    ]
    yield Table("turkish-5.5", ["sentences", *header], rows)
    rows = []
    for inputs, figure in _INPUTS.items():
        features = {name: _WIDTHS[name] for name in inputs.split()}
        name = "6" if features == _WIDTHS else "-".join(features)
        outcome = _pointer(lab, name, corpus, features=features)
        rows.append([", ".join(features), outcome.scores()[0], figure])
    yield Table("turkish-5.6", ["features", "UAS", "thesis UAS"], rows)
    rows = [[n, _pointer(lab, str(n), corpus, depth=n).scores()[0], x] for n, x in _LAYERS.items()]
    yield Table("turkish-5.10", ["layers", "UAS", "thesis UAS"], rows)


def system_tables(lab: Lab) -> Iterator[Table]:
    corpus = imst(lab)
    model = {"@architectures": "depparse_plus.BiaffineParser.v1", "features": _WIDTHS}
    model |= {"arc_width": 128, "label_width": 32}  # type: ignore[dict-item]
    graph = {f"components.biaffine_parser.model.{key}": value for key, value in model.items()}
    graph |= {"initialize.vectors": str(corpus / "vectors"), "training.max_steps": 700}  # type: ignore[dict-item]
    biaffine = lab.run("imst-biaffine", "experiments/head-selection", corpus, graph)
    systems = [
        ("self-attended stack pointer", _pointer(lab, "6", corpus), 76.81, 67.95),
        ("BiLSTM stack pointer", _pointer(lab, "bilstm", corpus, **_BILSTM), 79.56, 68.93),
        ("biaffine", biaffine, 77.46, 68.02),
        ("self-attended, with silver trees", with_silver(lab), None, None),
        ("stack pointer on XLM-R, no tags given", with_transformer(lab), None, None),
    ]
    roots = systems[0][1].gold.labels == "root"
    yield Table(
        "turkish-5.1",
        ["parser", "UAS", "LAS", "roots", "thesis UAS", "thesis LAS"],
        [[name, *x.scores(), x.scores(roots)[0], *paper] for name, x, *paper in systems],
    )
