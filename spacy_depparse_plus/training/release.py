"""Turns a trained pipeline into a wheel, or into the bundled weights of its language."""

import re
import shutil
from dataclasses import replace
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
from ..nn.catalog import with_segmenter
from ..nn.storage import dump_network, load_network
from ..pipes.base import NetworkPipe
from ..pipes.features import TAGS
from ..pipes.inventory import collect_inventory
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..pipes.stored import (
    ADAPTERS,
    BASE,
    CALIBRATION,
    LARGE,
    WEIGHTS,
    bundled_factories,
    bundled_folder,
)
from .prepare import corpus_description
from .readers import create_conllu_reader

_DISTRIBUTION = "spacy-depparse-plus"
_BUNDLED_LICENSE = "CC BY-SA 4.0"
# Plenty for a few numbers, each of whose values costs a parse.
_CALIBRATION_PARAGRAPHS = 400
_CARD_METRICS = "LAS UAS UPOS XPOS UFeats Lemmas Words Sentences".split()
_CARD = "README.md"
_SCORES = re.compile(r"^(CoNLL 2018 scores|It finds).*?\n(?=\nRebuild)", re.MULTILINE | re.DOTALL)


def package(pipeline: Path, corpus: Path, scores: Path, output: Path, *, name: str) -> None:
    require("build", "train")
    description, meta = corpus_description(corpus), srsly.read_json(pipeline / "meta.json")
    # No upper bound: every later release reads this pipeline.
    requirements = [f"{_DISTRIBUTION}>={version(_DISTRIBUTION)}"]
    if "Transformer.v1" in (pipeline / "config.cfg").read_text(encoding="utf-8"):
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
    nlp = spacy.load(pipeline)
    component = nlp.pipeline[-1][1]
    if not isinstance(component, NetworkPipe) or not (
        component.is_bundled_kind() or _is_large(component)
    ):
        raise ValueError("Only one of our components with its default kind of model is bundled.")
    if corpus_description(corpus)["license"] != _BUNDLED_LICENSE:
        raise ValueError(f"Bundled weights are {_BUNDLED_LICENSE}; {corpus} does not allow that.")
    folder = _store_rounded(component)
    calibrate(nlp, corpus / "dev.conllu")
    component.calibration.to_disk(folder / CALIBRATION)
    silver = " and on model-labelled raw text" if "silver" in nlp.config["paths"] else ""
    sharing = f" It shares weights with `{BASE}`, and is rebuilt whenever that is."
    encoder = component.adapters and component.adapters.settings["name"]
    card = (
        f"# {component.factory}, {nlp.lang}{', large' * bool(encoder)}\n\n"
        + f"Adapters on https://huggingface.co/{encoder}, and the parser above them. "
        * bool(encoder)
        + f"Licence: {_BUNDLED_LICENSE}. Trained on these treebanks{silver}; "
        "[CREDITS.md](../../CREDITS.md) names their authors.\n\n"
        f"{_source_list(corpus_description(corpus))}\n{_card_scores(nlp, corpus)}\n"
        f"Rebuild it with `{command}`.{sharing * (component.factory != BASE)}\n"
    )
    (folder / _CARD).write_text(card, encoding="utf-8")


def bundle_segmenter(pipeline: Path, corpus: Path) -> None:
    """Give the small components the segmenter of a pipeline's parser, and the corpus's lemmas."""
    donor = last_parser(spacy.load(pipeline), "bundle-segmenter")
    lang, factories = donor.vocab.lang, bundled_factories(donor.vocab.lang)
    references = (
        x.reference for x in create_conllu_reader(corpus / "train.conllu")(spacy.blank(lang))
    )
    learned = collect_inventory(references, lang, with_lemmas=True)
    lemmas = {"lemma_words": learned.lemma_words, "lemma_endings": learned.lemma_endings}
    # All are loaded first, and the parser is stored first, because the others name its checksum.
    pipelines = [
        load_pipeline(lang, None, _scored_pipes(x)) for x in sorted(factories, key=BASE.__ne__)
    ]
    networks = [[component.network for _, component in nlp.pipeline][-1] for nlp in pipelines]  # type: ignore[attr-defined]
    for nlp, network in zip(pipelines, networks, strict=True):
        component: NetworkPipe = nlp.pipeline[-1][1]  # type: ignore[assignment]
        if hasattr(network, "segmenter"):
            component.shim.hold(network := with_segmenter(network, donor.network))
        if component.writes_lemmas:
            network.inventory = replace(network.inventory, **lemmas)
        card = _store_rounded(component) / _CARD
        scores = _card_scores(load_pipeline(lang, None, ",".join(nlp.pipe_names)), corpus)
        card.write_text(_SCORES.sub(scores, card.read_text(encoding="utf-8")), encoding="utf-8")


def _scored_pipes(factory: str) -> str:
    return factory if factory.endswith(("parser", "tagger")) else f"{BASE},{factory}"


def _is_large(component: NetworkPipe) -> bool:
    return component.factory == BASE and component.adapters is not None


def _store_rounded(component: NetworkPipe) -> Path:
    """Write the weights into the package, and go on with them as they were rounded."""
    lang, adapters = component.vocab.lang, component.adapters
    base = None if component.factory == BASE else bundled_folder(lang, BASE) / WEIGHTS
    weights = dump_network(
        component.network, compact=True, base=base.read_bytes() if base else None
    )
    component.shim.hold(load_network(weights, base))
    folder = bundled_folder(lang, LARGE if adapters else component.factory)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(weights)
    if adapters:
        (folder / ADAPTERS).write_bytes(rounded := adapters.to_bytes(compact=True))
        adapters.from_bytes(rounded)
    return folder


def _card_scores(nlp: Language, corpus: Path) -> str:
    test, treebank = corpus / "test.conllu", corpus_description(corpus)["sources"][0]["name"]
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
