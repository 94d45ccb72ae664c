"""The units of a corpus, from text, CoNLL-U and JSON Lines files and folders of them."""

import json
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from enum import Enum
from gzip import BadGzipFile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.conllu import Sentence, read_sentences
from ..corpus.layer import KEEP_TOKENS
from ..corpus.text import (
    SURROGATE,
    InputError,
    Paragraph,
    check_decoded,
    read_lines,
    read_paragraphs,
)
from ..corpus.to_docs import sentences_to_doc
from ..pipes.text import MAX_WORDS

# spaCy's own limit guards the memory of its parser. Ours takes about 100 bytes a character.
MAX_CHARACTERS = 20_000_000
_FIRST_ROW = re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE)


class Format(str, Enum):
    text = "text"
    conllu = "conllu"
    jsonl = "jsonl"
    lines = "lines"
    tokens = "tokens"


# These have a sentence on each line.
BY_LINE = Format.lines, Format.tokens
_SUFFIXES = {
    ".txt": Format.text,
    **dict.fromkeys([".conllu", ".conllup"], Format.conllu),
    **dict.fromkeys([".jsonl", ".ndjson"], Format.jsonl),
}


class Record(NamedTuple):
    """`fields` is None unless the record opens a document."""

    content: str | Sentence
    source: str
    line: int
    fields: dict[str, Any] | None = None
    format: Format | None = None

    def for_pipeline(
        self, nlp: Language, *, keep_arcs: bool = False, keep_offsets: bool = False
    ) -> str | Doc:
        if not isinstance(self.content, str):
            return sentences_to_doc([self.content], nlp.vocab, keep_arcs=keep_arcs)
        # spaCy's tokenizer cuts some decomposed words into more tokens.
        text = self.content if keep_offsets else unicodedata.normalize("NFC", self.content)
        if self.format not in BY_LINE:
            return text
        if self.format is Format.lines:
            doc = nlp.make_doc(text)
        else:
            words = text.split()
            doc = Doc(nlp.vocab, words, [True] * (len(words) - 1) + [False])
            doc.user_data[KEEP_TOKENS] = True
        starts = np.where(np.arange(len(doc)), -1, 1).view(np.uint64)
        return doc.from_array([SENT_START], starts)  # type: ignore[arg-type]


def format_of(file: str) -> Format | None:
    return _SUFFIXES.get(Path(file.lower().removesuffix(".gz")).suffix)


class Reader(NamedTuple):
    """format: of all files; None goes by their names
    report: takes each record that is bad and left out. A fault in CoNLL-U is raised instead.
    """

    format: Format | None
    encoding: str
    text_field: str
    report: Callable[[InputError], None]

    def files(self, folder: Path, output: Path | None) -> tuple[list[Path], list[Path]]:
        """The files below a folder in the order of their names, and those of no known format."""
        written = [output.resolve(), Path(f"{output.resolve()}.partial")] if output else []
        found = [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file() and path.resolve() not in written
            if not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        known = [path for path in found if self.format or format_of(path.name)]
        if not known:
            raise ValueError(
                f"{folder} holds no {', '.join(_SUFFIXES)} files. Give --input-format."
            )
        return known, sorted(set(found) - set(known))

    def records(self, file: str, name: str | None = None) -> Iterator[Record]:
        """`name` is the id of a text file's document."""
        kind, line = self.format or format_of(file), 0
        try:
            if kind is Format.conllu:
                yield from self._sentences(file)
                return
            for record in self._objects(file) if kind is Format.jsonl else self._paragraphs(file):
                line = record.line
                if len(record.content) > MAX_CHARACTERS:
                    self.report(
                        InputError(file, line, f"the text has over {MAX_CHARACTERS} characters")
                    )
                elif name and kind is not Format.jsonl:
                    yield record._replace(fields={"id": name})
                    name = None
                else:
                    yield record
        except (EOFError, BadGzipFile, zlib.error, UnicodeError) as error:
            fault = InputError(file, line + 1, f"the file can't be read from about here: {error}")
            if kind is Format.conllu or not (name or line):
                raise fault from None
            self.report(fault)

    def _sentences(self, file: str) -> Iterator[Record]:
        for sentence in read_sentences(file, self.encoding):
            if len(sentence.words()) > MAX_WORDS:
                raise InputError(file, sentence.line, f"the sentence has over {MAX_WORDS} words")
            yield Record(sentence, file, sentence.line)

    def _lines(self, file: str) -> Iterator[Paragraph]:
        lines = enumerate(read_lines(file, self.encoding), 1)
        return (Paragraph(text.strip(), number) for number, text in lines if text.strip())

    def _paragraphs(self, file: str) -> Iterator[Record]:
        is_by_line = self.format in BY_LINE
        for text, line in self._lines(file) if is_by_line else read_paragraphs(file, self.encoding):
            if line == 1 and self.format is None and _FIRST_ROW.search(text):
                raise InputError(
                    file, line, "this looks like CoNLL-U. Give --input-format conllu or text."
                )
            try:
                check_decoded(text, file, line)
            except InputError as fault:
                self.report(fault)
            else:
                yield Record(text, file, line, format=self.format)

    def _objects(self, file: str) -> Iterator[Record]:
        for number, line in enumerate(read_lines(file, self.encoding), 1):
            if line.strip():
                try:
                    check_decoded(line, file, number)
                    yield self._object(line, file, number)
                except InputError as fault:
                    self.report(fault)

    def _object(self, line: str, file: str, number: int) -> Record:
        try:
            fields = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(file, number, f"this line is no JSON object ({cause})") from None
        if not isinstance(fields, dict):
            raise InputError(file, number, "this line is no JSON object")
        if not isinstance(fields.get(self.text_field), str):
            cause = f"it has no string {self.text_field!r}. See --text-field; it has "
            cause += str(list(fields)[:20])
            raise InputError(file, number, cause)
        if "\\ud" in line.lower() and SURROGATE.search(json.dumps(fields, ensure_ascii=False)):
            raise InputError(file, number, "it has half of a surrogate pair, which is no character")
        return Record(fields.pop(self.text_field), file, number, fields)
