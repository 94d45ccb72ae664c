"""`depparse-plus view`"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from ..corpus.conllu import Sentence
from ..corpus.text import InputError
from ..jobs.records import MAX_CHARACTERS, Reader, Record
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..viewing import viewer
from ..viewing.drawing import page
from .clashes import check_output
from .options import Encoder, Encoding, InputFormat, Lang, LineBreaks, Model, Pipes, Size, TextField
from .output import open_output

_LEGEND = (
    "<p>Red arcs are those that the parser doubts or, in a tree from the file, would change. "
    "In its next best trees, red is what differs.</p>"
)


def view(
    file: Annotated[
        str, typer.Argument(help='Text, JSON Lines or CoNLL-U; "-" is standard input.')
    ],
    lang: Lang = None,
    model: Model = None,
    pipes: Pipes = None,
    size: Size = None,
    encoder: Encoder = None,
    line_breaks: LineBreaks = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page; by default FILE.html.")
    ] = None,
    kbest: Annotated[int, typer.Option(min=0, max=20, help="Next best trees to draw.")] = 2,
    limit: Annotated[int, typer.Option(min=1, help="The most sentences to draw.")] = 300,
    input_format: InputFormat = None,
    text_field: TextField = "text",
    encoding: Encoding = "utf-8",
) -> None:
    """Write a page of trees. Without --lang or --model, it draws only those that CoNLL-U has."""

    def stop(fault: InputError) -> None:
        raise fault

    if output is None and file != "-":
        output = Path(f"{file}.html")
    check_output(output, [file])
    nlp = None
    if lang or model:
        pipes = pipes or ("biaffine_parser,topo_field_tagger" if lang == "de" else None)
        settings = {"confidence": True, "line_breaks": line_breaks and line_breaks.value}
        nlp = load_pipeline(lang, model, pipes, size and size.value, encoder, **settings)
        nlp.max_length = MAX_CHARACTERS
    records = Reader(input_format, encoding, text_field, stop).records(file)
    figures = list(islice(_figures(records, nlp, kbest), limit + 1))
    if len(figures) > limit:
        notice = f"Only the first {limit} sentences are drawn; see --limit."
        figures[limit] = f"<p>{notice}</p>"
        print(notice, file=sys.stderr)
    html = page(Path(file).name, [_LEGEND] * bool(nlp) + figures, viewer.STYLE)
    with open_output(output) as (stream, _):
        stream.write(html.encode(errors="replace"))
    if output:
        print(f"Wrote {output}", file=sys.stderr)


def _figures(records: Iterator[Record], nlp: Language | None, k: int) -> Iterator[str]:
    numbers = count(1)
    for record in records:
        content, source, line, *_ = record
        given = content if isinstance(content, Sentence) and viewer.has_tree(content) else None
        if nlp:
            doc = nlp(record.for_pipeline(nlp))
            yield from viewer.figures(doc, last_parser(nlp, "view"), given, k, numbers)
        elif given:
            yield viewer.figure(given, [False] * len(given.rows), next(numbers))
        else:
            raise InputError(source, line, "there is no tree to draw. Give --lang or --model.")
