"""Accuracy against speed, for our pipelines and for peers trained on the same corpus."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language

from spacy_depparse_plus.corpus.conllu import DEPREL, HEAD, Sentence, read_sentences
from spacy_depparse_plus.corpus.to_docs import parsed_docs, sentences_to_doc
from spacy_depparse_plus.evaluation.official import paragraphs_of, score_conllu, score_pipeline
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.pipes.weights import bundled_factories
from spacy_depparse_plus.timing import peers
from spacy_depparse_plus.timing.benchmark import Run, Workload, at_its_best, compare, through_pipe

from .udpipe import load_udpipe, train_udpipe

_SPACY_STEPS = 3000
# Words in a round of timing, fewer for the slow systems.
_FAST_WORDS, _SLOW_WORDS = 50_000, 5_000


class Result(NamedTuple):
    """LAS on the test set, and speed as a ratio to spaCy's own pipeline."""

    system: str
    gold_words: float
    raw_text: float | None
    speed: float


def relative_speed(run: Run, workload: Workload) -> float:
    if (peer := peers.installed_spacy()) is None:
        raise ValueError(f"The comparison needs spaCy's {peers.SPACY_MODEL}. Install it.")
    for warmed in run, through_pipe(peer):
        warmed(workload.warm_up)
    best = at_its_best(peer, workload.warm_up, workload.paragraphs[0])
    return compare(run, best, workload.paragraphs).ratio


def train_peers(corpus: Path, lang: str, training: Path) -> None:
    """Train spaCy's parser and UDPipe 1 into `training`, unless they are there."""
    files = [corpus / "train.conllu", *sorted((corpus / "related").glob("*.conllu"))]
    train = [sentence for file in files for sentence in read_sentences(file)]
    training.mkdir(parents=True, exist_ok=True)
    if not (path := training / f"{corpus.name}-udpipe").exists():
        path.write_bytes(train_udpipe(train, list(read_sentences(corpus / "dev.conllu"))))
    if not (path := training / f"{corpus.name}-spacy").exists():
        vocab = spacy.blank(lang).vocab
        docs = (sentences_to_doc([sentence], vocab) for sentence in train)
        peers.train_spacy(lang, docs, steps=_SPACY_STEPS).to_disk(path)


def measure(corpus: Path, training: Path, lines: list[str]) -> Iterator[Result]:
    """A Result for each system that has been trained on `corpus`. `lines` are for timing."""
    test = corpus / "test.conllu"
    sentences = list(read_sentences(test))
    gold = "".join(map(str, sentences))

    def las(system: str) -> float:
        return score_conllu(gold, system)["LAS"]["f1"]

    fast, slow = (Workload.of(lines, words=words) for words in (_FAST_WORDS, _SLOW_WORDS))
    for system, load in _our_pipelines(corpus.name, training):
        scores = score_pipeline(load(), test)
        ratio = relative_speed(
            through_pipe(load()), slow if system in ("transformer", "large") else fast
        )
        yield Result(system, scores["gold_words"]["LAS"], scores["raw_text"]["LAS"], ratio)
    if (path := training / f"{corpus.name}-spacy").exists():
        score = las(_with_given_words(spacy.load(path), sentences))
        yield Result("spaCy", score, None, relative_speed(through_pipe(spacy.load(path)), slow))
    if (path := training / f"{corpus.name}-udpipe").exists():
        udpipe = load_udpipe(str(path))
        given = udpipe("".join(str(sentence.bare()) for sentence in sentences), "conllu")
        raw = udpipe("\n\n".join(paragraphs_of(sentences)), "tokenize")
        ratio = relative_speed(lambda texts: len(udpipe("\n\n".join(texts), "tokenize")), slow)
        yield Result("UDPipe 1", las(given), las(raw), ratio)


def _our_pipelines(corpus: str, training: Path) -> Iterator[tuple[str, Callable[[], Language]]]:
    if bundled_factories(corpus):
        yield "small", lambda: load_pipeline(corpus, None, None)
        yield "large", lambda: load_pipeline(corpus, None, None, "large")
    for system, kind in ("transformer", "trf"), ("fast, gold only", "fast"):
        if (path := training / f"{corpus}-{kind}" / "model-best").exists():
            yield system, lambda: spacy.load(path)  # noqa: B023


def _with_given_words(nlp: Language, sentences: list[Sentence]) -> str:
    """The sentences with the trees of a parser whose tokens are words."""
    bare = [sentence.bare() for sentence in sentences]
    words = (Sentence([], sentence.words()) for sentence in bare)
    for sentence, doc in zip(bare, parsed_docs(nlp, words), strict=True):
        # spaCy can leave several roots in a given sentence; the scorer takes one.
        root = next(token for token in doc if token.head == token)
        for row, token in zip(sentence.words(), doc, strict=True):
            head = root if token.head == token else token.head
            row[HEAD], row[DEPREL] = (
                ("0", "root") if token == root else (str(head.i + 1), token.dep_)
            )
    return "".join(map(str, bare))
