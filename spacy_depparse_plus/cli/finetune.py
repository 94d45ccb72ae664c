"""`depparse-plus finetune`"""

from pathlib import Path
from typing import Annotated

import spacy
import typer

from ..training import finetune as training
from .options import Encoder, Gpu, SizeChoice, Steps


def finetune(
    file: Annotated[Path, typer.Argument(help="CoNLL-U with your trees, which may have gaps.")],
    lang: Annotated[str, typer.Option(help="Whose bundled parser to start from: de or tr.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new pipeline's folder.")],
    size: Annotated[SizeChoice, typer.Option(help="Of that parser.")] = SizeChoice.small,
    encoder: Encoder = None,
    sentences: Annotated[int, typer.Option(min=0, help="Take only the file's first ones.")] = 0,
    steps: Steps = 0,
    gpu: Gpu = -1,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a pipeline in the output folder.")
    ] = False,
) -> None:
    """Adapt a bundled parser to your own trees. Every sixth sentence measures the gain."""
    if gpu >= 0:
        spacy.require_gpu(gpu)
    report = training.finetune(
        file,
        lang,
        output,
        size=size.value,
        encoder=encoder and str(Path(encoder).resolve()),
        sentences=sentences,
        steps=steps,
        overwrite=overwrite,
    )
    gain = report.gain
    print(
        f"LAS on {report.sentences} held-out sentences ({report.words} words): "
        f"{report.before:.2f} before, {report.after:.2f} after.\n"
        f"Gain: {gain.gain:+.2f}, with a 95% interval from {gain.low:+.2f} to {gain.high:+.2f}."
    )
    if report.is_kept:
        print(f"Saved the adapted parser in {output}.")
    else:
        print(f"Training made it worse, so {output} has the bundled parser. Give more sentences.")
