"""Base noun phrases on Universal Dependencies trees."""

from collections.abc import Iterator

from spacy.attrs import DEP
from spacy.symbols import NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token
from spacy.util import get_lang_class

from .clauses import is_universal, universal

_BEFORE = frozenset({"det", "amod", "nummod", "compound", "nmod", "clf", "flat"})
_AFTER = frozenset({"flat", "goeswith"})
_NEVER_HEADS = frozenset({"det", "expl", "fixed", "case", "mark"})


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """A nominal with its name parts and the unbroken run of modifiers before it."""
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError("Noun chunks need a tree. Run a parser, such as biaffine_parser, first.")
    strings = doc.vocab.strings
    relations = {strings[key] for key in set(doc.to_array(DEP).tolist()) if key}
    stock = get_lang_class(doc.vocab.lang or "xx").Defaults.syntax_iterators.get("noun_chunks")
    if stock and not is_universal(relations):  # the tree is another parser's
        yield from stock(doclike)
        return
    chunks: list[tuple[int, int]] = []
    for token in doclike:
        taken = chunks[-1][1] if chunks else 0
        if token.i < taken or token.pos not in (NOUN, PROPN, PRON):
            continue
        if universal(token.dep_) not in _NEVER_HEADS:
            start = _edge(token, -1, _BEFORE)
            while chunks and chunks[-1][1] > start:
                start = min(start, chunks.pop()[0])
            chunks.append((start, _edge(token, 1, _AFTER) + 1))
    label = strings.add("NP")
    yield from ((start, end, label) for start, end in chunks)


def _edge(head: Token, step: int, relations: frozenset[str]) -> int:
    """The farthest token such that all words up to it hang below `head` by those relations."""
    edge = head.i
    for i in range(head.i + step, -1 if step < 0 else len(head.doc), step):
        token = child = head.doc[i]
        while child.head != head and child.head != child:
            child = child.head
        if child.head != head:
            break
        if not token.is_space and token.dep_ != "punct":
            if universal(child.dep_) not in relations:
                break
            edge = i
    return edge
