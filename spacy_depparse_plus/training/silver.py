"""A teacher labels raw text, in shards that survive an interruption."""

import gzip
import hashlib
from functools import partial
from itertools import count
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..corpus.conllu import FEATS, FORM, LEMMA, UPOS, Sentence
from ..corpus.from_docs import doc_sentences
from ..inputs.readings import Fits
from ..inputs.segmentation import MAX_RUN
from ..lang.spelling import normalise
from ..nn.tagger import CONTRADICTED
from ..pipes.weights import WEIGHTS
from .once import ensure_built

SHARD_LINES = 2000
# A line with more tokens is a paragraph, whose sentences the teacher finds.
_SENTENCE_TOKENS = MAX_RUN // 2


def label(teacher: Path, lines: list[str], folder: Path, *, words: int, skip: int = 0) -> None:
    """Label lines until about `words` words are done, or all of them for 0.

    skip: leave out the shards that `words=skip` would label

    A shard is named after its text and its teacher, so a run resumes where one stopped.
    """
    nlp = spacy.load(teacher)
    weights = hashlib.sha256(b"".join(p.read_bytes() for p in sorted(teacher.glob(f"*/{WEIGHTS}"))))
    shards, done = {}, 0
    for number, shard in enumerate(minibatch(lines, SHARD_LINES)):
        digest = hashlib.sha256(weights.digest() + "\n".join(shard).encode()).hexdigest()
        is_wanted = skip <= done and (not words or done < skip + words)
        shards[folder / f"{number:05}-{digest[:12]}.conllu.gz"] = shard, is_wanted
        done += sum(len(line.split()) for line in shard)
    if foreign := set(folder.glob("*.conllu.gz")) - set(shards):
        raise ValueError(
            f"{folder} holds {len(foreign)} shards from another teacher or text. Move them away."
        )
    missing = [path for path, (_, wanted) in shards.items() if wanted and not path.exists()]
    for path in tqdm(missing, unit="shard", disable=None):
        ensure_built(path, partial(_write_shard, nlp, shards[path][0]))


def _write_shard(nlp: Language, lines: list[str], path: Path) -> None:
    docs, ids = nlp.pipe(_line_doc(nlp, line) for line in lines), count(1)
    sentences = [sentence for doc in docs for sentence in doc_sentences(doc, ids)]
    text = "".join(map(str, ["# Model-labelled.\n", *_checked(sentences, nlp.lang or "")]))
    path.write_bytes(gzip.compress(text.encode(), 3))


def _checked(sentences: list[Sentence], lang: str) -> list[Sentence]:
    """Take the tags off each word whose readings in the lexicon all contradict them."""
    rows = [row for sentence in sentences for row in sentence.words()]
    bundles = [f"{row[UPOS]}|{row[FEATS]}".removesuffix("|_") for row in rows]
    numbers = {bundle: i for i, bundle in enumerate(dict.fromkeys(bundles))}
    fits = Fits(list(numbers), lang)
    for row, bundle in zip(rows, bundles, strict=True):
        # A name can be spelled like any word.
        if row[UPOS] != "PROPN" and fits.of(normalise(row[FORM]))[numbers[bundle]] == CONTRADICTED:
            row[LEMMA] = row[UPOS] = row[FEATS] = "_"
    return sentences


def _line_doc(nlp: Language, line: str) -> Doc:
    """Most lines are one sentence, which tells the student more than the teacher knows."""
    doc = nlp.make_doc(line)
    if len(doc) <= _SENTENCE_TOKENS:
        for token in doc[1:]:
            # A stop after a short word may belong to an abbreviation.
            may_start = token.i > 1 and token.nbor(-1).text in ".!?" and len(token.nbor(-2)) > 4
            token.is_sent_start = None if may_start else False
    return doc
