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

from ..corpus.conllu import FORM, ID, Row, Sentence
from ..corpus.from_docs import doc_sentences
from ..corpus.to_docs import parsed_docs
from ..lang.turkish import is_plain_verb, verb_stems
from ..pipes.segmentation import MAX_RUN
from ..pipes.stored import WEIGHTS
from .once import made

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
    stems = verb_stems(lines) if nlp.lang == "tr" else set()
    for path in tqdm(missing, unit="shard", disable=None):
        made(path, partial(_write_shard, nlp, shards[path][0], stems))


def _write_shard(nlp: Language, lines: list[str], stems: set[str], path: Path) -> None:
    docs, ids = nlp.pipe(_line_doc(nlp, line) for line in lines), count(1)
    sentences = [sentence for doc in docs for sentence in doc_sentences(doc, ids)]
    text = "".join(map(str, ["# Model-labelled.\n", *_with_whole_verbs(nlp, sentences, stems)]))
    path.write_bytes(gzip.compress(text.encode(), 3))


def _line_doc(nlp: Language, line: str) -> Doc:
    """Most lines are one sentence, which tells the student more than the teacher knows."""
    doc = nlp.make_doc(line)
    if len(doc) <= _SENTENCE_TOKENS:
        for token in doc[1:]:
            # A stop after a short word may belong to an abbreviation.
            may_start = token.i > 1 and token.nbor(-1).text in ".!?" and len(token.nbor(-2)) > 4
            token.is_sent_start = None if may_start else False
    return doc


def _with_whole_verbs(nlp: Language, sentences: list[Sentence], stems: set[str]) -> list[Sentence]:
    """Parse again where a verb was split. The raw text has more stems than the teacher knows."""
    again = {}
    for i, sentence in enumerate(sentences):
        rows: list[Row] = []
        number = 1
        for token, words in sentence.bare().tokens():
            if len(words) == 2 and is_plain_verb(words[0][FORM], words[1][FORM], stems):
                words = [token]
            if len(words) > 1:
                rows.append([f"{number}-{number + len(words) - 1}", *token[ID + 1 :]])
            rows += [[str(n), *word[ID + 1 :]] for n, word in enumerate(words, number)]
            number += len(words)
        if len(rows) < len(sentence.rows):
            again[i] = sentence._replace(rows=rows)
    parsed = dict(zip(again, parsed_docs(nlp, again.values()), strict=True))
    return [
        next(doc_sentences(parsed[i], count())) if i in parsed else sentence
        for i, sentence in enumerate(sentences)
    ]
