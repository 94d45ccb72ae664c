"""CoNLL-U files as rows of strings.

The `conllu` package would neither name the line of a fault nor keep a file unchanged.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .text import InputError, Source, check_decoded, read_lines

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(COLUMNS))

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_PLUS_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")

FIELD_KEY = "TopoField="

Row = list[str]


def with_field(row: Row, field: str | None) -> Row:
    """The row with this topological field in its MISC, or with none."""
    if field is None and FIELD_KEY not in row[MISC]:
        return row
    kept = [x for x in row[MISC].split("|") if x != "_" and not x.startswith(FIELD_KEY)]
    return [*row[:MISC], "|".join(kept + [f"{FIELD_KEY}{field}"] * bool(field)) or "_"]


def has_space_after(row: Row) -> bool:
    return row[MISC] == "_" or "SpaceAfter=No" not in row[MISC].split("|")


def set_arc(row: Row, head: str, deprel: str) -> None:
    """Give a word an arc. A new one also replaces the enhanced arcs that went with the old one."""
    if row[DEPS] != "_" and row[HEAD:DEPS] != [head, deprel] and "_" not in (head, deprel):
        row[DEPS] = f"{head}:{deprel}"
    row[HEAD:DEPS] = head, deprel


class Sentence(NamedTuple):
    """Comment lines, and the rows of words, ranges and empty nodes, with their first line.

    fields: for each row, the TOPF column of CoNLL-U Plus, if the file has one
    """

    comments: list[str]
    rows: list[Row]
    line: int = 0
    fields: tuple[str, ...] = ()

    def with_fields_in_misc(self) -> "Sentence":
        """TOPF's `I-NF|B-MF` becomes `TopoField=NF-MF`, which stays with its row."""
        if not self.fields:
            return self
        paths = ("-".join(x.split("-")[-1] for x in field.split("|")) for field in self.fields)
        rows = [
            with_field(row, None if x == "_" else x)
            for row, x in zip(self.rows, paths, strict=True)
        ]
        return self._replace(rows=rows, fields=())

    def words(self) -> list[Row]:
        return [row for row in self.rows if row[ID].isdigit()]

    def tokens(self) -> list[tuple[Row, list[Row]]]:
        """Each surface token's row, with the rows of its words."""
        tokens: list[tuple[Row, list[Row]]] = []
        owed = 0
        for row in self.rows:
            if not row[ID].isdigit():
                if "-" in row[ID]:
                    first, last = row[ID].split("-")
                    owed = int(last) - int(first) + 1
                    tokens.append((row, []))
            elif owed:
                tokens[-1][1].append(row)
                owed -= 1
            else:
                tokens.append((row, [row]))
        return tokens

    def text(self) -> str:
        for comment in self.comments:
            if comment.startswith("# text = "):
                return comment.removeprefix("# text = ")
        tokens = [token for token, _ in self.tokens()]
        return "".join(t[FORM] + " " * has_space_after(t) for t in tokens).rstrip()

    def bare(self, *, tags: bool = False) -> "Sentence":
        """The same tokens and words with no annotation, or with only their `tags`."""
        rows = [
            [*row[:LEMMA], "_", *(row[UPOS:HEAD] if tags else "___"), *"___", row[MISC]]
            for row in self.rows
        ]
        return self._replace(rows=[with_field(row, None) for row in rows], fields=())

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "\n"])


def read_sentences(source: Source, encoding: str = "utf-8") -> Iterator[Sentence]:
    """Read CoNLL-U, or the standard columns of CoNLL-U Plus. Raises InputError."""
    columns = COLUMNS
    comments: list[str] = []
    rows: list[Row] = []
    numbers: list[int] = []
    fields: list[str] = []
    for number, line in enumerate(read_lines(source, encoding), 1):
        line = line.rstrip("\n")
        check_decoded(line, source, number)
        if not line.strip():
            if rows:
                yield _checked(comments, rows, numbers, source)._replace(fields=tuple(fields))
                comments, rows, numbers, fields = [], [], [], []
        elif line[0] != "#":
            rows.append(_row(line, columns, source, number))
            numbers.append(number)
            if "TOPF" in columns:
                fields.append(line.strip().split("\t")[columns.index("TOPF")])
        elif header := _PLUS_HEADER.match(line):
            columns = tuple(header[1].split())  # type: ignore[assignment]
            if not {"ID", "FORM"} <= set(columns):
                raise InputError(source, number, "global.columns must name ID and FORM")
            if columns == COLUMNS:  # any other would be untrue of what we write
                comments.append(line)
        else:
            comments.append(line)
    if rows:
        yield _checked(comments, rows, numbers, source)._replace(fields=tuple(fields))
    elif comments and not _PLUS_HEADER.match(comments[-1]):
        raise InputError(source, number, "the file ends after comments, with no words")


def has_other_columns(source: Source, encoding: str) -> bool:
    """Whether a file has columns of CoNLL-U Plus that `read_sentences` drops."""
    headers = filter(None, map(_PLUS_HEADER.match, read_lines(source, encoding)))
    return any(set(header[1].split()) - set(COLUMNS) for header in headers)


def _row(line: str, columns: tuple[str, ...], source: Source, number: int) -> Row:
    row = line.lstrip(" ").rstrip(" \t").split("\t")
    if len(row) != len(columns):
        spaces = len(row) < len(columns) <= len(line.split())
        hint = ": columns are separated by tabs, not spaces" if spaces else ""
        raise InputError(source, number, f"expected {len(columns)} columns, found {len(row)}{hint}")
    if columns is not COLUMNS:
        named = dict(zip(columns, row, strict=True))
        row = [named.get(name, "_") for name in COLUMNS]
    if "" in row:
        raise InputError(source, number, f"{COLUMNS[row.index('')]} is empty; write _ for no value")
    return row


def _checked(comments: list[str], rows: list[Row], numbers: list[int], source: Source) -> Sentence:
    count = sum(row[ID].isdigit() for row in rows)
    heads, lines = [0], [0]
    covered = 0
    for row, number in zip(rows, numbers, strict=True):
        expected = len(heads)
        if row[ID] == str(expected):
            head = "0" if row[HEAD] == "_" else row[HEAD]
            if not (head.isdecimal() and len(head) < 10 and int(head) <= count):
                cause = f"head {head!r} is out of range: it must be _ or a number from 0 to {count}"
                raise InputError(source, number, cause)
            if row[FEATS] != "_" and row[FEATS].count("=") != row[FEATS].count("|") + 1:
                raise InputError(source, number, f"FEATS {row[FEATS]!r} is not Name=Value|...")
            heads.append(int(head))
            lines.append(number)
        elif span := _RANGE.fullmatch(row[ID]):
            if not covered < expected == int(span[1]) < int(span[2]) <= count:
                raise InputError(source, number, f"range {row[ID]} does not fit the words after it")
            covered = int(span[2])
        elif not _EMPTY_NODE.fullmatch(row[ID]):
            hint = ". Is a blank line missing before it?" if row[ID] in ("1", "1-2") else ""
            raise InputError(source, number, f"expected ID {expected}, found {row[ID]!r}{hint}")
    if not count:
        raise InputError(source, numbers[0], "the sentence has no words")
    if word := _word_in_cycle(heads):
        raise InputError(source, lines[word], f"the heads form a cycle through word {word}")
    return Sentence(comments, rows, numbers[0])


def _word_in_cycle(heads: list[int]) -> int:
    reached_from = [0] * len(heads)
    for start in range(1, len(heads)):
        word = start
        while word and not reached_from[word]:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start:
            return word
    return 0
