"""The base class of our components."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..architectures.context import ContextInput
from ..architectures.model import Job
from ..corpus.extensions import claim
from ..corpus.stores import FIELD, WORDS
from ..corpus.tokens import Tokens
from ..inputs.batches import Reference, WordBatch, read_reference
from ..inputs.cache import Cache, Lock
from ..inputs.features import TAGS, given_fields, given_tags
from ..inputs.fixed import fixed_heads, unbroken
from ..inputs.inventory import collect_inventory
from ..inputs.segmentation import Sentences, segment
from ..inputs.units import LINE_BREAKS, find_units
from ..nn.catalog import with_segmenter
from ..nn.features import FeatureInput
from ..nn.network import Network, NetworkInput
from ..nn.spec import Inventory
from ..nn.threads import working
from .hosts import linking_pipeline
from .starting import load_base, start_anew, start_from
from .streams import annotated
from .weights import Calibration, Weights

N = TypeVar("N", bound=Network)
T = TypeVar("T")
Self = TypeVar("Self", bound="NetworkPipe")


# Generic comes first, because the Pipe of spaCy 3.8.3 keeps subclasses from the bases after it.
class NetworkPipe(Generic[N], TrainablePipe):
    """A spaCy component around a network of the class N.

    A subclass gives `predict`, `set_annotations` and `objective`, and these attributes:

    factory: the name of its factory
    kinds: the kinds of network that it can use
    bundled_kind: the one among them whose weights are bundled

    `cfg` holds the factory's settings. Every component has `tuned`.
    """

    factory: str
    kinds: Collection[str]
    bundled_kind: str
    writes_lemmas = False

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        scorer: Callable[..., Any] | None,
        **cfg: Any,
    ) -> None:
        super().__init__(nlp.vocab, model, name, **cfg)
        if model.name not in self.kinds:
            raise ValueError(f"{self.factory} can't use a {model.name} model; see its `model`.")
        if cfg.get("line_breaks", "auto") not in LINE_BREAKS:
            raise ValueError(
                f"line_breaks must be one of {LINE_BREAKS}, not {cfg['line_breaks']!r}."
            )
        self.scorer, is_large = scorer, cfg.get("size") == "large"
        self.weights = Weights(model, nlp.vocab.lang, self.factory, self.bundled_kind, is_large)
        self._lock = Lock()
        self._cache: Cache | None = None
        model.attrs["predict_docs"] = self.predict
        self.join(nlp)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "name" and (nlp := linking_pipeline()) and nlp is not self.nlp:
            self.join(nlp)

    def extensions(self) -> list[str]:
        """The token extensions whose values it reads or writes."""
        return [WORDS]

    def join(self, nlp: Language) -> None:
        """Become part of a pipeline: the one that made the component, or one that sources it."""
        self.nlp = nlp
        claim(self.name, *self.extensions())

    def working(self) -> AbstractContextManager[None]:
        """The block for all inference.

        On the int8 path, torch is left only small steps. For them its threads gain nothing, and
        on a busy machine waiting for them makes a call several times as slow.
        """
        # Again, because the program may have changed them, or have unpickled the pipeline.
        claim(self.name, *self.extensions())
        return working(on_one_thread=self.cfg["tuned"])

    @property
    def network(self) -> N:
        if not self.weights.load_bundled():
            raise self.weights.missing()
        return self.weights.shim.module

    @property
    def calibration(self) -> Calibration:
        return self.weights.calibration

    @property
    def labels(self) -> tuple[str, ...]:
        return ("ROOT", *inventory.deprels) if (inventory := self.weights.inventory) else ()

    @property
    def cache(self) -> Cache:
        with self._lock.held:
            if self._cache is None or self._cache.network is not self.network:
                self._cache = Cache(self.network, self.vocab.lang)
            return self._cache

    def __call__(self, doc: Doc) -> Doc:
        with self.working():
            return super().__call__(doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        def annotate(docs: list[Doc]) -> None:
            with self.working():
                self.set_annotations(docs, self.predict(docs))

        return annotated(stream, batch_size, annotate, self)

    def segmented(
        self, docs: list[Doc], *, keep_given: bool = True
    ) -> tuple[Tokens, Sentences, WordBatch] | None:
        """The sentences and words that the segmenter finds. None if the Docs have no tokens."""
        if not any(map(len, docs)):
            return None
        tokens = Tokens.of(docs)
        if (heads := fixed_heads(docs)) is not None:
            tokens = unbroken(tokens, heads)
        with self._lock.held:
            type_cache = self.cache.type_cache()
            units = find_units(
                tokens, type_cache, keep_given=keep_given, line_breaks=self.cfg["line_breaks"]
            )
            with self.weights.shim.inferring(tuned=self.cfg["tuned"]) as network:
                found = segment(tokens, units, type_cache, network.segmenter)
        return tokens, found, WordBatch(docs, found.token, found.types, found.bounds, type_cache)

    def infer(self, text: WordBatch, work: Callable[[N, NetworkInput], T]) -> T:
        """Call `work` with the network and its input."""
        tuned = self.cfg["tuned"]

        def run(network: N, context: torch.Tensor | None) -> T:
            with self._lock.held:
                table = text.type_cache.vectors(network.embedding)
            words = NetworkInput(
                table, text.types, text.bounds, None, self._features(text), context
            )
            return work(network, words)

        return self.model.predict(Job(run, self._context(text, tuned), tuned))

    def _features(self, text: WordBatch) -> dict[str, FeatureInput]:
        if not (names := self.network.sizes.features):
            return {}
        spellings = text.spellings()
        values = given_tags(text, [name for name in names if name in TAGS], self.name)
        values |= {FIELD: given_fields(text, self.name)} if FIELD in names else {}
        return {x: self.cache.features.of(x, values.get(x, spellings), self.vocab) for x in names}

    def _context(self, text: WordBatch, tuned: bool) -> ContextInput | None:
        if not self.model.layers or not len(text.types):
            return None
        docs, token = text.docs, text.token
        if isinstance(span := docs[0], Span):  # a tok2vec reads whole Docs
            docs, token = [span.doc], token + span.start
        return ContextInput(docs, token, text.spellings(), text.bounds, tuned)

    def objective(self, reference: Reference) -> Callable[[N, NetworkInput], torch.Tensor] | None:
        """The loss as a function of the network and its input. None if there is no lesson."""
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
        type_cache, inventory = self.cache.type_cache(), self.network.inventory
        reference = read_reference(examples, inventory, type_cache) if examples else None
        if reference is None or (objective := self.objective(reference)) is None:
            return losses
        text = reference.text
        used, types = np.unique(text.types, return_inverse=True)

        def run(network: N, context: torch.Tensor | None) -> torch.Tensor:
            table = network.embedding(type_cache.hashes[used])
            words = NetworkInput(
                table, types, text.bounds, text.treebanks, self._features(text), context
            )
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
            self._cache.type_cache().forget_vectors()

    def collect_inventory(self, references: Iterable[Doc]) -> Inventory | None:
        """The labels in the references, or None if they have nothing to teach."""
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
        base: a trained component's folder, or "bundled" for the language's biaffine_parser
            in this component's size. The network gets its encoder's sizes, its labels,
            and all weights that fit.
        segmenter: as `base`, the component whose segmenter it takes. That one does not learn.
        frozen: the parts of the network that don't learn, such as "embedding" and "encoder".
        """

        def references() -> Iterator[Doc]:
            return (x.reference for x in (corpus(nlp) if corpus and nlp else get_examples()))

        if inventory := self.collect_inventory(references()):
            sample = [example.predicted for example in islice(get_examples(), 10)]
            if base:
                start_from(base, self.weights, inventory, sample, with_lemmas=self.writes_lemmas)
            else:
                start_anew(self.model, self.vocab, references(), inventory, sample)
            if segmenter and hasattr(self.network, "segmenter"):
                donor = load_base(segmenter, self.weights)[1]
                self.weights.shim.hold(with_segmenter(self.network, donor))
                frozen = [*frozen, "segmenter"]
            self.calibration.clear()
            self.network.freeze(frozen)
        self.cache  # noqa: B018  (raises if there are no weights)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.weights.to_bytes(exclude)

    def from_bytes(self: Self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.weights.from_bytes(bytes_data, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.weights.to_disk(Path(path), exclude)

    def from_disk(self: Self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.weights.from_disk(Path(path), exclude)
        return self
