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
from ..corpus.stores import KEEP_TOKENS
from ..corpus.text import (
    SURROGATE,
    InputError,
    Paragraph,
    check_decoded,
    printable,
    read_lines,
    read_paragraphs,
)
from ..corpus.to_docs import sentences_to_doc
from ..inputs.batches import MAX_WORDS

# spaCy's own limit guards the memory of its parser. Ours takes about 100 bytes a character.
MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 100
# spaCy's tokenizer takes off one mark at a time, and then reads the whole run again.
MAX_MARKS = 1000
_MARKS = re.compile(rf"(?<![^\w\s])(?:[^\w\s][sS]?|_){{{MAX_MARKS + 1}}}")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_MARKS + 1},}}")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_FIRST_ROW = re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE)


class Format(str, Enum):
    """The formats of input files."""

    text = "text"
    conllu = "conllu"
    jsonl = "jsonl"
    lines = "lines"
    tokens = "tokens"


# These have a sentence on each line.
BY_LINE = Format.lines, Format.tokens
SUFFIXES = {
    ".txt": Format.text,
    **dict.fromkeys([".conllu", ".conllup"], Format.conllu),
    **dict.fromkeys([".jsonl", ".ndjson"], Format.jsonl),
}


class Record(NamedTuple):
    """A paragraph, line, JSON object or CoNLL-U sentence of a file, with its place there.

    `fields` is None unless the record opens a document.
    """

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
    return SUFFIXES.get(Path(file.lower().removesuffix(".gz")).suffix)


def _other_format(file: str, start: str) -> str | None:
    """The advice for a file that was to be read as text, and starts like something else."""
    if _FIRST_ROW.search(start):
        return "this looks like CoNLL-U. Give --input-format conllu or text."
    if _JSON.match(start) or file.lower().removesuffix(".gz").endswith(".json"):
        return (
            "this looks like JSON. Give --input-format jsonl for one object on each line, or text."
        )
    return None


def _excess(text: str) -> str | None:
    """The limit that a text is beyond."""
    if len(text) > MAX_CHARACTERS:
        return f"the text has over {MAX_CHARACTERS} characters"
    if len(text) > MAX_MARKS and any(map(_MARKS.search, _LONG_RUN.findall(text))):
        return f"the text has over {MAX_MARKS} punctuation marks or symbols in a row"
    return None


def _is_too_deep(fields: dict[str, Any]) -> bool:
    level: list[Any] = [fields]
    for _ in range(MAX_DEPTH):
        values = (x.values() if isinstance(x, dict) else x for x in level)
        if not (level := [x for some in values for x in some if isinstance(x, dict | list)]):
            return False
    return True


class Reader(NamedTuple):
    """Reads files as records.

    format: of all files; None goes by their names
    report: takes each record that is bad and left out. A fault in CoNLL-U is raised instead.
    """

    format: Format | None
    encoding: str
    text_field: str
    report: Callable[[InputError], None]

    def takes(self, path: Path) -> bool:
        """Whether a file of this name is input, where it lies in a folder."""
        return not path.name.startswith(".") and bool(self.format or format_of(path.name))

    def records(self, file: str, name: str | None = None) -> Iterator[Record]:
        """The records of one file.

        `name` is the id of a text file's document, for a file in a folder.
        """
        kind, line, is_alone = self.format or format_of(file), 0, name is None
        name = name and printable(name)
        try:
            if kind is Format.conllu:
                yield from self._sentences(file)
                return
            for record in self._objects(file) if kind is Format.jsonl else self._paragraphs(file):
                line = record.line
                if excess := _excess(record.content):  # type: ignore[arg-type]
                    self.report(InputError(file, line, excess))
                elif name and kind is not Format.jsonl:
                    yield record._replace(fields={"id": name})
                    name = None
                else:
                    yield record
        except (EOFError, BadGzipFile, zlib.error, UnicodeError, PermissionError) as error:
            fault = InputError(file, line + 1, f"the file can't be read from about here: {error}")
            if kind is Format.conllu or (is_alone and not line):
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
            if line == 1 and self.format is None and (advice := _other_format(file, text)):
                raise InputError(file, line, advice)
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
        if _is_too_deep(fields):
            raise InputError(file, number, f"it is nested over {MAX_DEPTH} levels deep")
        if "\\ud" in line.lower() and SURROGATE.search(json.dumps(fields, ensure_ascii=False)):
            raise InputError(file, number, "it has half of a surrogate pair, which is no character")
        return Record(fields.pop(self.text_field), file, number, fields)
