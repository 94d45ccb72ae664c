"""Options that several commands share."""

import codecs
from enum import Enum
from pathlib import Path
from typing import Annotated

import torch
import typer
from thinc.compat import has_cupy

from ..jobs.records import Format


class SizeChoice(str, Enum):
    """The values of --size."""

    small = "small"
    large = "large"


class LineBreakChoice(str, Enum):
    """The values of --line-breaks."""

    auto = "auto"
    sentence = "sentence"
    space = "space"


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise typer.BadParameter(str(error)) from None


def _usable_gpu(number: int) -> int:
    if number >= 0 and not torch.cuda.is_available():
        raise typer.BadParameter("torch finds no CUDA device. Leave it out to use the CPU.")
    if number >= 0 and not has_cupy:
        raise typer.BadParameter(
            "spaCy needs CuPy for a GPU. Install the build for your CUDA, such as cupy-cuda12x."
        )
    return number


Gpu = Annotated[
    int,
    typer.Option(
        help="A CUDA device's number, or -1 for the CPU. Needs CuPy.", callback=_usable_gpu
    ),
]
Lang = Annotated[str | None, typer.Option(help="Use the bundled model of a language: de or tr.")]
Model = Annotated[str | None, typer.Option(help="Use a trained pipeline: a folder or a package.")]
Pipes = Annotated[
    str | None, typer.Option(help="The bundled components to run, separated by commas.")
]
Size = Annotated[
    SizeChoice | None, typer.Option(help="Of the bundled parser. Large needs a download.")
]
Encoder = Annotated[
    str | None,
    typer.Option(help="A folder with the large size's encoder, in place of the download."),
]
LineBreaks = Annotated[
    LineBreakChoice | None,
    typer.Option(help="Whether a single line break ends a sentence. By default, by the layout."),
]
Encoding = Annotated[str, typer.Option(help="Of the input.", callback=_known_encoding)]
InputFormat = Annotated[
    Format | None, typer.Option(help="By default, by the file's name, and otherwise text.")
]
TextField = Annotated[str, typer.Option(help="The field of JSON Lines that holds the text.")]
RawText = Annotated[str, typer.Option(help="A folder of text with a sentence on each line.")]
Steps = Annotated[int, typer.Option(min=0, help="Of training, in place of the usual number.")]
WorkFolder = Annotated[Path, typer.Option(help="Where corpora and pipelines are written.")]
