"""Turns a trained pipeline into a wheel, or into the bundled weights of its language."""

import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from spacy.cli.package import package as spacy_package

from ..evaluation.official import score_pipeline
from ..extras import require
from ..nn.storage import dump_network
from ..pipes.base import WEIGHTS, NetworkPipe, bundled_folder
from .prepare import corpus_description

_DISTRIBUTION = "spacy-depparse-plus"
_BUNDLED_LICENSE = "CC BY-SA 4.0"
_CARD_METRICS = "LAS UAS UPOS XPOS UFeats Words Sentences".split()


def package(pipeline: Path, corpus: Path, scores: Path, output: Path, *, name: str) -> None:
    require("build", "train")
    description, meta = corpus_description(corpus), srsly.read_json(pipeline / "meta.json")
    # No upper bound: every later release reads this pipeline.
    requirements = [f"{_DISTRIBUTION}>={version(_DISTRIBUTION)}"]
    if "depparse_plus.Transformer" in (pipeline / "config.cfg").read_text(encoding="utf-8"):
        requirements.append(f"spacy-transformers>={version('spacy-transformers')}")
    tested = srsly.read_json(scores)
    meta |= {
        "description": f"A Universal Dependencies parser, built with {_DISTRIBUTION}.",
        "license": description["license"],
        "sources": description["sources"],
        "requirements": requirements,
        "conll_2018_test": tested,
        "notes": f"CoNLL 2018 scores on the test set:\n\n{_score_table(tested)}",
    }
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        staged = Path(shutil.copytree(pipeline, Path(folder) / "pipeline"))
        srsly.write_json(staged / "meta.json", meta)
        terms = f"Licence of this pipeline: {meta['license']}.\n\nIt was trained on:\n\n"
        (staged / "LICENSE").write_text(terms + _source_list(description), encoding="utf-8")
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


def bundle(pipeline: Path, corpus: Path, *, command: str) -> None:
    """Write the weights and the card into the package. The card scores the rounded weights."""
    description, nlp = corpus_description(corpus), spacy.load(pipeline)
    if description["license"] != _BUNDLED_LICENSE:
        raise ValueError(f"Bundled weights are {_BUNDLED_LICENSE}; {corpus} does not allow that.")
    for _, component in nlp.pipeline:
        if not isinstance(component, NetworkPipe) or component.model.layers:
            raise ValueError("Only our components without a tok2vec can be bundled.")
        weights = dump_network(component.network, compact=True)
        component.shim.from_bytes(weights)
        silver = " and on model-labelled raw text" if "silver" in nlp.config["paths"] else ""
        card = (
            f"# {component.factory}, {nlp.lang}\n\n"
            f"Licence: {_BUNDLED_LICENSE}. Trained on these treebanks{silver}; "
            f"[CREDITS.md](../../CREDITS.md) names their authors.\n\n{_source_list(description)}\n"
            f"CoNLL 2018 scores on the test set of {description['sources'][0]['name']}:\n\n"
            f"{_score_table(score_pipeline(nlp, corpus / 'test.conllu'))}\n"
            f"Rebuild it with `{command}`.\n"
        )
        folder = bundled_folder(nlp.lang or "", component.factory)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / WEIGHTS).write_bytes(weights)
        (folder / "README.md").write_text(card, encoding="utf-8")


def _source_list(description: dict) -> str:
    return "".join(f"- {s['name']} ({s['license']}): {s['url']}\n" for s in description["sources"])


def _score_table(scores: dict[str, dict[str, float]]) -> str:
    rows = [["input", *_CARD_METRICS], ["---"] * (len(_CARD_METRICS) + 1)]
    for setting, values in scores.items():
        rows.append([setting.replace("_", " "), *(f"{values[m]:.2f}" for m in _CARD_METRICS)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
