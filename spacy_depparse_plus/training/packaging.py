"""A trained pipeline's metadata and licence, and its wheel."""

import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import srsly
from spacy.cli.package import package as spacy_package

from ..evaluation.tables import Table
from ..extras import require
from ..lang.reading import MODELS
from .prepare import corpus_description

BUNDLED_LICENSE = "CC BY-SA 4.0"
_DISTRIBUTION = "spacy-depparse-plus"
# By architecture, the package that it needs.
_NEEDS = {
    "depparse_plus.Transformer.v1": "spacy-transformers>=2.0.3",
    "depparse_plus.AdaptedTransformer.v1": "transformers>=4.56",
    'size = "large"': "transformers>=4.56",
}
# The dev set gives the pipeline its sentences and words, so these say nothing.
_GIVEN = "sents_f", "words_f"
_METRICS = "LAS UAS UPOS XPOS UFeats Lemmas Words Sentences".split()


def describe_pipeline(folder: Path, meta: dict[str, Any], *, has_bundled_parts: bool) -> None:
    """Add to a saved pipeline's metadata, and write the licence files that `spacy package` takes.

    meta: at least `license` and `sources`
    has_bundled_parts: whether it has weights that began as bundled ones, which need their credit
    """
    config = (folder / "config.cfg").read_text(encoding="utf-8")
    # No upper bound: every later release reads this pipeline.
    requirements = [f"{_DISTRIBUTION}>={version(_DISTRIBUTION)}"]
    requirements += [package for name, package in _NEEDS.items() if name in config]
    meta = srsly.read_json(folder / "meta.json") | meta | {"requirements": requirements}  # type: ignore[operator]
    meta["performance"] = {k: v for k, v in meta.get("performance", {}).items() if k not in _GIVEN}
    if has_bundled_parts:
        name = f"the bundled weights of {_DISTRIBUTION}, which LICENSES_SOURCES credits"
        meta["sources"] = [*meta["sources"], {"name": name, "license": BUNDLED_LICENSE}]
        shutil.copyfile(MODELS / "CREDITS.md", folder / "LICENSES_SOURCES")
    srsly.write_json(folder / "meta.json", meta)
    terms = f"Licence of this pipeline: {meta['license']}.\n\nIt learned from:\n\n"
    (folder / "LICENSE").write_text(terms + source_list(meta["sources"]), encoding="utf-8")


def package(pipeline: Path, corpus: Path, scores: Path, output: Path, *, name: str) -> None:
    """Build the wheel of a pipeline that was trained on a corpus folder."""
    require("build", "train")
    description, tested = corpus_description(corpus), srsly.read_json(scores)
    meta = {
        "description": f"A Universal Dependencies parser, built with {_DISTRIBUTION}.",
        "license": description["license"],
        "sources": description["sources"],
        "conll_2018_test": tested,
        "notes": f"CoNLL 2018 scores on the test set:\n\n{score_table(tested)}",
    }
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        staged = Path(shutil.copytree(pipeline, Path(folder) / "pipeline"))
        describe_pipeline(staged, meta, has_bundled_parts=description.get("has_segmenter", False))
        spacy_package(
            staged,
            output,
            name=name.replace("-", "_").replace(".", "_"),
            version=version(_DISTRIBUTION),
            create_sdist=False,
            create_wheel=True,
            force=True,
            silent=False,
        )


def source_list(sources: list[dict[str, str]]) -> str:
    """A line of Markdown for each source, with its licence and address where it has them."""
    return "".join(
        f"- {x['name']}"
        + f" ({x.get('license')})" * ("license" in x)
        + f": {x.get('url')}" * ("url" in x)
        + "\n"
        for x in sources
    )


def score_table(scores: dict[str, dict[str, float]]) -> str:
    """A Markdown table of what `score_pipeline` gives."""
    rows = [[x.replace("_", " "), *(own[m] for m in _METRICS)] for x, own in scores.items()]
    return Table("scores", ["input", *_METRICS], rows).markdown()  # type: ignore[arg-type]
