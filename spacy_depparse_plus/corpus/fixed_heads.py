"""The values of `token._.fixed_head`, which follow their tokens when those are merged or cut."""

from numbers import Integral
from typing import Any

from spacy.tokens import Doc, Span, Token

from .stores import FIXED_HEAD, is_foreign, key, stored_within, token_at


def is_index(value: Any, doc: Doc) -> bool:
    return isinstance(value, Integral) and type(value) is not bool and 0 <= int(value) < len(doc)


def fixed_arcs(text: Doc | Span | Token) -> dict[int, Any]:
    """The fixed heads by token, both as indices into the Doc. A faulty value comes as it is."""
    doc, arcs = text.doc, {}  # type: ignore[var-annotated]
    for offset, value in stored_within(text, FIXED_HEAD).items():
        if is_foreign(FIXED_HEAD):
            break
        token = token_at(doc, offset)
        if isinstance(value, list | tuple) and len(value) == 1:  # a DocBin makes it a tuple
            head = token_at(doc, offset + value[0])
            if head is not None and (head != token or value[0] == 0):
                arcs.setdefault(token, head)
        else:  # or an index, as Docs stored by 0.3.0 have
            arcs.setdefault(token, value)
    return arcs


def get_fixed_head(token: Token) -> Any:
    return fixed_arcs(token).get(token.i)


def set_fixed_head(token: Token, head: Any) -> None:
    doc = token.doc
    for offset in stored_within(token, FIXED_HEAD):
        del doc.user_data[key(FIXED_HEAD, offset)]
    value = [doc[int(head)].idx - token.idx] if is_index(head, doc) else head
    doc.user_data[key(FIXED_HEAD, token.idx)] = value
