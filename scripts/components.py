"""Trains the small bundled components that follow or replace the biaffine parser."""

from pathlib import Path

import spacy

from spacy_depparse_plus.pipes.weights import BASE
from spacy_depparse_plus.training import silver
from spacy_depparse_plus.training.prepare import unseen_text
from spacy_depparse_plus.training.train import train
from spacy_depparse_plus.training.triples import write_associations
from spacy_depparse_plus.training.work import Work

from .bundling import bundle

# A parser makes too few errors on the text that it has learned, so the others get this much more.
_FRESH_WORDS = 1_400_000
# Turkish has no text to spare, and these stop before they overfit.
_TURKISH_STEPS = {"stackptr": 0, "labeler": 150, "reranker": 150}


def extend(work: Work, configs: Path, *, text: str, words: int, steps: int, gpu: int) -> None:
    """Train each from the bundled parser and the silver trees, and bundle it.

    configs: the folder of their configs
    words: how many words of `text` the parser has learned from
    steps: in place of each one's own, unless 0
    """
    corpus = work.corpus
    overrides: dict[str, object] = {"training.max_steps": steps} if steps else {}

    def trained(name: str, *, base: str = "", usual_steps: int = 0) -> Path:
        config, output = configs / f"{name}.cfg", work.training(f"{name}-student")
        train(
            config, corpus, output, gpu=gpu, overrides=overrides, usual_steps=usual_steps, base=base
        )
        return output / "model-last"  # dev is too small to tell the checkpoints apart

    command = f"spacy project run extend-{work.name}"
    if work.name != "de":
        overrides["paths.silver"] = str(corpus / "silver")
        for name, usual in _TURKISH_STEPS.items():
            bundle(trained(name, usual_steps=usual), corpus, command=command)
        return
    if gpu >= 0:
        spacy.require_gpu(gpu)
    lines, fresh = unseen_text(corpus, text), corpus / "fresh-silver"
    silver.label(work.training("teacher"), lines, fresh, words=_FRESH_WORDS, skip=words)
    write_associations(corpus / "silver", "de", corpus / "associations.safetensors")
    second = str(trained("second-opinion") / BASE)
    for name in "stackptr", "fields":
        bundle(trained(name), corpus, command=command)
    for name in "labeler", "reranker", "reattacher":
        bundle(trained(name, base=second), corpus, command=command)
