"""Base noun phrases on Universal Dependencies trees."""

from collections.abc import Iterator

from spacy.attrs import DEP
from spacy.lang.de import German
from spacy.symbols import ADP, DET, NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from .clauses import is_universal, universal

_BEFORE = frozenset({"det", "amod", "nummod", "compound", "nmod", "clf", "flat"})
_AFTER = frozenset({"flat", "goeswith"})
_NEVER_HEADS = frozenset({"det", "expl", "fixed", "case", "mark"})
_TIGER_CHUNKS = German.Defaults.syntax_iterators["noun_chunks"]


def give_noun_chunks(vocab: Vocab) -> None:
    """Let the vocab's Docs use `noun_chunks`, also those that are copied or loaded into it."""
    vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    # spaCy's German chunker silently finds nothing in a UD tree. It still gets TIGER's trees.
    if vocab.lang == "de":
        German.Defaults.syntax_iterators = {"noun_chunks": noun_chunks}


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """A nominal with its name parts and the unbroken run of modifiers before it."""
    doc = doclike.doc
    if not doc.has_annotation("DEP"):
        raise ValueError("Noun chunks need a tree. Run a parser, such as biaffine_parser, first.")
    strings = doc.vocab.strings
    relations = {strings[key] for key in set(doc.to_array(DEP).tolist()) if key}
    stock = get_lang_class(doc.vocab.lang or "xx").Defaults.syntax_iterators.get("noun_chunks")
    stock = _TIGER_CHUNKS if stock is noun_chunks else stock
    if stock and not is_universal(relations):  # the tree is another parser's
        yield from stock(doclike)
        return
    chunks: list[tuple[int, int, Token]] = []
    for token in doclike:
        taken = chunks[-1][1] if chunks else 0
        # A determiner that determines nothing, as `dies` in `dies gefällt mir`, is a pronoun.
        if token.i < taken or token.pos not in (NOUN, PROPN, PRON, DET):
            continue
        if universal(token.dep_) not in _NEVER_HEADS:
            start = _edge(token, -1, _BEFORE)
            while chunks and (chunks[-1][1] > start or _is_one_name(chunks[-1], start, token)):
                start = min(start, chunks.pop()[0])
            # The preposition of a date may hang on its day.
            while start < token.i and (doc[start].pos == ADP or doc[start].is_space):
                start += 1
            chunks.append((start, _edge(token, 1, _AFTER) + 1, token))
    label = strings.add("NP")
    yield from ((start, end, label) for start, end, _ in chunks)


def _is_one_name(before: tuple[int, int, Token], start: int, token: Token) -> bool:
    """Whether a name goes on from the chunk just before it, as in `Frau Müller`."""
    first, end, other = before
    gap = token.doc[end:start]
    if token.doc[start].pos not in (NOUN, PROPN) or not all(x.is_space for x in gap):
        return False
    if token.pos == other.pos == PROPN and (token.head, token.dep) == (other.head, other.dep):
        return True
    is_close = token.dep_ == "appos" and first <= token.head.i < end
    return is_close or (other.dep_ == "appos" and other.head == token)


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
