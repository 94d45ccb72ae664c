"""`spacy train`, with the settings that follow from a prepared corpus."""

from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.cli.train import train as spacy_train
from spacy.util import load_config
from thinc.api import Config

from .prepare import corpus_description

# The configs' steps suit a treebank of up to this many words. A larger one gets more.
_WORDS = 40_000


def train(
    config: Path,
    corpus: Path,
    output: Path,
    *,
    gpu: int,
    overrides: dict[str, Any],
    usual_steps: int = 0,
    base: str = "",
    after: Path | None = None,
) -> None:
    """Train a config on a corpus folder, into `output`.

    usual_steps: in place of the config's steps, which grow with the treebank's size
    base: a trained component's folder, from which the config's last component starts
    after: a trained pipeline, which replaces the config's other components, and is frozen
    """
    description, loaded = corpus_description(corpus), load_config(config)
    own = loaded["nlp"]["pipeline"][-1]
    if after:
        base = base or str(after / _put_first(loaded, after)[0])
    if base:
        loaded["initialize"]["components"][own]["base"] = base
    settings: dict[str, Any] = {"paths.corpus": str(corpus), "nlp.lang": description["lang"]}
    if description.get("has_segmenter"):
        loaded["initialize"]["components"][own].setdefault("segmenter", "bundled")
    if "revision" in loaded.get("vars", {}):
        settings |= {f"vars.{name}": value for name, value in description["large"].items()}
        if "vars.encoder" in overrides:  # the recipe's other values belong to its own encoder
            settings |= {"vars.revision": None, "vars.layers": 0, "vars.frozen_layers": 0}
    elif "encoder" in loaded.get("vars", {}):
        settings["vars.encoder"] = description["encoder"]
    steps = usual_steps or loaded["training"]["max_steps"]
    steps = overrides.get(
        "training.max_steps", round(steps * max(description["words"] / _WORDS, 1) ** 0.5)
    )
    settings |= overrides
    # spaCy keeps only weights that it has scored, so the last step must be one that it scores.
    frequency = settings.get("training.eval_frequency", loaded["training"]["eval_frequency"])
    if scorings := ceil(steps / frequency):
        settings["training.eval_frequency"] = ceil(steps / scorings)
        settings["training.max_steps"] = ceil(steps / scorings) * scorings
    with TemporaryDirectory() as folder:
        loaded.to_disk(path := Path(folder) / config.name, interpolate=False)
        spacy_train(path, output, use_gpu=gpu, overrides=settings)


def _put_first(config: Config, pipeline: Path) -> list[str]:
    """Returns the names of the pipeline's components."""
    own = config["nlp"]["pipeline"][-1]
    names = load_config(pipeline / "config.cfg")["nlp"]["pipeline"]
    sourced = {name: {"source": str(pipeline)} for name in names}
    config["components"] = {**sourced, own: config["components"][own]}
    config["nlp"]["pipeline"], config["training"]["frozen_components"] = [*names, own], names
    return names
