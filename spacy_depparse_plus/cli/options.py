"""Options that several commands share."""

import codecs
from typing import Annotated

import typer

from ..jobs.records import Format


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
InputFormat = Annotated[
    Format | None, typer.Option(help="By default, by the file's name, and otherwise text.")
]
TextField = Annotated[str, typer.Option(help="The field of JSON Lines that holds the text.")]
