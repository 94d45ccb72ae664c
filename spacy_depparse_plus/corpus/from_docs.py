"""From Docs to CoNLL-U."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, pairwise, repeat, takewhile

from spacy.attrs import IDX, SPACY
from spacy.tokens import Doc, Span

from ..lang.spelling import normalise
from . import conllu
from .conllu import Row, Sentence, set_arc, with_field
from .lost_words import check_words
from .stores import FIELD, KEEP_ARCS, SOURCE, SPANS, WORDS, is_foreign, stored, stored_at
from .words import WordTable, canonical, read_words, ud_feats

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def to_conllu(
    docs: Doc | Span | Iterable[Doc | Span], *, first_id: int = 1, whole_tokens: bool = False
) -> str:
    """The CoNLL-U text of one Doc or span, or of several.

    Sentences from `read_conllu` keep their comments and all that no component has changed.
    The others are numbered from `first_id`, and each Doc opens a paragraph.
    With `whole_tokens`, every token is one word, as in the trees of other parsers.
    """
    ids = count(first_id)
    texts = [docs] if isinstance(docs, Doc | Span) else docs
    return "".join(str(x) for text in texts for x in doc_sentences(text, ids, whole_tokens))


def doc_sentences(
    text: Doc | Span, ids: Iterator[int | str], whole_tokens: bool = False
) -> Iterator[Sentence]:
    """The sentences of a Doc or span. New ones draw their `sent_id` from `ids`."""
    use_stored = not (whole_tokens or is_foreign(WORDS))
    if use_stored:
        check_words(text)
    table = read_words(text, use_stored=use_stored)
    if not table.form:
        return
    array = text.to_array([IDX, SPACY]).take(list(table.token), 0)  # type: ignore[list-item, union-attr]
    offsets, spaces = array.T.tolist()
    sentences = _as_read(text.doc, table, offsets) or _new_sentences(text[:], table, spaces, ids)
    if SPANS not in text.doc.spans or is_foreign(FIELD):
        yield from sentences
        return
    fields = iter(stored_at(text.doc, FIELD, offsets))
    for sentence in sentences:
        rows = [with_field(x, next(fields)) if x[conllu.ID].isdigit() else x for x in sentence.rows]
        yield sentence._replace(rows=rows)


def _as_read(doc: Doc, table: WordTable, offsets: list[int]) -> list[Sentence]:
    """The sentences that the words came from, if they came from CoNLL-U."""
    if stored(doc, SOURCE, offsets[0]) is None or is_foreign(SOURCE):
        return []
    sources = {i: stored(doc, SOURCE, offsets[i]) for i in table.bounds[:-1]}
    bounds = [*(i for i, source in sources.items() if source), len(offsets)]
    sentences = {i: Sentence(sources[i]["comments"], sources[i]["rows"]) for i in bounds[:-1]}
    # They no longer fit a Doc that was retokenized, cut or joined with other text.
    if [len(x.words()) for x in sentences.values()] != [b - a for a, b in pairwise(bounds)]:
        return []
    return [_updated(x, table, i, KEEP_ARCS in sources[i]) for i, x in sentences.items()]


def _new_sentences(
    span: Span, table: WordTable, spaces: list[int], ids: Iterator[int | str]
) -> Iterator[Sentence]:
    doc, tokens = span.doc, [span.start + i for i in table.token]
    before, after = _next_word(doc, tokens[0], -1), _next_word(doc, tokens[-1], 1)
    # What follows each word; nothing, where its token goes on.
    gaps = [
        " " * space + doc[i + 1 : j].text_with_ws if j > i + 1 else " " if space and j > i else ""
        for (i, j), space in zip(pairwise([*tokens, after]), spaces, strict=True)
    ]
    table = _with_joiners(table, gaps)
    if after == len(doc):
        gaps[-1] = gaps[-1] or " "  # a Doc's end separates tokens
    lead = doc[before + 1 : tokens[0]].text_with_ws
    for start, end in pairwise(table.bounds):
        rows, line = _new_rows(table, gaps, start, end)
        is_first = start == 0 and before < 0
        if is_first and lead:
            spaced = f"SpacesBefore={_escaped(lead)}"
            rows[0][-1] = spaced if rows[0][-1] == "_" else f"{rows[0][-1]}|{spaced}"
        opens = is_first or (gaps[start - 1] if start else lead).count("\n") > 1
        yield Sentence(
            ["# newpar"] * opens + [f"# sent_id = {next(ids)}", f"# text = {line}"], rows
        )


def _next_word(doc: Doc, token: int, step: int) -> int:
    """The nearest token on one side that has words, or the place just outside the Doc."""
    token += step
    while 0 <= token < len(doc) and not normalise(doc[token].text):
        token += step
    return token


def _with_joiners(table: WordTable, gaps: list[str]) -> WordTable:
    """Move invisible marks, such as an emoji's joiner, from the `gaps` to the word before them."""
    if "".join(gaps).isascii():
        return table
    forms, surfaces = list(table.form), list(table.surface)
    for word, gap in enumerate(gaps):
        marks = "".join(takewhile(lambda char: unicodedata.category(char) in ("Cf", "Mn"), gap))
        if marks:
            first = next(i for i in range(word, -1, -1) if surfaces[i])
            forms[word] += marks * (first == word)
            surfaces[first] += marks
            gaps[word] = gap[len(marks) :]
    return table._replace(form=forms, surface=surfaces)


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
        new = list(row)
        for column, value in values.items():
            # A Doc can't hold a UPOS outside UD, nor a head without a label.
            if value != "_" or column in (conllu.XPOS, conllu.FEATS):
                new[column] = value
        row[: conllu.HEAD] = new[: conllu.HEAD]
        set_arc(row, new[conllu.HEAD], new[conllu.DEPREL])
    return sentence


@lru_cache(256)
def _misc(gap: str) -> str:
    return "_" if gap == " " else f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No"


def _escaped(gap: str) -> str:
    return "".join(_ESCAPES.get(char) or f"\\u{ord(char):04X}" for char in gap)
