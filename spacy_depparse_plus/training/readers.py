"""Corpus readers for `spacy train`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import TypeVar

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry

from ..corpus.conllu import DEPREL, FORM, HEAD, Sentence, read_sentences
from ..corpus.text import InputError
from ..corpus.to_docs import sentences_to_doc
from ..inputs.inventory import MAIN, TREEBANK
from .augment import augment, with_whole_compounds
from .pages import broken_lines

T = TypeVar("T")
Reader = Callable[[Language], Iterable[Example]]

# The share of paragraphs whose hyphenated compounds are given as single words.
_WHOLE_COMPOUNDS = 0.1
# The share that gets line breaks, from which the segmenter learns layout.
_BROKEN_LINES = 0.25
_OPEN_SHARDS = 16
# Paragraphs. An epoch has to end, because `spacy debug data` reads a whole one.
_EPOCH = 2000
# The share of silver sentences that stay without a match of `favoured`.
_UNFAVOURED = 0.1


@registry.readers("depparse_plus.Conllu.v1")
def create_conllu_reader(
    path: Path | None,
    *,
    related: Path | None = None,
    sentences: int = 5,
    gold_words: bool = False,
    gold_tags: bool = False,
) -> Reader:
    """Reads CoNLL-U once and in order, as paragraphs.

    path: a file, or a folder of them.
    related: a folder with a file for each treebank of another convention.
    sentences: in each paragraph.
    gold_words: give the pipeline the words and sentences, in place of raw text.
    gold_tags: give it the file's tags as well, for a network that reads tags.
    """

    def read(nlp: Language) -> Iterator[Example]:
        sources = [(MAIN, file) for file in conllu_files(path)] + _related(related)
        for treebank, file in sources:
            for paragraph in minibatch(read_trees(file), sentences):
                yield _example(nlp, paragraph, treebank, gold_words, gold_tags)

    return read


@registry.readers("depparse_plus.Mixture.v1")
def create_mixture_reader(
    path: Path | None,
    *,
    related: Path | None = None,
    related_share: float = 0.5,
    silver: Path | None = None,
    silver_share: float = 0.9,
    favoured: str = "",
    augmented: bool = True,
    gold_words: bool = False,
    gold_tags: bool = False,
    seed: int = 0,
) -> Reader:
    """Draws shuffled paragraphs. Each epoch goes on where the last one ended.

    Set `training.max_epochs` to -1, or spaCy keeps the first epoch and repeats it.

    path, related, gold_words, gold_tags: as for depparse_plus.Conllu.v1.
    related_share: the most that they get of the gold paragraphs. Below it, each treebank gets
        its share of the words.
    silver: a folder of model-labelled shards. Only a few are in memory at a time.
    silver_share: of all paragraphs.
    favoured: a regular expression. Silver sentences whose text lacks it are mostly left out.
    augmented: also rewrite sentences the way people type them.
    """

    @lru_cache(1)
    def draws(nlp: Language) -> Iterator[Example]:
        random = Random(seed)
        others = {name: list(read_trees(file)) for name, file in _related(related)}
        total = sum(map(_words, others.values()))
        gold = 1 - silver_share if silver else 1.0
        main = [sentence for file in conllu_files(path) for sentence in read_trees(file)]
        deprels = {row[DEPREL] for sentence in main for row in sentence.rows}
        streams = [(MAIN, _shuffled(main, random))]
        share = min(related_share, total / (total + _words(main)))
        shares = [gold * (1 - share)]
        for name, trees in others.items():
            streams.append((name, _shuffled(trees, random)))
            shares.append(gold * share * _words(trees) / total)
        if silver:
            streams.append((MAIN, _shuffled_shards(conllu_files(silver), favoured, random)))
            shares.append(silver_share)
        while True:
            [(treebank, stream)] = random.choices(streams, shares)
            paragraph = list(islice(stream, random.randint(1, 6)))
            given = gold_words
            if augmented:
                if random.random() < _WHOLE_COMPOUNDS:
                    paragraph, given = list(map(with_whole_compounds, paragraph)), True
                paragraph = augment(paragraph, nlp.lang or "", deprels, random)
            example = _example(nlp, paragraph, treebank, given, gold_tags)
            if augmented and not (given or gold_tags) and random.random() < _BROKEN_LINES:
                sentences = [sentence.text for sentence in example.reference.sents]
                example.predicted = nlp.make_doc(broken_lines(sentences, random))
            yield example

    return lambda nlp: islice(draws(nlp), _EPOCH)


def endless(read: Reader, nlp: Language) -> Iterator[Example]:
    """One epoch of a reader after another."""
    while True:
        yield from read(nlp)


def conllu_files(path: Path | None) -> list[Path]:
    if path is None:
        raise ValueError("The corpus has no path. Set it, as in: --paths.train train.conllu")
    found = sorted(Path(path).glob("*.conllu*")) if Path(path).is_dir() else [Path(path)]
    if not found:
        raise ValueError(f"{path} holds no *.conllu files.")
    return found


def _related(folder: Path | None) -> list[tuple[str, Path]]:
    if folder is None or (Path(folder).is_dir() and not any(Path(folder).iterdir())):
        return []
    return [(file.name.partition(".conllu")[0], file) for file in conllu_files(folder)]


def read_trees(file: Path) -> Iterator[Sentence]:
    """The sentences of a file to train on, of which none may have several roots."""
    sentence = None
    for sentence in read_sentences(file):
        if sum(row[HEAD] == "0" for row in sentence.rows) > 1:
            raise InputError(file, sentence.line, "the sentence has more than one root")
        yield sentence.with_fields_in_misc()
    if sentence is None:
        raise InputError(file, 1, "the file has no sentences")


def _words(sentences: list[Sentence]) -> int:
    return sum(len(sentence.rows) for sentence in sentences)


def _shuffled(items: list[T], random: Random) -> Iterator[T]:
    while True:
        yield from random.sample(items, len(items))


def _shuffled_shards(files: list[Path], favoured: str, random: Random) -> Iterator[Sentence]:
    def is_kept(sentence: Sentence) -> bool:
        is_favoured = not favoured or re.search(favoured, " ".join(x[FORM] for x in sentence.rows))
        return bool(is_favoured) or random.random() < _UNFAVOURED

    for group in minibatch(_shuffled(files, random), min(len(files), _OPEN_SHARDS)):
        # As text, so that the garbage collector does not walk millions of rows.
        texts = [str(sentence) for file in group for sentence in filter(is_kept, read_trees(file))]
        for text in random.sample(texts, len(texts)):
            yield Sentence([], [row.split("\t") for row in text.split("\n") if row[:1].isdigit()])


def _example(
    nlp: Language, paragraph: list[Sentence], treebank: str, gold_words: bool, gold_tags: bool
) -> Example:
    reference = sentences_to_doc(paragraph, nlp.vocab)
    reference.user_data[TREEBANK] = treebank
    if gold_words or gold_tags:
        bare = [sentence.bare(tags=gold_tags) for sentence in paragraph]
        return Example(sentences_to_doc(bare, nlp.vocab), reference)
    return Example(nlp.make_doc(reference.text), reference)
