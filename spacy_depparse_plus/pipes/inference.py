"""How our components batch Docs and call their networks."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..architectures.context import ContextInput
from ..architectures.model import Job
from ..corpus.extensions import claim
from ..corpus.stores import FIELD, WORDS
from ..corpus.tokens import Tokens
from ..nn.features import FeatureInput
from ..nn.network import Network, Words
from ..nn.threads import working
from .cache import Cache, Lock
from .features import TAGS, given_fields, given_tags
from .fixed import fixed_heads, unbroken
from .hosts import linking_pipeline
from .segmentation import Sentences, segment
from .stored import Calibration, StoredPipe
from .text import Text
from .units import LINE_BREAKS, find_units

T = TypeVar("T")

# Enough to fill the buckets, and little enough that a batch's arrays reuse the last one's memory.
_BATCH_TOKENS = 15_000


class InferencePipe(StoredPipe):
    """`cfg` holds the factory's settings. Every component has `tuned`."""

    scorers: Collection[str]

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
        if model.name not in self.scorers:
            raise ValueError(f"{self.factory} can't use a {model.name} model; see its `model`.")
        if cfg.get("line_breaks", "auto") not in LINE_BREAKS:
            raise ValueError(
                f"line_breaks must be one of {LINE_BREAKS}, not {cfg['line_breaks']!r}."
            )
        self.scorer, self.calibration = scorer, Calibration()
        self._lock = Lock()
        self._cache: Cache | None = None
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
    def labels(self) -> tuple[str, ...]:
        return ("ROOT", *inventory.deprels) if (inventory := self.inventory) else ()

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
        for docs in _batches(stream, batch_size):
            try:
                with self.working():
                    self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                yield from self._one_by_one(docs, error)
            else:
                yield from docs

    def _one_by_one(self, docs: list[Doc], error: Exception) -> Iterator[Doc]:
        """After a batch has failed, so that the error handler gets only the faulty Doc."""
        is_explained = False
        for doc in docs:
            try:
                with self.working():
                    self.set_annotations([doc], self.predict([doc]))
            except Exception as own:
                is_explained = True
                self.get_error_handler()(self.name, self, [doc], own)
            else:
                yield doc
        if not is_explained:
            warnings.warn(
                f"{self.name} failed on a batch with {error!r}, but on none of its Docs alone. It "
                "has taken them one by one, which is much slower.",
                RuntimeWarning,
                stacklevel=2,
            )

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
            lexicon = self.cache.lexicon()
            units = find_units(
                tokens, lexicon, keep_given=keep_given, line_breaks=self.cfg["line_breaks"]
            )
            with self.shim.inferring(tuned=self.cfg["tuned"]) as network:
                found = segment(tokens, units, lexicon, network.segmenter)
        return tokens, found, Text(docs, found.token, found.types, found.bounds, lexicon)

    def infer(self, text: Text, work: Callable[[Any, Words], T]) -> T:
        """Call `work` with the network and its input."""
        tuned = self.cfg["tuned"]

        def run(network: Network, context: torch.Tensor | None) -> T:
            with self._lock.held:
                table = text.lexicon.vectors(network.embedding)
            words = Words(table, text.types, text.bounds, None, self._features(text), context)
            return work(network, words)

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
        docs, token = text.docs, text.token
        if isinstance(span := docs[0], Span):  # a tok2vec reads whole Docs
            docs, token = [span.doc], token + span.start
        return ContextInput(docs, token, text.spellings(), text.bounds, tuned)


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
