"""Lists of trees for a reranker to learn from, each by a parser that has not seen its sentence."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import minibatch

from ..corpus.conllu import Sentence, read_sentences
from ..corpus.kbest import Tree, with_list
from ..corpus.to_docs import parsed_docs
from ..pipes.parser import last_parser
from .prepare import write_treebank
from .train import train


def jackknife(
    config: Path,
    corpus: Path,
    output: Path,
    *,
    folds: int,
    k: int,
    gpu: int,
    overrides: dict[str, Any],
) -> None:
    """Copy the corpus folder to `output`, and give each training sentence its `k` best trees."""
    if folds < 2:
        raise ValueError("Jackknifing needs two folds or more.")
    shutil.copytree(corpus, output, ignore=shutil.ignore_patterns("*silver*"))
    files = [output / "train.conllu", *sorted(output.glob("related/*.conllu"))]
    treebanks = {file: list(read_sentences(file)) for file in files}
    listed = {file: list(sentences) for file, sentences in treebanks.items()}
    for fold in range(folds):
        for file, sentences in treebanks.items():
            write_treebank(file, [x for i, x in enumerate(sentences) if i % folds != fold])
        with TemporaryDirectory() as folder:
            train(config, output, Path(folder), gpu=gpu, overrides=overrides)
            nlp = spacy.load(Path(folder) / "model-best")
        for file, sentences in treebanks.items():
            held_out = sentences[fold::folds]
            listed[file][fold::folds] = map(with_list, held_out, _lists(nlp, held_out, k))
    for file, sentences in listed.items():
        write_treebank(file, sentences)


def _lists(nlp: Language, sentences: list[Sentence], k: int) -> list[list[Tree]]:
    docs = parsed_docs(nlp, (sentence.bare(tags=True) for sentence in sentences))
    parser = last_parser(nlp, "Jackknifing")
    return [trees for batch in minibatch(docs, 100) for trees in parser.kbest_of_docs(batch, k)]
