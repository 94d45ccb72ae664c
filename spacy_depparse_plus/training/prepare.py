"""Builds a corpus folder: train, dev and test, the related treebanks, and `corpus.json`."""

import shutil
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..corpus.conllu import FORM, Sentence, read_sentences
from .raw import interleaved, raw_sources
from .repair_german import repair_german
from .repair_turkish import repair_turkish
from .sources import SPLITS, TREEBANKS, describe, language_of, treebank_files

_DESCRIPTION = "corpus.json"


Related = dict[str, list[Sentence]]


class Recipe(NamedTuple):
    """The treebanks of a corpus, and how to train on them.

    related: treebanks of another convention
    samples: parts of the main treebank's training set, for where that set itself is missing
    large: the variables of `configs/large.cfg`
    repair: mends the main treebank's training sentences and the related treebanks
    """

    main: str
    related: tuple[str, ...] = ()
    encoder: str = "FacebookAI/xlm-roberta-base"
    samples: tuple[str, ...] = ()
    large: dict[str, Any] = {}
    repair: Callable[[list[Sentence], Related], tuple[list[Sentence], Related]] | None = None


RECIPES = {
    "de": Recipe(
        "de_gsd",
        ("de_pud",),
        "deepset/gbert-base",
        large={
            "encoder": "deepset/gbert-base",
            "revision": "d50cb1df9660ff2de1af8a5362d322b3d5a1a28a",
            "layers": 12,
            "frozen_layers": 0,
        },
        repair=repair_german,
    ),
    "tr": Recipe(
        "tr_boun",
        ("tr_framenet", "tr_gb", "tr_kenet", "tr_penn"),
        samples=("tr_boun_part",),
        repair=repair_turkish,
    ),
}


def prepare(name: str, corpus: Path, *, downloads: Path, data: Path | None) -> None:
    """Read, repair and write the treebanks of a corpus.

    `name` is a key of RECIPES, or a treebank such as `cs_cltt`.
    """
    recipe = RECIPES.get(name, Recipe(name))
    (train, dev, test), related = read_treebanks(recipe, downloads=downloads, data=data)
    if recipe.repair:
        train, related = recipe.repair(train, related)
    _write_corpus(recipe, corpus, (train, dev, test), related, data is not None)


def read_treebanks(
    recipe: Recipe, *, downloads: Path, data: Path | None
) -> tuple[tuple[list[Sentence], ...], Related]:
    """The main treebank's train, dev and test sets, and all of each related treebank."""
    files = treebank_files(recipe.main, downloads, data)
    train, dev, test = (_read(files[split]) for split in SPLITS)
    if not (train and dev):
        samples = [data / "ud" / x / "train.conllu" for x in recipe.samples if data and not train]
        pools = [train or dev, *(_read([path]) for path in samples if path.is_file())]
        train, dev = (list(chain(*part)) for part in zip(*map(without_sixth, pools), strict=True))
    if not (dev and test):
        raise ValueError(f"{recipe.main} needs a test set, and six or more other sentences.")
    related = {
        x: _read(chain(*treebank_files(x, downloads, data).values())) for x in recipe.related
    }
    return (train, dev, test), related


def without_sixth(pool: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to train on, and every sixth as the dev set."""
    return [sentence for i, sentence in enumerate(pool, 1) if i % 6], pool[5::6]


def _write_corpus(
    recipe: Recipe,
    corpus: Path,
    splits: tuple[list[Sentence], ...],
    related: Related,
    is_local: bool,
) -> None:
    shutil.rmtree(corpus / "related", ignore_errors=True)
    (corpus / "related").mkdir(parents=True)
    for split, sentences in zip(SPLITS, splits, strict=True):
        write_treebank(corpus / f"{split}.conllu", sentences)
    for name, sentences in related.items():
        write_treebank(corpus / "related" / f"{name}.conllu", sentences)
    sources = {name: describe(name) for name in (recipe.main, *recipe.related)}
    description = {
        "lang": language_of(recipe.main),
        "encoder": recipe.encoder,
        "large": recipe.large,
        "has_segmenter": recipe in (RECIPES["de"], RECIPES["tr"]),
        "words": sum(len(sentence.words()) for sentence in splits[0]),
        "license": sources[recipe.main].license,
        "sources": [
            {"name": name, "license": source.license}
            # A local treebank of another name may be the user's own.
            | ({} if is_local and name not in TREEBANKS else {"url": source.url})
            for name, source in sources.items()
        ],
    }
    srsly.write_json(corpus / _DESCRIPTION, description)


def corpus_description(corpus: Path) -> dict[str, Any]:
    return srsly.read_json(corpus / _DESCRIPTION)


def without_held_out(lines: list[str], treebanks: Iterable[Path]) -> list[str]:
    """Drop the lines that are a sentence of the given CoNLL-U files, whatever their spacing."""
    held_out = {
        "".join(token[FORM] for token, _ in sentence.tokens()).replace(" ", "")
        for path in treebanks
        for sentence in read_sentences(path)
    }
    return [line for line in lines if "".join(line.split()) not in held_out]


def unseen_sources(corpus: Path, text: str = "auto") -> dict[str, list[str]]:
    """Raw lines in the corpus's language by their source, without its dev and test sentences."""
    sources = raw_sources(corpus_description(corpus)["lang"], text, corpus.parent / "downloads")
    held_out = [corpus / "dev.conllu", corpus / "test.conllu"]
    return {name: without_held_out(lines, held_out) for name, lines in sources.items()}


def unseen_text(corpus: Path, text: str = "auto") -> list[str]:
    """The same lines in one varied list."""
    return interleaved(unseen_sources(corpus, text).values())


def _read(paths: Iterable[Path]) -> list[Sentence]:
    return [x.with_fields_in_misc() for path in paths for x in read_sentences(path)]


def write_treebank(path: Path, sentences: list[Sentence]) -> None:
    path.write_text("".join(map(str, sentences)), encoding="utf-8", newline="\n")
