"""The `topo_field_tagger` component."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc

from ..corpus.fields import reference_fields, write_fields
from ..corpus.stores import FIELD
from ..corpus.tokens import Tokens
from ..inputs.batches import Reference, numbered
from ..inputs.inventory import collect_inventory
from ..inputs.targets import segmentation_targets
from ..lang.fields import FIELDS, OUTSIDE
from ..lang.spelling import normalise
from ..nn.field_tagger import FieldNetwork
from ..nn.network import NetworkInput
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN, Bools, Ints, changes
from .base import NetworkPipe


class Fields(NamedTuple):
    """The field tagger's prediction.

    fields, starts: (tokens,); a token without words has the field UNKNOWN
    """

    tokens: Tokens
    fields: Ints
    starts: Bools


class FieldTagger(NetworkPipe[FieldNetwork]):
    """Finds the words and sentences as a parser would, but writes only fields."""

    factory, bundled_kind, kinds = "topo_field_tagger", "fields", ["fields"]

    def extensions(self) -> list[str]:
        return [FIELD]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(inventory.fields) if (inventory := self.weights.inventory) else ()

    def predict(self, docs: Iterable[Doc]) -> Fields | None:
        if (found := self.segmented(list(docs), keep_given=False)) is None:
            return None
        tokens, sentences, text = found
        fields, first = np.full(len(tokens.orth), UNKNOWN), changes(text.token)
        fields[text.token[first]] = self.infer(text, FieldNetwork.tag)[first]
        # The networks skip emoji and the rest of a cut word, which stay in the field before them.
        for token in ((fields == UNKNOWN) & (tokens.is_space == 0)).nonzero()[0].tolist():
            if normalise(tokens.docs[0].vocab.strings[tokens.orth[token]]):
                word = text.token.searchsorted(token) - 1
                is_first = (
                    word < 0 or sentences.token_starts[text.token[word] + 1 : token + 1].any()
                )
                fields[token] = FIELDS.index(OUTSIDE) if is_first else fields[text.token[word]]
        return Fields(tokens, fields, sentences.token_starts)

    def set_annotations(self, docs: Iterable[Doc], scores: Fields | None) -> None:
        if scores is None:
            for doc in docs:
                write_fields(doc, [], [])
            return
        tokens, fields, starts = scores
        names = np.array([*self.network.inventory.fields, None], object)[fields]
        for doc, (start, end) in zip(tokens.docs, pairwise(tokens.bounds.tolist()), strict=True):
            write_fields(doc, names[start:end].tolist(), starts[start:end].nonzero()[0].tolist())

    def collect_inventory(self, references: Iterable[Doc]) -> Inventory | None:
        teaching = (doc for doc in references if any(reference_fields(doc)))
        if (first := next(teaching, None)) is None:
            return None
        inventory = collect_inventory(chain([first], teaching), self.vocab.lang)
        return replace(inventory, fields=list(FIELDS))

    def objective(
        self, reference: Reference
    ) -> Callable[[FieldNetwork, NetworkInput], torch.Tensor]:
        by_token = [
            x for example in reference.examples for x in reference_fields(example.reference)
        ]
        fields = numbered(by_token, self.network.inventory.fields)[reference.table.token]  # type: ignore[arg-type]
        return partial(
            FieldNetwork.loss, fields=fields, segmentation=segmentation_targets(reference)
        )
