"""`depparse-plus parse`"""

import re
import sys
from collections.abc import Iterator
from enum import Enum
from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..corpus.conllu import read_sentences
from ..corpus.from_docs import doc_sentences
from ..corpus.text import InputError, check_decoded, read_paragraphs
from ..corpus.to_docs import sentences_to_doc
from ..pipes.segmentation import MAX_WORDS
from .options import Encoding, Lang, Model, Pipes, load_pipeline
from .output import open_output

# spaCy's own limit guards the memory of its parser. Ours takes about 100 bytes a character.
MAX_PARAGRAPH = 20_000_000
_FIRST_ROW = re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE)


class Format(str, Enum):
    text = "text"
    conllu = "conllu"


def parse(
    file: Annotated[str, typer.Argument(help='Text or CoNLL-U; "-" is standard input.')],
    lang: Lang = None,
    model: Model = None,
    pipes: Pipes = None,
    input_format: Annotated[
        Format | None, typer.Option(help="By default, CoNLL-U for *.conllu and text otherwise.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write.")] = None,
    n_process: Annotated[int, typer.Option(min=1, help="Processes that parse.")] = 1,
    overwrite_tags: Annotated[
        bool, typer.Option("--overwrite-tags", help="Replace the tags that the input has.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Parse a file and write CoNLL-U. CoNLL-U input keeps its sentences and words."""
    nlp = load_pipeline(lang, model, pipes, **({"overwrite": True} if overwrite_tags else {}))
    nlp.max_length = MAX_PARAGRAPH
    if input_format is None and file.lower().removesuffix(".gz").endswith((".conllu", ".conllup")):
        input_format = Format.conllu
    faults: list[InputError] = []
    inputs: Iterator[str | Doc] = (
        _sentences(file, encoding, nlp)
        if input_format is Format.conllu
        else _paragraphs(file, encoding, faults, is_text=input_format is Format.text)
    )
    failure: list[Exception] = []
    ids = count(1)
    # Between the lines of the result, a bar would only garble them.
    hidden = None if output or not sys.stdout.isatty() else True
    with open_output(output, is_complete=lambda: not faults) as stream:
        with tqdm(unit=" tokens", unit_scale=True, disable=hidden) as progress:
            for doc in nlp.pipe(_until_failure(inputs, failure), n_process=n_process):
                stream.write("".join(map(str, doc_sentences(doc, ids))).encode())
                progress.update(len(doc))
        if failure:
            raise failure[0]
    if faults:
        raise ValueError(f"{len(faults)} paragraph(s) of {file} could not be parsed.")


def _until_failure(inputs: Iterator[str | Doc], failure: list[Exception]) -> Iterator[str | Doc]:
    """Ends the stream in place of raising, so that what was read is parsed and workers exit."""
    try:
        yield from inputs
    except (ValueError, OSError, EOFError) as error:
        failure.append(error)


def _sentences(file: str, encoding: str, nlp: Language) -> Iterator[Doc]:
    for sentence in read_sentences(file, encoding):
        if len(sentence.words()) > MAX_WORDS:
            raise InputError(file, sentence.line, f"the sentence has over {MAX_WORDS} words")
        yield sentences_to_doc([sentence], nlp.vocab)


def _paragraphs(
    file: str, encoding: str, faults: list[InputError], *, is_text: bool
) -> Iterator[str]:
    for text, line in read_paragraphs(file, encoding):
        if line == 1 and not is_text and _FIRST_ROW.search(text):
            raise InputError(
                file, line, "this looks like CoNLL-U. Give --input-format conllu or text."
            )
        try:
            check_decoded(text, file, line)
            if len(text) > MAX_PARAGRAPH:
                raise InputError(file, line, f"the paragraph has over {MAX_PARAGRAPH} characters")
        except InputError as fault:
            faults.append(fault)
            tqdm.write(f"error: {fault}", file=sys.stderr)
        else:
            yield text
