"""Turns a trained pipeline into a wheel, or into the bundled weights of its language."""

import shutil
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from spacy.cli.package import package as spacy_package
from spacy.language import Language

from ..evaluation.official import score_pipeline
from ..evaluation.tables import Table
from ..extras import require
from ..nn.storage import dump_network, load_network
from ..pipes.base import NetworkPipe
from ..pipes.features import TAGS
from ..pipes.stored import BASE, CALIBRATION, WEIGHTS, bundled_folder
from .prepare import corpus_description
from .readers import create_conllu_reader

_DISTRIBUTION = "spacy-depparse-plus"
_BUNDLED_LICENSE = "CC BY-SA 4.0"
# Plenty for a few numbers, each of whose values costs a parse.
_CALIBRATION_PARAGRAPHS = 400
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


def calibrate(nlp: Language, dev: Path) -> None:
    """Each component sees the dev set as the ones before it leave it."""
    first = nlp.pipeline[0][1]
    tags = isinstance(first, NetworkPipe) and bool(TAGS.keys() & first.network.sizes.features)
    read = create_conllu_reader(dev, gold_words=True, gold_tags=tags)
    examples = list(islice(read(nlp), _CALIBRATION_PARAGRAPHS))
    for _, component in nlp.pipeline:
        if isinstance(component, NetworkPipe):
            component.calibrate(examples)
        for example in examples:
            component(example.predicted)


def bundle(pipeline: Path, corpus: Path, *, command: str) -> None:
    """Write the last component into the package. Its card scores the rounded weights."""
    description, nlp = corpus_description(corpus), spacy.load(pipeline)
    if description["license"] != _BUNDLED_LICENSE:
        raise ValueError(f"Bundled weights are {_BUNDLED_LICENSE}; {corpus} does not allow that.")
    component, lang = nlp.pipeline[-1][1], nlp.lang or ""
    if not isinstance(component, NetworkPipe) or not component.fits_bundled():
        raise ValueError("Only one of our components with its default kind of model is bundled.")
    base = None if component.factory == BASE else bundled_folder(lang, BASE) / WEIGHTS
    weights = dump_network(
        component.network, compact=True, base=base.read_bytes() if base else None
    )
    component.shim.hold(load_network(weights, base))
    calibrate(nlp, corpus / "dev.conllu")
    silver = " and on model-labelled raw text" if "silver" in nlp.config["paths"] else ""
    sharing = f" It shares weights with `{BASE}`, and is rebuilt whenever that is." if base else ""
    card = (
        f"# {component.factory}, {lang}\n\n"
        f"Licence: {_BUNDLED_LICENSE}. Trained on these treebanks{silver}; "
        f"[CREDITS.md](../../CREDITS.md) names their authors.\n\n{_source_list(description)}\n"
        f"{_card_scores(nlp, corpus / 'test.conllu', description['sources'][0]['name'])}\n"
        f"Rebuild it with `{command}`.{sharing}\n"
    )
    folder = bundled_folder(lang, component.factory)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(weights)
    component.calibration.to_disk(folder / CALIBRATION)
    (folder / "README.md").write_text(card, encoding="utf-8")


def _card_scores(nlp: Language, test: Path, treebank: str) -> str:
    if nlp.pipe_names == ["topo_field_tagger"]:
        share = nlp.evaluate(list(create_conllu_reader(test, gold_words=True)(nlp)))["field_acc"]
        return f"It finds {share:.2%} of the model-labelled fields in {treebank}'s test set.\n"
    title = f"CoNLL 2018 scores of `{', '.join(nlp.pipe_names)}` on the test set of {treebank}"
    return f"{title}:\n\n{_score_table(score_pipeline(nlp, test))}"


def _source_list(description: dict) -> str:
    return "".join(f"- {s['name']} ({s['license']}): {s['url']}\n" for s in description["sources"])


def _score_table(scores: dict[str, dict[str, float]]) -> str:
    rows = [[x.replace("_", " "), *(own[m] for m in _CARD_METRICS)] for x, own in scores.items()]
    return Table("scores", ["input", *_CARD_METRICS], rows).markdown()  # type: ignore[arg-type]
