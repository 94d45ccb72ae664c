"""The base class of our components, and how they learn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer, set_dropout_rate

from ..architectures.model import Job
from ..corpus.words import read_words
from ..lang.lexicons import possible_bundles
from ..nn.catalog import with_segmenter
from ..nn.features import READINGS, VECTORS
from ..nn.network import Network, Words
from ..nn.spec import EncoderSizes, Inventory
from ..nn.storage import load_network
from .features import check_features, collect_symbols
from .inference import InferencePipe
from .integrity import reading, verify
from .inventory import collect_inventory, extended
from .stored import BASE, TOK2VEC, WEIGHTS, bundled_folder
from .text import Reference, read_reference


class NetworkPipe(InferencePipe):
    writes_lemmas = False

    def objective(self, reference: Reference) -> Callable[[Any, Words], torch.Tensor] | None:
        """What gives the loss, from the network and its input. None if nothing can be learned."""
        raise NotImplementedError

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Choose the numbers in `calibration`, on examples that training has not seen."""

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        lexicon, inventory = self.cache.lexicon(), self.network.inventory
        reference = read_reference(examples, inventory, lexicon) if examples else None
        if reference is None or (objective := self.objective(reference)) is None:
            return losses
        text = reference.text
        used, types = np.unique(text.types, return_inverse=True)

        def run(network: Network, context: torch.Tensor | None) -> torch.Tensor:
            table = network.embedding(lexicon.hashes[used])
            words = Words(table, types, text.bounds, text.treebanks, self._features(text), context)
            return objective(network, words)

        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update(Job(run, self._context(text, False)))
        backprop(1.0)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        if self._cache:
            self._cache.lexicon().forget_vectors()

    def collect_inventory(self, references: Iterable[Doc]) -> Inventory | None:
        """None if the references have nothing to teach."""
        inventory = collect_inventory(references, self.vocab.lang, with_lemmas=self.writes_lemmas)
        return inventory if inventory.deprels else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
        base: str | None = None,
        segmenter: str | None = None,
        frozen: Sequence[str] = (),
    ) -> None:
        """Start a new network, unless the examples have nothing to teach.

        corpus: where to find the labels, when `get_examples` gives only a sample, as
            `spacy train` does for a streamed corpus.
        base: a trained component's folder, or "bundled" for the language's biaffine_parser.
            The network gets its encoder's sizes, its labels, and all weights that fit.
        segmenter: as `base`, the component whose segmenter it takes. That one does not learn.
        frozen: the parts of the network that don't learn, such as "embedding" and "encoder".
        """

        def references() -> Iterator[Doc]:
            return (x.reference for x in (corpus(nlp) if corpus and nlp else get_examples()))

        if inventory := self.collect_inventory(references()):
            sample = [example.predicted for example in islice(get_examples(), 10)]
            if base:
                self._start_from(base, inventory, sample)
            else:
                self._start_anew(references(), inventory, sample)
            if segmenter and hasattr(self.network, "segmenter"):
                self.shim.hold(with_segmenter(self.network, self._donor(segmenter)[1]))
                frozen = [*frozen, "segmenter"]
            self.calibration.clear()
            self.network.freeze(frozen)
        self.cache  # noqa: B018  (raises if there are no weights)

    def _start_anew(
        self, references: Iterable[Doc], inventory: Inventory, sample: list[Doc]
    ) -> None:
        sizes, cutoff = self.model.attrs["sizes"], self.model.attrs["cutoff"]
        check_features(sizes.features, self.vocab)
        lang = self.vocab.lang
        symbols = collect_symbols(map(read_words, references), sizes.features, cutoff, lang)
        if READINGS in sizes.features:
            bundles = sorted({*inventory.bundles, *possible_bundles(lang)})
            inventory = replace(inventory, bundles=bundles)
        width = self.vocab.vectors_length if VECTORS in sizes.features else 0
        spec = replace(sizes, vector_width=width), replace(inventory, symbols=symbols)
        self.model.initialize(X=sample, Y=spec)

    def _donor(self, base: str) -> tuple[Path, Network]:
        folder = bundled_folder(self.vocab.lang, BASE) if base == "bundled" else Path(base)
        if not (folder / WEIGHTS).is_file():
            raise ValueError(f"The base {base!r} has no weights: {folder / WEIGHTS} is missing.")
        with reading(folder / WEIGHTS):
            verify(folder, WEIGHTS)
            return folder, load_network((folder / WEIGHTS).read_bytes())

    def _start_from(self, base: str, inventory: Inventory, sample: list[Doc]) -> None:
        folder, donor = self._donor(base)
        shared = {field.name: getattr(donor.sizes, field.name) for field in fields(EncoderSizes)}
        spec = replace(self.model.attrs["sizes"], **shared), extended(donor.inventory, inventory)
        if (folder / TOK2VEC).is_file() != bool(self.model.layers):
            raise ValueError(f"Either both or neither of {self.name} and its base need a tok2vec.")
        self.model.initialize(X=sample, Y=spec)
        self.network.adopt(donor)
        if not self.writes_lemmas:
            self.network.inventory = replace(spec[1], lemma_words={}, lemma_endings={})
        for tok2vec in self.model.layers:
            settings = dict(tok2vec.attrs)
            tok2vec.from_disk(folder / TOK2VEC).attrs.update(settings)
