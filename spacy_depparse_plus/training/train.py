"""`spacy train`, with the settings that follow from a prepared corpus."""

import gc
from pathlib import Path
from typing import Any

from spacy.cli.train import train as spacy_train
from spacy.util import load_config

from .prepare import corpus_description

# The configs' steps suit a treebank of up to this many words. A larger one gets more.
_WORDS = 40_000


def train(config: Path, corpus: Path, output: Path, *, gpu: int, overrides: dict[str, Any]) -> None:
    description = corpus_description(corpus)
    settings = {
        "paths.corpus": str(corpus),
        "nlp.lang": description["lang"],
    }
    loaded = load_config(config)
    if "encoder" in loaded.get("vars", {}):
        settings["vars.encoder"] = description["encoder"]
    steps = description["steps"].get(config.stem, loaded["training"]["max_steps"])
    settings["training.max_steps"] = round(steps * max(description["words"] / _WORDS, 1) ** 0.5)
    # Making Docs sets off full collections, which would walk all of torch's objects each time.
    gc.freeze()
    spacy_train(config, output, use_gpu=gpu, overrides=settings | overrides)
