"""`depparse-plus parse`"""

import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import chain, count
from pathlib import Path
from typing import Annotated, BinaryIO

import typer
from spacy.tokens import DocBin
from tqdm import tqdm

from ..corpus.conllu import has_other_columns
from ..corpus.text import InputError, printable
from ..jobs.folders import list_folder
from ..jobs.records import SUFFIXES, Format, Reader, Record, format_of
from ..jobs.running import results, workers
from ..jobs.worker import Result, Settings, forget_pipeline, pipeline
from ..pipes.parser import MAX_K
from .clashes import check_output
from .options import Encoder, Encoding, InputFormat, Lang, LineBreaks, Model, Pipes, Size, TextField
from .output import open_output


class OutputFormat(str, Enum):
    """The values of --output-format."""

    conllu = "conllu"
    docbin = "docbin"


def parse(
    file: Annotated[str, typer.Argument(help='A file or a folder; "-" is standard input.')],
    lang: Lang = None,
    model: Model = None,
    pipes: Pipes = None,
    size: Size = None,
    encoder: Encoder = None,
    line_breaks: LineBreaks = None,
    input_format: InputFormat = None,
    text_field: TextField = "text",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file to write.")] = None,
    output_format: Annotated[
        OutputFormat | None, typer.Option(help="By default, a DocBin for *.spacy and else CoNLL-U.")
    ] = None,
    n_process: Annotated[int, typer.Option(min=1, help="Processes that parse.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(help='The address of a Dask scheduler, or "local".')
    ] = None,
    overwrite_tags: Annotated[
        bool, typer.Option("--overwrite-tags", help="Replace the tags that the input has.")
    ] = False,
    keep_arcs: Annotated[
        bool, typer.Option("--keep-arcs", help="Keep the arcs of CoNLL-U input, and add the rest.")
    ] = False,
    kbest: Annotated[
        int | None, typer.Option(min=1, max=MAX_K, help="Write the parser's K best trees.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Parse text, JSON Lines or CoNLL-U, whose sentences and words stay. A killed run resumes."""
    docbin = _writes_docbin(output, output_format)
    if docbin and (kbest or keep_arcs):
        raise ValueError("--kbest and --keep-arcs write CoNLL-U, not a DocBin.")
    if (
        keep_arcs
        and (input_format or format_of(file)) is not Format.conllu
        and not Path(file).is_dir()
    ):
        raise ValueError("--keep-arcs needs CoNLL-U. Give --input-format conllu.")
    if model and Path(model).exists():  # a worker may stand in another folder
        model = str(Path(model).resolve())
    choice = lang, model, pipes, size and size.value, encoder and str(Path(encoder).resolve())
    breaks = line_breaks and line_breaks.value
    settings = Settings(*choice, breaks, overwrite_tags, keep_arcs, kbest, docbin)
    forget_pipeline()
    if scheduler in (None, "local"):
        pipeline(settings)  # to fail early, and for forked workers to inherit
    reported = 0

    def report(fault: InputError) -> None:
        nonlocal reported
        reported += 1
        tqdm.write(f"error: {fault}", file=sys.stderr)

    def counted(found: Iterable[Result]) -> Iterator[Result]:
        # Between the lines of the result, a bar would only garble them.
        hidden = None if output or not sys.stdout.isatty() else True
        with tqdm(unit=" tokens", unit_scale=True, disable=hidden) as progress:
            for result in found:
                for fault in result.faults:
                    report(InputError(*fault))
                progress.update(result.tokens)
                yield result

    reader = Reader(input_format, encoding, text_field, report)
    if file != "-" and Path(file).is_dir():
        records = _folder_records(Path(file), reader, output)
    else:
        records = _file_records(file, reader, output, docbin)
    with open_output(output, is_complete=lambda: not reported) as (stream, saved):
        with workers(n_process, scheduler) as (executor, ahead):
            found = counted(results(settings, records, executor, ahead, saved))
            (_write_docbin if docbin else _write_conllu)(found, stream)
    if reported:
        raise ValueError(f"{reported} record(s) of {file} could not be parsed.")


def _writes_docbin(output: Path | None, output_format: OutputFormat | None) -> bool:
    if output_format:
        return output_format is OutputFormat.docbin
    if str(output).lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson")):
        raise ValueError(
            f"parse writes CoNLL-U or a DocBin, not JSON. Give {output} another name, or give "
            "--output-format."
        )
    return str(output).endswith(".spacy")


def _file_records(file: str, reader: Reader, output: Path | None, docbin: bool) -> Iterator[Record]:
    def loses_nothing() -> bool:
        is_conllu = (reader.format or format_of(file)) is Format.conllu
        return (
            is_conllu and file != "-" and not (docbin or has_other_columns(file, reader.encoding))
        )

    check_output(output, [file], may_replace=loses_nothing)
    return reader.records(file)


def _folder_records(folder: Path, reader: Reader, output: Path | None) -> Iterator[Record]:
    listing = list_folder(folder, reader.report)
    paths = list(filter(reader.takes, listing.files))
    if not paths:
        raise ValueError(f"{folder} holds no {', '.join(SUFFIXES)} files. Give --input-format.")
    check_output(output, paths)
    if output and str(output) != "-" and output.resolve().parent in listing.folders:
        if reader.takes(output.resolve()):
            raise ValueError(f"{output} would be among the input files. Write it outside {folder}.")
    if others := [path for path in listing.files if not reader.takes(path)]:
        notice = (
            f"Left out {len(others)} file(s) of no known format, such as {printable(others[0])}."
        )
        print(notice, file=sys.stderr)
    return chain.from_iterable(
        reader.records(str(x), x.relative_to(folder).as_posix()) for x in paths
    )


def _write_conllu(found: Iterable[Result], stream: BinaryIO) -> None:
    """The comment of a record without words goes to the next sentence, or else to the last."""
    numbers, comments, last = count(1), "", ""
    for result in found:
        texts = []
        for pieces in result.sentences:
            text = str(next(numbers)).join(pieces) if pieces[1:] else pieces[0]
            if text.endswith("\n\n"):
                texts.append(last)
                comments, last = "", comments + text
            else:
                comments += text
        stream.write("".join(texts).encode())
    if comments and not last:
        raise ValueError("No record has any words, and CoNLL-U can't hold only their fields.")
    stream.write((comments + last).encode())


def _write_docbin(found: Iterable[Result], stream: BinaryIO) -> None:
    docbin = DocBin(store_user_data=True)
    for result in found:
        docbin.merge(DocBin(store_user_data=True).from_bytes(result.docbin))
    stream.write(docbin.to_bytes())
