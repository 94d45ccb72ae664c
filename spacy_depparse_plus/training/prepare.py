"""Builds a corpus folder: train, dev and test, the related treebanks, and `corpus.json`."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..corpus.conllu import FORM, Sentence, read_sentences
from .raw import raw_lines
from .sources import SPLITS, describe, language_of, treebank_files

_DESCRIPTION = "corpus.json"


class Recipe(NamedTuple):
    """`steps` replaces the number of training steps of the configs that it names."""

    main: str
    related: tuple[str, ...] = ()
    encoder: str = "FacebookAI/xlm-roberta-base"
    steps: dict[str, int] = {}


RECIPES = {
    "de": Recipe("de_gsd", ("de_pud",), "deepset/gbert-base"),
    "tr": Recipe(
        "tr_boun",
        ("tr_framenet", "tr_gb", "tr_kenet", "tr_penn"),
        steps={"student": 5000, "labeler": 150, "reranker": 150},
    ),
    "tr_imst": Recipe("tr_imst", steps={"transformer": 1000}),
}


def prepare(name: str, corpus: Path, *, downloads: Path, data: Path | None) -> None:
    """`name` is a key of RECIPES, or a treebank such as `cs_cltt`."""
    recipe = RECIPES.get(name, Recipe(name))
    files = treebank_files(recipe.main, downloads, data)
    train, dev, test = (_read(files[split]) for split in SPLITS)
    if not (train and dev):
        train, dev = _without_sixth(train or dev)
    if not (dev and test):
        raise ValueError(f"{recipe.main} needs a test set, and six or more other sentences.")
    _write_corpus(recipe, corpus, (train, dev, test), downloads=downloads, data=data)


def prepare_own(file: Path, lang: str, corpus: Path, *, sentences: int) -> None:
    """From the first `sentences` of a file, or from all for 0. Every sixth becomes dev."""
    pool = _read([file])[: sentences or None]
    if len(pool) < 6:
        raise ValueError(f"{file} needs six or more sentences.")
    train, dev = _without_sixth(pool)
    _write_corpus(Recipe(f"{lang}_own"), corpus, (train, dev, []), downloads=corpus, data=None)


def _without_sixth(pool: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    return [sentence for i, sentence in enumerate(pool, 1) if i % 6], pool[5::6]


def _write_corpus(
    recipe: Recipe,
    corpus: Path,
    splits: tuple[list[Sentence], ...],
    *,
    downloads: Path,
    data: Path | None,
) -> None:
    shutil.rmtree(corpus / "related", ignore_errors=True)
    (corpus / "related").mkdir(parents=True)
    for split, sentences in zip(SPLITS, splits, strict=True):
        write_treebank(corpus / f"{split}.conllu", sentences)
    for related in recipe.related:
        paths = [
            path for paths in treebank_files(related, downloads, data).values() for path in paths
        ]
        write_treebank(corpus / "related" / f"{related}.conllu", _read(paths))
    sources = {name: describe(name) for name in (recipe.main, *recipe.related)}
    description = {
        "lang": language_of(recipe.main),
        "encoder": recipe.encoder,
        "steps": recipe.steps,
        "words": sum(len(sentence.words()) for sentence in splits[0]),
        "license": sources[recipe.main].license,
        "sources": [
            {
                "name": name,
                "url": f"https://github.com/{source.repository}",
                "license": source.license,
            }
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


def unseen_text(corpus: Path, text: str = "auto") -> list[str]:
    """Raw lines in the corpus's language, without its dev and test sentences."""
    lines = raw_lines(corpus_description(corpus)["lang"], text, corpus.parent / "downloads")
    return without_held_out(lines, [corpus / "dev.conllu", corpus / "test.conllu"])


def _read(paths: Iterable[Path]) -> list[Sentence]:
    return [x.with_fields_in_misc() for path in paths for x in read_sentences(path)]


def write_treebank(path: Path, sentences: list[Sentence]) -> None:
    path.write_text("".join(map(str, sentences)), encoding="utf-8", newline="\n")
