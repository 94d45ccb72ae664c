"""Lines and paragraphs of input files."""

import gzip
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

Source = str | os.PathLike[str]

# A file without blank lines is streamed in parts of this many characters, or up to twice that.
_PART = 100_000
_SENTENCE_END = re.compile(r"""([^\W\d]{4}|\s)[.!?][\s"'“”»«)]*$""")
# Its byte-order mark, or the zero bytes beside its Latin letters, read as UTF-8 or cp1252.
_UTF_16 = re.compile("\udcff\udcfe|\udcfe\udcff|ÿþ|þÿ|.{0,40}?\0.\0.\0")
_NAME_IT = "Save the file as UTF-8, or name its encoding (on the command line, with --encoding)."
SURROGATE = re.compile("[\ud800-\udfff]")


class InputError(ValueError):
    """Input that can't be read, with its file and line. The line 0 stands for all of it."""

    def __init__(self, source: Source, line: int, cause: str) -> None:
        super().__init__(source, line, cause)

    def __str__(self) -> str:
        source, line, cause = self.args
        name = "standard input" if source == "-" else printable(source)
        return f"{name}, line {line}: {cause}" if line else f"{name}: {cause}"


class Paragraph(NamedTuple):
    """Text with the blank lines that follow it, and the number of its first line."""

    text: str
    line: int


def printable(name: Source) -> str:
    """A file's name, with escapes for the bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_lines(source: Source, encoding: str = "utf-8") -> Iterator[str]:
    """Lines of a file, a gzip file or "-". Undecodable bytes stay, for `check_decoded`."""
    opener: Any = gzip.open if str(source).endswith(".gz") else open
    target = os.dup(sys.stdin.fileno()) if source == "-" else source
    with opener(target, "rt", encoding=encoding, errors="surrogateescape") as file:
        # Not only the first line: files that were joined keep each one's byte-order mark.
        for number, line in enumerate(file):
            if number < 2 and _UTF_16.match(line):
                raise InputError(source, 1, f"this looks like UTF-16 or UTF-32. {_NAME_IT}")
            yield line.removeprefix("\ufeff")


def check_decoded(text: str, source: Source, line: int) -> None:
    if found := SURROGATE.search(text):
        raise InputError(
            source,
            line + text.count("\n", 0, found.start()),
            f"byte 0x{ord(found[0]) & 0xFF:02X} is not valid in the file's encoding (UTF-8 unless "
            f"another is given). {_NAME_IT}",
        )


def read_paragraphs(source: Source, encoding: str = "utf-8") -> Iterator[Paragraph]:
    lines: list[str] = []
    first, size, ended = 1, 0, False
    for number, line in enumerate(read_lines(source, encoding), 1):
        if not line.strip():
            ended = size > 0
        else:
            if ended or (
                size > _PART and (size > 2 * _PART or _SENTENCE_END.search(lines[-1][-80:]))
            ):
                yield Paragraph("".join(lines), first)
                lines, first, size, ended = [], number, 0, False
            size += len(line)
        lines.append(line)
    if size:
        yield Paragraph("".join(lines), first)
