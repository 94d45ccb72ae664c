"""Lines and paragraphs of input files."""

import gzip
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

Source = str | os.PathLike[str]

# A file without blank lines is streamed in parts of about this many characters.
_PART = 100_000
_SENTENCE_END = re.compile(r"[^\W\d]{4}[.!?]\s*$")
SURROGATE = re.compile("[\ud800-\udfff]")


class InputError(ValueError):
    """Input that can't be read, with its file and line."""

    def __init__(self, source: Source, line: int, cause: str) -> None:
        super().__init__(source, line, cause)

    def __str__(self) -> str:
        source, line, cause = self.args
        return f"{'standard input' if source == '-' else source}, line {line}: {cause}"


class Paragraph(NamedTuple):
    """Text with the blank lines that follow it, and the number of its first line."""

    text: str
    line: int


def read_lines(source: Source, encoding: str = "utf-8") -> Iterator[str]:
    """Lines of a file, a gzip file or "-". Undecodable bytes stay, for `check_decoded`."""
    opener: Any = gzip.open if str(source).endswith(".gz") else open
    target = os.dup(sys.stdin.fileno()) if source == "-" else source
    with opener(target, "rt", encoding=encoding, errors="surrogateescape") as file:
        # Not only the first line: files that were joined keep each one's byte-order mark.
        yield from (line.removeprefix("\ufeff") for line in file)


def check_decoded(text: str, source: Source, line: int) -> None:
    if found := SURROGATE.search(text):
        raise InputError(
            source,
            line + text.count("\n", 0, found.start()),
            f"byte 0x{ord(found[0]) & 0xFF:02X} is not valid in the file's encoding (UTF-8 unless "
            "another is given). Save the file as UTF-8, or name its encoding.",
        )


def read_paragraphs(source: Source, encoding: str = "utf-8") -> Iterator[Paragraph]:
    lines: list[str] = []
    first, size, ended = 1, 0, False
    for number, line in enumerate(read_lines(source, encoding), 1):
        if not line.strip():
            ended = size > 0
        else:
            if ended or (size > _PART and _SENTENCE_END.search(lines[-1][-80:])):
                yield Paragraph("".join(lines), first)
                lines, first, size, ended = [], number, 0, False
            size += len(line)
        lines.append(line)
    if size:
        yield Paragraph("".join(lines), first)
