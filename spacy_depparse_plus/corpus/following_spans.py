"""A group of spans that follows its tokens, which spaCy's retokenizer leaves to the group."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import srsly
from spacy.attrs import IDX
from spacy.tokens import Doc, Span, SpanGroup

# How spaCy stores a span: three keys, then its start and end in tokens and in characters.
_SPAN = struct.Struct(">QQQllll")


class FollowingSpans(SpanGroup):
    """A merged token belongs to the spans in which it starts."""

    def __init__(self, doc: Doc, name: str, spans: Iterable[Span]) -> None:
        self._offsets = doc.to_array(IDX)
        super().__init__(doc, name=name, spans=spans)

    def _follow(self) -> None:
        doc = self.doc
        if np.array_equal(offsets := doc.to_array(IDX), self._offsets):
            return
        self._offsets, moved = offsets, []
        stored: Any = srsly.msgpack_loads(super().to_bytes())
        for *keys, _, _, first, last in map(_SPAN.unpack, stored["spans"]):
            start, end = offsets.searchsorted(np.array([first, last], offsets.dtype)).tolist()
            if start < end:
                span = doc[start:end]
                moved.append(_SPAN.pack(*keys, start, end, span.start_char, span.end_char))
        self.from_bytes(srsly.msgpack_dumps(stored | {"spans": moved}))

    def __len__(self) -> int:
        # Only a quick check, because spaCy asks for the length at every index.
        if len(self._offsets) != len(self.doc):
            self._follow()
        return super().__len__()

    def __getitem__(self, i: int) -> Span:
        len(self)
        return super().__getitem__(i)

    def __iter__(self) -> Iterator[Span]:
        self._follow()
        return super().__iter__()

    def to_bytes(self) -> bytes:
        self._follow()
        return super().to_bytes()
