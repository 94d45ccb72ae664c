"""Chapter 4 of the German thesis: word, compound and character embeddings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_depparse_plus.corpus.conllu import HEAD, UPOS, Sentence
from spacy_depparse_plus.corpus.from_docs import doc_sentences
from spacy_depparse_plus.corpus.to_docs import parsed_docs
from spacy_depparse_plus.evaluation.analysis import label_scores
from spacy_depparse_plus.evaluation.outcome import Outcome
from spacy_depparse_plus.evaluation.tables import Table
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.training.prepare import unseen_text
from spacy_depparse_plus.training.sources import compound_list

from .compounds import read_compounds, score_splitter
from .lab import Lab
from .language_model import perplexity

_WIDTHS = {"word": 100, "head_lexeme": 100, "tag": 40, "compound": 62, "char_lstm": 62}
# The features, and the thesis's UAS and LAS.
_INPUTS = {
    "word tag": (90.50, 88.06),
    "head_lexeme tag": (90.46, 88.13),
    "compound tag": (90.23, 87.93),
    "word compound tag": (90.39, 88.10),
    "char_lstm tag": (90.53, 88.49),
    "word char_lstm tag": (90.69, 88.56),
    "word": (86.27, 83.08),
    "head_lexeme": (87.00, 83.97),
    "word compound": (88.29, 85.42),
    "word char_lstm": (90.42, 88.20),
}
# GSD's labels for the thesis's SB, OA, DA and AG.
FUNCTIONS = {
    "subject": ["nsubj", "nsubj:pass"],
    "accusative object": ["obj"],
    "dative object": ["obl:arg", "iobj"],
    "nominal modifier": ["nmod"],
}
_CORE = ["90.7 / 91.2", "82.3 / 85.7", "73.2 / 55.3", "91.3 / 91.5"]
_CORE_WITH_CHARACTERS = ["90.6 / 92.2", "83.3 / 87.5", "78.9 / 63.9", "94.2 / 93.9"]
_PERPLEXITIES = {"word": 36.954, "compound": 35.987, "char_lstm": 32.273}


def tagged_german(lab: Lab) -> Path:
    """The German corpus with model-labelled tags, as the thesis had predicted ones."""

    def retag(sentences: list[Sentence]) -> str:
        docs = parsed_docs(load_pipeline("de", None, None), map(Sentence.bare, sentences))
        for sentence, doc in zip(sentences, docs, strict=True):
            [tagged] = doc_sentences(doc, iter(()))
            for row, found in zip(sentence.words(), tagged.words(), strict=True):
                row[UPOS:HEAD] = found[UPOS:HEAD]
        return "".join(map(str, sentences))

    return lab.variant(lab.corpus("de"), "tagged", retag)


def head_selection(lab: Lab, inputs: str = "word tag") -> Outcome:
    features = {name: _WIDTHS[name] for name in inputs.split()}
    overrides = {"components.biaffine_parser.model.features": features}
    name = "-".join(["de", *features])
    return lab.run(name, "experiments/head-selection", tagged_german(lab), overrides)


def base_parser(lab: Lab, treebank: str) -> tuple[Path, Path, Outcome]:
    """The corpus, the head-selection parser on words and tags, and its result."""
    corpus = tagged_german(lab) if treebank == "de" else lab.corpus(treebank)
    run: Any = f"{treebank}-word-tag", "experiments/head-selection", corpus, {}
    return corpus, lab.train(*run), lab.run(*run)


def tables(lab: Lab) -> Iterator[Table]:
    outcomes = {inputs: head_selection(lab, inputs) for inputs in _INPUTS}
    yield Table(
        "german-4.3",
        ["features", "UAS", "LAS", "thesis UAS", "thesis LAS"],
        [[x.replace(" ", ", "), *outcomes[x].scores(), *paper] for x, paper in _INPUTS.items()],
    )
    rows = []
    for (name, labels), *paper in zip(FUNCTIONS.items(), _CORE, _CORE_WITH_CHARACTERS, strict=True):
        pair = outcomes["word tag"], outcomes["word char_lstm tag"]
        scores = [label_scores(outcome, labels, subtypes=True) for outcome in pair]
        ours = [f"{precision or 0:.1f} / {recall or 0:.1f}" for _, precision, recall, _ in scores]
        rows.append([name, scores[0][0], *ours, *paper])
    header = ["function", "words", "without characters", "with them", "thesis, without", "with"]
    yield Table("german-4.4", header, rows)

    def measured(feature: str) -> float:
        return perplexity(unseen_text(lab.corpus("de")), feature, lab.steps)

    rows = [
        [x, lab.number(f"language-model-{x}", measured, x), paper]
        for x, paper in _PERPLEXITIES.items()
    ]
    yield Table("german-4.5", ["feature", "perplexity", "thesis"], rows)
    entries = list(read_compounds(compound_list(lab.work / "corpus" / "downloads")))
    halves = {"dev": entries[::2], "test": entries[1::2]}
    shares = {name: score_splitter(half) for name, half in halves.items()}
    rows = [[name, len(half), *shares[name].values()] for name, half in halves.items()]
    yield Table("compounds", ["half", "compounds", *shares["dev"]], rows)
