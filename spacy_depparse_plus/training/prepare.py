"""Builds a corpus folder: train, dev and test, the related treebanks, and `corpus.json`."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..corpus.conllu import Sentence, read_sentences
from .sources import SPLITS, describe, language_of, treebank_files

_DESCRIPTION = "corpus.json"


class Recipe(NamedTuple):
    """`steps` replaces the number of training steps of the configs that it names."""

    main: str
    related: tuple[str, ...] = ()
    encoder: str = "FacebookAI/xlm-roberta-base"
    steps: dict[str, int] = {}


RECIPES = {
    "de": Recipe("de_gsd", ("de_pud",), "google-bert/bert-base-german-cased"),
    "tr": Recipe(
        "tr_boun", ("tr_framenet", "tr_gb", "tr_kenet", "tr_penn"), steps={"student": 5000}
    ),
    "tr_imst": Recipe("tr_imst", steps={"transformer": 800}),
}


def prepare(name: str, corpus: Path, *, downloads: Path, data: Path | None) -> None:
    """`name` is a key of RECIPES, or a treebank such as `cs_cltt`."""
    recipe = RECIPES.get(name, Recipe(name))
    files = treebank_files(recipe.main, downloads, data)
    train, dev, test = (_read(files[split]) for split in SPLITS)
    if not (train and dev):
        pool = train or dev
        train, dev = [s for i, s in enumerate(pool, 1) if i % 6], pool[5::6]
    if not (dev and test):
        raise ValueError(f"{recipe.main} needs a test set, and six or more other sentences.")
    shutil.rmtree(corpus / "related", ignore_errors=True)
    (corpus / "related").mkdir(parents=True)
    for split, sentences in zip(SPLITS, (train, dev, test), strict=True):
        _write(corpus / f"{split}.conllu", sentences)
    for related in recipe.related:
        paths = [
            path for paths in treebank_files(related, downloads, data).values() for path in paths
        ]
        _write(corpus / "related" / f"{related}.conllu", _read(paths))
    sources = {name: describe(name) for name in (recipe.main, *recipe.related)}
    description = {
        "lang": language_of(recipe.main),
        "encoder": recipe.encoder,
        "steps": recipe.steps,
        "words": sum(len(sentence.words()) for sentence in train),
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


def _read(paths: Iterable[Path]) -> list[Sentence]:
    return [sentence for path in paths for sentence in read_sentences(path)]


def _write(path: Path, sentences: list[Sentence]) -> None:
    path.write_text("".join(map(str, sentences)), encoding="utf-8", newline="\n")
