"""`depparse-plus evaluate`"""

import json
from typing import Annotated

import typer

from ..corpus.conllu import HEAD, read_sentences
from ..corpus.text import InputError
from ..evaluation.official import score_conllu
from .options import Encoding


def evaluate(
    gold: Annotated[str, typer.Argument(help="The CoNLL-U file with the right trees.")],
    system: Annotated[str, typer.Argument(help='The one to score; "-" is standard input.')],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print the CoNLL 2018 scores. The two files need the same text, not the same tokens."""
    scores = score_conllu(_trees(gold, encoding), _trees(system, encoding), (gold, system))
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    print(f"{'Metric':<10}{'Precision':>10}{'Recall':>10}{'F1':>10}")
    for metric, values in scores.items():
        print(f"{metric:<10}" + "".join(f"{value:>10.2f}" for value in values.values()))


def _trees(file: str, encoding: str) -> str:
    sentences = list(read_sentences(file, encoding))
    if not sentences:
        raise InputError(file, 1, "the file has no sentences")
    for sentence in sentences:
        heads = [row[HEAD] for row in sentence.words()]
        if "_" in heads or heads.count("0") != 1:
            raise InputError(file, sentence.line, "scoring needs every head, and a single root")
    return "".join(map(str, sentences))
