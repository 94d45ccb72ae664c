"""What `depparse-plus finetune` gains on a treebank of another convention."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.language import Language

from spacy_depparse_plus.corpus.conllu import Sentence
from spacy_depparse_plus.evaluation.outcome import Outcome, paired_bootstrap
from spacy_depparse_plus.evaluation.tables import Cell, Table
from spacy_depparse_plus.pipes.large import SIZES
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.training.finetune import finetune

from .lab import Lab, parsed

_SENTENCES = 100, 400, 1600


def _outcome(lab: Lab, size: str, sentences: int) -> Outcome:
    """On IMST's test set, after so many sentences of its training set."""
    corpus = lab.corpus("tr_imst")

    def adapted() -> Language:
        with TemporaryDirectory() as folder:
            output = Path(folder) / "adapted"
            finetune(
                corpus / "train.conllu",
                "tr",
                output,
                size=size,
                sentences=sentences,
                steps=lab.steps,
            )
            (nlp := spacy.load(output))("A")  # which reads the encoder while it is there
        return nlp

    def parse(gold: list[Sentence]) -> str:
        nlp = adapted() if sentences else load_pipeline("tr", None, None, size)
        return parsed(nlp, map(Sentence.bare, gold))

    return lab.outcome(f"finetuned-{size}-{sentences}", corpus / "test.conllu", parse)


def tables(lab: Lab) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for size in SIZES:
        first, *others = (_outcome(lab, size, count) for count in (0, *_SENTENCES))
        gains = (paired_bootstrap(first.right, x.right, first.gold.sentence_of) for x in others)
        rows.append([size, first.scores()[1], *map(str, gains)])
    yield Table(
        "finetuning", ["size", "LAS before", *(f"{x:,} sentences" for x in _SENTENCES)], rows
    )
