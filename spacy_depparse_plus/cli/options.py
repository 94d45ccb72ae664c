"""Options that several commands share."""

import codecs
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language

from ..pipes.base import bundled_factories


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise typer.BadParameter(str(error)) from None


Lang = Annotated[str | None, typer.Option(help="Use the bundled model of a language: de or tr.")]
Model = Annotated[str | None, typer.Option(help="Use a trained pipeline: a folder or a package.")]
Pipes = Annotated[
    str | None, typer.Option(help="The bundled components to run, separated by commas.")
]
Encoding = Annotated[str, typer.Option(help="Of the input.", callback=_known_encoding)]


def load_pipeline(
    lang: str | None, model: str | None, pipes: str | None, **config: Any
) -> Language:
    """`config` goes to every biaffine_parser."""
    if (lang is None) == (model is None):
        raise typer.BadParameter("Give either --lang or --model.")
    nlp = spacy.load(model) if model else spacy.blank(lang or "")
    names = pipes.split(",") if pipes else ["biaffine_parser"] if lang else []
    for name in map(str.strip, names):
        if name not in (bundled := bundled_factories(nlp.lang or "")):
            raise ValueError(
                f"No {name!r} is bundled for the language {nlp.lang!r}. It has: "
                f"{', '.join(bundled) or 'nothing; train a pipeline and give it as --model'}."
            )
        nlp.add_pipe(name)
    for name, component in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == "biaffine_parser":
            component.cfg.update(config)  # type: ignore[attr-defined]
    return nlp
