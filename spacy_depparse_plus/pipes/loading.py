"""Pipelines by language or by name, as the commands take them."""

from typing import Any

import spacy
from spacy.language import Language

from .base import NetworkPipe
from .stored import BASE, bundled_factories


def load_pipeline(
    lang: str | None, model: str | None, pipes: str | None, **config: Any
) -> Language:
    """`config` goes to each of our components that has such a setting, unless it is None."""
    if (lang is None) == (model is None):
        raise ValueError("Give either --lang or --model.")
    nlp = spacy.load(model) if model else spacy.blank(lang or "")
    names = pipes.split(",") if pipes else [BASE] if lang else []
    for name in map(str.strip, names):
        if name not in (bundled := bundled_factories(nlp.lang or "")):
            raise ValueError(
                f"No {name!r} is bundled for the language {nlp.lang!r}. It has: "
                f"{', '.join(bundled) or 'nothing; train a pipeline and give it as --model'}."
            )
        nlp.add_pipe(name)
    for _, component in nlp.pipeline:
        if isinstance(component, NetworkPipe):
            component.cfg.update(
                {k: v for k, v in config.items() if k in component.cfg and v is not None}
            )
    return nlp
