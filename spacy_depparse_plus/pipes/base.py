"""What our components share: batching, the call of the network, and training."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..architectures.context import ContextInput
from ..architectures.model import Job
from ..corpus.annotate import Tokens
from ..corpus.layer import FIELD
from ..corpus.words import read_words
from ..nn.features import VECTORS, FeatureInput
from ..nn.network import Network, Words
from ..nn.spec import EncoderSizes, Inventory
from ..nn.storage import load_network
from .cache import Cache, Lock
from .features import TAGS, check_features, collect_symbols, given_fields, given_tags
from .fixed import fixed_heads, unbroken
from .inventory import collect_inventory, extended
from .segmentation import Sentences, segment
from .stored import BASE, TOK2VEC, WEIGHTS, Calibration, StoredPipe, bundled_folder
from .text import Reference, Text, read_reference
from .units import find_units

T = TypeVar("T")

# Enough to fill the buckets, and little enough to bound the memory.
_BATCH_TOKENS = 30_000


class NetworkPipe(StoredPipe):
    """`cfg` holds the factory's settings. Every component has `tuned`."""

    scorers: Collection[str]

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        scorer: Callable[..., Any] | None,
        **cfg: Any,
    ) -> None:
        super().__init__(vocab, model, name, **cfg)
        if model.name not in self.scorers:
            raise ValueError(f"{self.factory} can't use a {model.name} model; see its `model`.")
        self.scorer, self.calibration = scorer, Calibration()
        self._lock = Lock()
        self._cache: Cache | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return ("ROOT", *inventory.deprels) if (inventory := self.inventory) else ()

    @property
    def cache(self) -> Cache:
        with self._lock.held:
            if self._cache is None or self._cache.network is not self.network:
                self._cache = Cache(self.network, self.vocab.lang)
            return self._cache

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception:
                # One by one, so that the error handler gets the faulty Doc and no other is lost.
                yield from (doc for doc in map(self, docs) if doc is not None)
            else:
                yield from docs

    def segmented(
        self, docs: list[Doc], *, keep_given: bool = True
    ) -> tuple[Tokens, Sentences, Text] | None:
        """For a network with a segmenter. None if the Docs have no tokens."""
        if not any(map(len, docs)):
            return None
        tokens = Tokens.of(docs)
        if (heads := fixed_heads(docs)) is not None:
            tokens = unbroken(tokens, heads)
        with self._lock.held:
            lexicon, network = (
                self.cache.lexicon(),
                self.shim.for_inference(tuned=self.cfg["tuned"]),
            )
            found = segment(
                tokens, find_units(tokens, lexicon, keep_given=keep_given), lexicon, network
            )
        return tokens, found, Text(docs, found.token, found.types, found.bounds, lexicon)

    def infer(self, text: Text, work: Callable[[Any, Words], T]) -> T:
        """Call `work` with the network and its input."""
        with self._lock.held, torch.inference_mode():
            embedding = self.shim.for_inference(tuned=self.cfg["tuned"]).embedding
            table = text.lexicon.vectors(embedding, self.shim.device)
        words = Words(table, text.types, text.bounds, None, self._features(text))

        def run(network: Network, context: torch.Tensor | None) -> T:
            return work(network, words._replace(context=context))

        tuned = self.cfg["tuned"]
        return self.model.predict(Job(run, self._context(text, tuned), tuned))

    def _features(self, text: Text) -> dict[str, FeatureInput]:
        if not (names := self.network.sizes.features):
            return {}
        spellings = text.spellings()
        values = given_tags(text, [name for name in names if name in TAGS], self.name)
        values |= {FIELD: given_fields(text, self.name)} if FIELD in names else {}
        return {x: self.cache.features.of(x, values.get(x, spellings), self.vocab) for x in names}

    def _context(self, text: Text, tuned: bool) -> ContextInput | None:
        if not self.model.layers or not len(text.types):
            return None
        return ContextInput(text.docs, text.token, text.spellings(), text.bounds, tuned)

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
            table = network.embedding(network.tensor(lexicon.hashes[used]))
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
        inventory = collect_inventory(references, self.vocab.lang)
        return inventory if inventory.deprels else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
        base: str | None = None,
        frozen: Sequence[str] = (),
    ) -> None:
        """Start a new network, unless the examples have nothing to teach.

        corpus: where to find the labels, when `get_examples` gives only a sample, as
            `spacy train` does for a streamed corpus.
        base: a trained component's folder, or "bundled" for the language's biaffine_parser.
            The network gets its encoder's sizes, its labels, and all weights that fit.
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
            self.calibration.clear()
            self.network.freeze(frozen)
        self.cache  # noqa: B018  (raises if there are no weights)

    def _start_anew(
        self, references: Iterable[Doc], inventory: Inventory, sample: list[Doc]
    ) -> None:
        sizes, cutoff = self.model.attrs["sizes"], self.model.attrs["cutoff"]
        check_features(sizes.features, self.vocab)
        symbols = collect_symbols(map(read_words, references), sizes.features, cutoff)
        width = self.vocab.vectors_length if VECTORS in sizes.features else 0
        spec = replace(sizes, vector_width=width), replace(inventory, symbols=symbols)
        self.model.initialize(X=sample, Y=spec)

    def _start_from(self, base: str, inventory: Inventory, sample: list[Doc]) -> None:
        folder = bundled_folder(self.vocab.lang, BASE) if base == "bundled" else Path(base)
        if not (folder / WEIGHTS).is_file():
            raise ValueError(f"The base {base!r} has no weights: {folder / WEIGHTS} is missing.")
        donor = load_network((folder / WEIGHTS).read_bytes())
        shared = {field.name: getattr(donor.sizes, field.name) for field in fields(EncoderSizes)}
        spec = replace(self.model.attrs["sizes"], **shared), extended(donor.inventory, inventory)
        if (folder / TOK2VEC).is_file() != bool(self.model.layers):
            raise ValueError(f"Either both or neither of {self.name} and its base need a tok2vec.")
        self.model.initialize(X=sample, Y=spec)
        self.network.adopt(donor)
        for tok2vec in self.model.layers:
            settings = dict(tok2vec.attrs)
            tok2vec.from_disk(folder / TOK2VEC).attrs.update(settings)


def _batches(stream: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    """The Docs of a batch share their vocab."""
    docs: list[Doc] = []
    tokens = 0
    for doc in stream:
        if docs and doc.vocab is not docs[0].vocab:
            yield docs
            docs, tokens = [], 0
        docs.append(doc)
        tokens += len(doc)
        if len(docs) >= size or tokens >= _BATCH_TOKENS:
            yield docs
            docs, tokens = [], 0
    if docs:
        yield docs
