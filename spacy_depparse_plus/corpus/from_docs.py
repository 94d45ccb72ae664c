"""From Docs to CoNLL-U."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, pairwise, repeat

from spacy.attrs import IDX, SPACY
from spacy.tokens import Doc

from . import conllu
from .conllu import Row, Sentence, with_field
from .layer import FIELD, KEEP_ARCS, SOURCE, SPANS, has_given_words, stored, stored_at
from .words import WordTable, canonical, read_words, ud_feats

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def to_conllu(docs: Doc | Iterable[Doc], *, first_id: int = 1) -> str:
    """The CoNLL-U text of one Doc or of several.

    Sentences from `read_conllu` keep their comments and all that no component has changed.
    The others are numbered from `first_id`, and each Doc opens a paragraph.
    """
    ids = count(first_id)
    docs = [docs] if isinstance(docs, Doc) else docs
    return "".join(str(sentence) for doc in docs for sentence in doc_sentences(doc, ids))


def doc_sentences(doc: Doc, ids: Iterator[int | str]) -> Iterator[Sentence]:
    """The Doc's sentences. New ones draw their `sent_id` from `ids`."""
    table = read_words(doc)
    sentences = _sentences(doc, table, ids)
    if SPANS not in doc.spans:
        yield from sentences
        return
    fields = iter(stored_at(doc, FIELD, doc.to_array(IDX)[list(table.token)].tolist()))
    for sentence in sentences:
        rows = [with_field(x, next(fields)) if x[conllu.ID].isdigit() else x for x in sentence.rows]
        yield sentence._replace(rows=rows)


def _sentences(doc: Doc, table: WordTable, ids: Iterator[int | str]) -> Iterator[Sentence]:
    array = doc.to_array([IDX, SPACY]).take(list(table.token), 0)  # type: ignore[list-item]
    offsets, spaces = array.T.tolist()
    if has_given_words(doc):
        sources = {i: stored(doc, SOURCE, offsets[i]) for i in table.bounds[:-1]}
        bounds = [*(i for i, source in sources.items() if source), len(offsets)]
        sentences = [Sentence(sources[i]["comments"], sources[i]["rows"]) for i in bounds[:-1]]
        # They no longer fit a Doc that was retokenized, cut or joined with other text.
        if [len(s.words()) for s in sentences] == [b - a for a, b in pairwise(bounds)]:
            yield from (
                _updated(s, table, i, KEEP_ARCS in sources[i])
                for s, i in zip(sentences, bounds, strict=False)
            )
            return
    # What follows each word; nothing, where its token goes on.
    gaps = [
        " " * space + doc[i + 1 : j].text_with_ws if j > i + 1 else " " if space and j > i else ""
        for (i, j), space in zip(pairwise([*table.token, len(doc)]), spaces, strict=True)
    ]
    if gaps:
        gaps[-1] = gaps[-1] or " "  # a Doc's end separates tokens
    for start, end in pairwise(table.bounds):
        rows, line = _new_rows(table, gaps, start, end)
        if start == 0 and offsets[0]:
            before = f"SpacesBefore={_escaped(doc[: table.token[0]].text_with_ws)}"
            rows[0][-1] = before if rows[0][-1] == "_" else f"{rows[0][-1]}|{before}"
        opening = ["# newpar"] if start == 0 or gaps[start - 1].count("\n") > 1 else []
        yield Sentence([*opening, f"# sent_id = {next(ids)}", f"# text = {line}"], rows)


def _annotation(table: WordTable, start: int, end: int) -> list[list[str]]:
    """A sentence's columns from UPOS to DEPREL."""
    heads = ["_" if head is None else str(head) for head in table.head_numbers(start, end)]
    columns = table.upos, table.xpos, table.feats, table.deprel
    *tags, deprels = ([x or "_" for x in column[start:end]] for column in columns)
    return [*tags, heads, deprels]


def _new_rows(table: WordTable, gaps: list[str], start: int, end: int) -> tuple[list[Row], str]:
    """A sentence's rows and its text."""
    surfaces, gaps = table.surface[start:end], gaps[start:end]
    ids, lemmas = map(str, range(1, end - start + 1)), [x or "_" for x in table.lemma[start:end]]
    columns = ids, table.form[start:end], lemmas, *_annotation(table, start, end)
    rows = list(map(list, zip(*columns, repeat("_"), map(_misc, gaps), strict=False)))
    if "" in surfaces:
        words, rows = rows, []
        for first, stop in table.surface_spans(start, end):
            own = words[first - start : stop - start]
            if stop > first + 1:
                span = f"{own[0][conllu.ID]}-{own[-1][conllu.ID]}"
                rows.append([span, table.surface[first], *"_______", own[-1][conllu.MISC]])
                own = [[*row[: conllu.MISC], "_"] for row in own]
            rows += own
    line = [f"{text} " if gap else text for text, gap in zip(surfaces, gaps, strict=True)]
    return rows, "".join(line).rstrip()


def _updated(source: Sentence, table: WordTable, start: int, keep_arcs: bool) -> Sentence:
    """The sentence as it was read, with the values that the Doc now holds."""
    sentence = Sentence(source.comments, [list(row) for row in source.rows])
    rows = sentence.words()
    columns = _annotation(table, start, start + len(rows))
    for word, (row, *found) in enumerate(zip(rows, *columns, strict=True), start):
        values = dict(enumerate(found, conllu.UPOS))
        if table.lemma[word] not in ("", canonical(row[conllu.LEMMA])):
            row[conllu.LEMMA] = table.lemma[word]
        if table.feats[word] == ud_feats(row[conllu.FEATS]):
            del values[conllu.FEATS]
        if keep_arcs and "_" not in row[conllu.HEAD : conllu.DEPS]:
            del values[conllu.DEPREL]
        for column, value in values.items():
            # A Doc can't hold a UPOS outside UD, nor a head without a label.
            if value != "_" or column in (conllu.XPOS, conllu.FEATS):
                row[column] = value
    return sentence


@lru_cache(256)
def _misc(gap: str) -> str:
    return "_" if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"


def _escaped(gap: str) -> str:
    return "".join(_ESCAPES.get(char) or f"\\u{ord(char):04X}" for char in gap)
