"""The tokens of a batch as arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ENT_IOB, IDX, IS_SPACE, LEMMA, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..trees.arrays import Bools, Ints, offsets
from .stores import key

Keys = NDArray[np.uint64]


class Tokens(NamedTuple):
    """The tokens of several Docs, end to end.

    tags: (tokens, 4), the keys of POS, TAG, MORPH and LEMMA
    """

    docs: Sequence[Doc]
    bounds: Ints
    orth: Keys
    tags: Keys
    offset: Ints
    spaced: Ints
    preset_start: Ints
    is_space: Ints
    entity_iob: Ints

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "Tokens":
        attrs = [ORTH, POS, TAG, MORPH, LEMMA, IDX, SPACY, SENT_START, IS_SPACE, ENT_IOB]
        array: Any = np.concatenate([doc.to_array(attrs) for doc in docs])  # type: ignore[arg-type]
        bounds = offsets(np.array([len(doc) for doc in docs]))
        return cls(docs, bounds, array[:, 0], array[:, 1:5], *array.view(np.int64)[:, 5:].T)

    def preset_starts(self) -> Bools:
        """True where a sentence start is set, and where a Doc starts."""
        starts = self.preset_start == 1
        starts[self.bounds[:-1][self.bounds[1:] > self.bounds[:-1]]] = True
        return starts

    def places(self, tokens: Ints) -> list[tuple[Doc, int]]:
        """The Doc and the character offset of each token, by which its stores go."""
        docs = (self.bounds.searchsorted(tokens, "right") - 1).tolist()
        return [
            (self.docs[i].doc, x) for i, x in zip(docs, self.offset[tokens].tolist(), strict=True)
        ]

    def store(self, store: str, values: dict[int, Any]) -> None:
        """Put values into a store. They are given by the index of their token."""
        places = self.places(np.array(list(values))) if values else []
        for (doc, offset), value in zip(places, values.values(), strict=True):
            doc.user_data[key(store, offset)] = value
