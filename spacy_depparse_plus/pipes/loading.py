"""Pipelines by language or by name, as the commands take them."""

from typing import Any

import spacy
from spacy.language import Language

from .base import NetworkPipe
from .weights import BASE, bundled_factories


def load_pipeline(
    lang: str | None,
    model: str | None,
    pipes: str | None,
    size: str | None = None,
    encoder: str | None = None,
    **config: Any,
) -> Language:
    """A blank pipeline of `lang` or the trained `model`, with the bundled `pipes` added.

    size, encoder: of the bundled `biaffine_parser`
    config: goes to each of our components that has such a setting, unless it is None
    """
    if (lang is None) == (model is None):
        raise ValueError("Give either --lang or --model.")
    nlp = spacy.load(model) if model else spacy.blank(lang or "")
    names = [name.strip() for name in pipes.split(",")] if pipes else [BASE] if lang else []
    sizing = {"size": size or "small", "encoder": encoder}
    if (size or encoder) and BASE not in names:
        raise ValueError(f"--size and --encoder are for the bundled {BASE}, which does not run.")
    for name in names:
        if name not in (bundled := bundled_factories(nlp.lang or "")):
            raise ValueError(
                f"No {name!r} is bundled for the language {nlp.lang!r}. It has: "
                f"{', '.join(bundled) or 'nothing; train a pipeline and give it as --model'}."
            )
        nlp.add_pipe(name, config=sizing if name == BASE else {})
    for _, component in nlp.pipeline:
        if isinstance(component, NetworkPipe):
            component.cfg.update(
                {k: v for k, v in config.items() if k in component.cfg and v is not None}
            )
    return nlp
