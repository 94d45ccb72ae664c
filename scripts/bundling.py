"""Turns a trained pipeline into the bundled weights of its language."""

import re
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_depparse_plus.corpus.conllu import read_sentences
from spacy_depparse_plus.evaluation.official import score_pipeline
from spacy_depparse_plus.inputs.inventory import collect_inventory
from spacy_depparse_plus.nn.catalog import build_network, with_segmenter
from spacy_depparse_plus.nn.storage import dump_network
from spacy_depparse_plus.pipes.base import NetworkPipe
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.pipes.weights import (
    ADAPTERS,
    BASE,
    CALIBRATION,
    LARGE,
    WEIGHTS,
    bundled_factories,
    bundled_folder,
    bundled_network,
)
from spacy_depparse_plus.training.calibration import calibrate
from spacy_depparse_plus.training.packaging import BUNDLED_LICENSE, score_table, source_list
from spacy_depparse_plus.training.prepare import corpus_description
from spacy_depparse_plus.training.readers import conllu_files, create_conllu_reader

_CARD = "README.md"
_SCORES = re.compile(r"^(CoNLL 2018 scores|It finds).*?\n(?=\nRebuild)", re.MULTILINE | re.DOTALL)


def bundle(pipeline: Path, corpus: Path, *, command: str) -> None:
    """Write the last component into the package. Its card scores the rounded weights."""
    nlp = spacy.load(pipeline)
    component = nlp.pipeline[-1][1]
    if not isinstance(component, NetworkPipe) or not (
        component.weights.is_bundled_kind() or _is_large(component)
    ):
        raise ValueError("Only one of our components with its default kind of model is bundled.")
    if corpus_description(corpus)["license"] != BUNDLED_LICENSE:
        raise ValueError(f"Bundled weights are {BUNDLED_LICENSE}; {corpus} does not allow that.")
    folder = _store_rounded(component)
    calibrate(nlp, corpus / "dev.conllu")
    component.calibration.to_disk(folder / CALIBRATION)
    silver = _silver_note(nlp)
    sharing = f" It shares weights with `{BASE}`, and is rebuilt whenever that is."
    encoder = component.weights.adapters and component.weights.adapters.settings["name"]
    card = (
        f"# {component.factory}, {nlp.lang}{', large' * bool(encoder)}\n\n"
        + f"Adapters on https://huggingface.co/{encoder}, and the parser above them. "
        * bool(encoder)
        + f"Licence: {BUNDLED_LICENSE}. Trained on these treebanks{silver}; "
        "[CREDITS.md](../../CREDITS.md) names their authors.\n\n"
        f"{source_list(corpus_description(corpus)['sources'])}\n{_card_scores(nlp, corpus)}\n"
        f"Rebuild it with `{command}`.{sharing * (component.factory != BASE)}\n"
    )
    (folder / _CARD).write_text(card, encoding="utf-8")


def bundle_segmenter(donor: NetworkPipe, corpus: Path) -> None:
    """Give the small components the segmenter of a parser, and the corpus's lemmas."""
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
            component.weights.shim.hold(network := with_segmenter(network, donor.network))
        if component.writes_lemmas:
            network.inventory = replace(network.inventory, **lemmas)
        card = _store_rounded(component) / _CARD
        scores = _card_scores(load_pipeline(lang, None, ",".join(nlp.pipe_names)), corpus)
        card.write_text(_SCORES.sub(scores, card.read_text(encoding="utf-8")), encoding="utf-8")


def _silver_note(nlp: Language) -> str:
    """How much model-labelled text the pipeline has learned from, for its card."""
    if not (folder := nlp.config.interpolate()["corpora"]["train"].get("silver")):
        return ""
    shards = map(read_sentences, conllu_files(Path(folder)))
    words = sum(len(sentence.words()) for shard in shards for sentence in shard)
    return f" and on {words:,} words of model-labelled raw text"


def _scored_pipes(factory: str) -> str:
    return factory if factory.endswith(("parser", "tagger")) else f"{BASE},{factory}"


def _is_large(component: NetworkPipe) -> bool:
    return component.factory == BASE and component.weights.adapters is not None


def _store_rounded(component: NetworkPipe) -> Path:
    """Write the weights into the package, and go on with them as they were rounded."""
    lang, adapters = component.vocab.lang, component.weights.adapters
    base = None if component.factory == BASE else bundled_folder(lang, BASE) / WEIGHTS
    network = component.network
    if adapters:  # it is loaded with the small parser's segmenter, so its own may be empty
        empty = build_network(replace(network.sizes, segmenter_rows=2), network.inventory)
        network = with_segmenter(network, empty)
    folder = bundled_folder(lang, LARGE if adapters else component.factory)
    folder.mkdir(parents=True, exist_ok=True)
    weights = dump_network(network, compact=True, base=base.read_bytes() if base else None)
    (folder / WEIGHTS).write_bytes(weights)
    component.weights.shim.hold(bundled_network(lang, folder.name))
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
    return f"{title}:\n\n{score_table(score_pipeline(nlp, test))}"
