"""CoNLL 2018 scores, by the official script."""

from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from ..corpus.conllu import Sentence, read_sentences
from ..corpus.from_docs import to_conllu
from ..corpus.to_docs import parsed_docs
from ..extras import require

METRICS = "Tokens Sentences Words UPOS XPOS UFeats Lemmas UAS LAS CLAS MLAS BLEX".split()

Scores = dict[str, dict[str, float]]


def score_conllu(gold: str, system: str, names: tuple[str, str] = ("gold", "system")) -> Scores:
    """Precision, recall and F1 of each metric, in percent, from two CoNLL-U texts."""
    udeval = require("udtools.udeval", "eval")
    try:
        loaded = [
            udeval.load_conllu(StringIO(text), name, {})
            for text, name in zip((gold, system), names, strict=True)
        ]
        scores = udeval.evaluate(*loaded)
    except udeval.UDError as error:
        raise ValueError(f"Can't score {names[1]} against {names[0]}: {error}") from None
    return {
        name: {k: round(100 * getattr(scores[name], k), 2) for k in ("precision", "recall", "f1")}
        for name in METRICS
    }


def score_pipeline(nlp: Language, treebank: Path) -> dict[str, dict[str, float]]:
    """F1 by metric, from gold words and from raw text in paragraphs of five sentences."""
    sentences = list(read_sentences(treebank))
    parsed = {
        "gold_words": parsed_docs(nlp, map(Sentence.bare, sentences)),
        "raw_text": nlp.pipe(paragraphs_of(sentences)),
    }
    gold = "".join(map(str, sentences))
    return {
        setting: {k: v["f1"] for k, v in score_conllu(gold, to_conllu(docs)).items()}
        for setting, docs in parsed.items()
    }


def paragraphs_of(sentences: Iterable[Sentence]) -> list[str]:
    return [" ".join(map(Sentence.text, group)) for group in minibatch(sentences, 5)]
