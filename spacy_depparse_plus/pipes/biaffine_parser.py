"""The `biaffine_parser` component."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..architectures.biaffine import InferenceBatch
from ..architectures.context import ContextInput
from ..corpus.annotate import Tokens, WordArrays, write_words
from ..lang.chunks import noun_chunks
from ..lang.splitting import Splitter
from ..nn.parser import ParserNetwork
from ..trees.arrays import Bools
from .base import NetworkPipe
from .inventory import collect_inventory
from .labels import LabelKeys
from .lexicon import Lexicon
from .segmentation import segment
from .targets import training_batch
from .units import find_units


class Parse(NamedTuple):
    tokens: Tokens
    words: WordArrays
    token_starts: Bools


class _Cache:
    """What is derived from one network."""

    def __init__(self, network: ParserNetwork, lang: str) -> None:
        self.network = network
        inventory = network.inventory
        stems = set(inventory.verb_stems)
        splitter = Splitter(
            lang, inventory.contractions, inventory.endings, inventory.hyphens, stems
        )
        self.lexicon = Lexicon(splitter)
        self._keys: LabelKeys | None = None

    def keys(self, vocab: Vocab) -> LabelKeys:
        """A Doc's vocab is not always the component's, as in a sourced component."""
        if self._keys is None or self._keys.vocab is not vocab:
            self._keys = LabelKeys(self.network.inventory, vocab)
        return self._keys

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(None), ()


class BiaffineParser(NetworkPipe):
    """Finds sentences and words, tags them and gives each sentence its best tree."""

    factory = "biaffine_parser"

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "biaffine_parser",
        *,
        overwrite: bool = False,
        tuned: bool = True,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.cfg = {"overwrite": overwrite, "tuned": tuned}
        self._cache: _Cache | None = None
        vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]

    @property
    def labels(self) -> tuple[str, ...]:
        return ("ROOT", *inventory.deprels) if (inventory := self.inventory) else ()

    def _current_cache(self) -> _Cache:
        cache = self._cache
        if cache is None or cache.network is not self.network or cache.lexicon.is_full:
            cache = self._cache = _Cache(self.network, self.vocab.lang)
        return cache

    def predict(self, docs: Iterable[Doc]) -> Parse | None:
        docs = list(docs)
        if not any(map(len, docs)):
            return None
        tokens, tuned = Tokens.of(docs), self.cfg["tuned"]
        with self._lock.held:
            cache = self._current_cache()
            network, lexicon = self.shim.for_inference(tuned=tuned), cache.lexicon
            keys = cache.keys(docs[0].vocab)
            sentences = segment(tokens, find_units(tokens, lexicon), lexicon, network)
            with torch.inference_mode():
                table = lexicon.vectors(network.embedding, self.shim.device)
        batch, context = InferenceBatch(table, sentences.types, sentences.bounds, tuned), None
        if self.model.layers and len(batch.types):
            spellings = [lexicon.spellings[i] for i in batch.types.tolist()]
            context = ContextInput(docs, sentences.token, spellings, batch.bounds, tuned)
        analysis = self.model.predict((batch, context))
        words = WordArrays(sentences.token, analysis.heads, keys.of(analysis), sentences.parts)
        return Parse(tokens, words, sentences.token_starts)

    def set_annotations(self, docs: Iterable[Doc], scores: Parse | None) -> None:
        if scores is not None:
            write_words(*scores, overwrite=self.cfg["overwrite"])
        for doc in docs:
            doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]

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
        validate_examples(examples, "BiaffineParser.update")
        lexicon = self._current_cache().lexicon
        found = training_batch(examples, self.network.inventory, lexicon) if examples else None
        if found is None:
            return losses
        batch, token, spellings = found
        docs = [example.predicted for example in examples]
        context = ContextInput(docs, token, spellings, batch.bounds) if self.model.layers else None
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update((batch, context))
        backprop(1.0)
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        if self._cache:
            self._cache.lexicon.forget_vectors()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Callable[[Language], Iterable[Example]] | None = None,
    ) -> None:
        """Start a new network, unless the examples have no trees.

        corpus: where to find the labels, when `get_examples` gives only a sample, as
            `spacy train` does for a streamed corpus.
        """
        examples = corpus(nlp) if corpus and nlp else get_examples()
        inventory = collect_inventory((example.reference for example in examples), self.vocab.lang)
        if inventory.deprels:
            sample = [example.predicted for example in islice(get_examples(), 10)]
            self.model.initialize(X=sample, Y=inventory)
        self._current_cache()
