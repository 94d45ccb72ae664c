"""The `biaffine_parser` and `stackptr_parser` components."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.symbols import SYM
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..corpus.annotate import LEMMA_KEY, POS_KEY, WordArrays, write_words
from ..corpus.extensions import COMPUTED, register
from ..corpus.kbest import Tree
from ..corpus.stores import FIXED_HEAD, PROBABILITIES, WORDS
from ..corpus.tokens import Tokens
from ..corpus.words import WordTable, read_words
from ..inputs.asides import with_asides, without_asides
from ..inputs.batches import Reference, WordBatch, batch_of, joined_words, read_reference
from ..inputs.fixed import constraints
from ..inputs.lemmas import lemma_keys, tag_zu_infinitives
from ..inputs.targets import gold_annotation, gold_arcs, segmentation_targets
from ..inputs.type_cache import MARK
from ..lang.agreement import agreeing_bundles
from ..lang.chunks import give_noun_chunks, noun_chunks
from ..lang.marks import EMOJI
from ..nn.features import READINGS
from ..nn.graph import Search
from ..nn.network import NetworkInput
from ..nn.parser import KINDS, Analysis, ParserNetwork
from ..trees.arrays import Bools
from .base import NetworkPipe
from .hosts import other_parsers

MAX_K = 1000
_STOCK_CACHE, _TOKENIZER_CACHE = 10_000, 250_000
TEMPERATURES = np.geomspace(0.7, 3, 13).round(2).tolist()


class Parse(NamedTuple):
    """A parser's prediction: the annotated words, and the tokens at which sentences start."""

    tokens: Tokens
    words: WordArrays
    token_starts: Bools


class BiaffineParser(NetworkPipe[ParserNetwork]):
    """Finds sentences and words, tags them and gives each sentence its best tree."""

    factory, bundled_kind, kinds = "biaffine_parser", "biaffine", KINDS
    writes_lemmas = True

    _has_warned = False

    def extensions(self) -> list[str]:
        return [WORDS, FIXED_HEAD, *(PROBABILITIES if self.cfg["confidence"] else ())]

    def join(self, nlp: Language) -> None:
        super().join(nlp)
        register(*PROBABILITIES, *COMPUTED)
        give_noun_chunks(nlp.vocab)
        # By default it keeps the first 10,000 words and no more, too few for any corpus.
        if getattr(nlp.tokenizer, "max_cache_size", None) == _STOCK_CACHE:
            nlp.tokenizer.max_cache_size = _TOKENIZER_CACHE  # type: ignore[union-attr]

    def _check_other_parsers(self) -> None:
        before, after = other_parsers(self.nlp, self)
        if after:
            raise ValueError(
                f"{self.name} stands before {after[0]!r}, which would mix its arcs with ours. "
                "Remove that parser, or call spacy_depparse_plus.replace_parser(nlp)."
            )
        if before and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"Two parsers run: {before[0]!r} decides the sentences, and {self.name} then "
                "replaces its trees. spacy_depparse_plus.replace_parser(nlp) is faster and more "
                "accurate.",
                stacklevel=2,
            )

    def predict(self, docs: Iterable[Doc]) -> Parse | None:
        if (segmented := self.segmented(docs := list(docs))) is None:
            return None
        if docs[0].vocab is self.nlp.vocab:
            self._check_other_parsers()
        tokens, sentences, text = segmented
        search, vocab, inventory = self._search(text), text.docs[0].vocab, self.network.inventory
        found = self._analyse(text, search)
        if vocab.lang == "de" and READINGS in self.network.sizes.features and self.network.tagger:
            self._make_verbs_agree(text, found)
        if mender := self.cache.mender:
            mender.mend(text, found, search)
        keys = self.cache.keys(vocab).of(found)
        if inventory.lemma_endings and self.network.tagger:
            lemmatizer = self.cache.lemmatizer
            keys[:, LEMMA_KEY] = lemma_keys(
                text, found.bundles, inventory, lemmatizer, vocab.strings
            )
            if vocab.lang == "de":
                tag_zu_infinitives(text, keys, vocab.strings)
        keys[text.type_cache.facts[text.types, MARK] == EMOJI, POS_KEY] = SYM
        probabilities = None if found.probabilities is None else found.probabilities[0]
        words = WordArrays(sentences.token, found.heads[0], keys, sentences.parts, probabilities)
        return Parse(tokens, words, sentences.token_starts)

    def _make_verbs_agree(self, text: WordBatch, found: Analysis) -> None:
        inventory, numbers = self.network.inventory, self.cache.bundle_numbers
        bundles = [inventory.bundles[i] for i in found.bundles.tolist()]
        heads, labels = found.heads[0].tolist(), enumerate(found.deprels[0].tolist())
        deprels = ["root" if heads[word] == word else inventory.deprels[i] for word, i in labels]
        for verb, bundle in agreeing_bundles(text.spellings(), bundles, heads, deprels, numbers):
            found.bundles[verb] = numbers[bundle]

    def set_annotations(self, docs: Iterable[Doc], scores: Parse | None) -> None:
        if scores is not None:
            write_words(*scores, overwrite=self.cfg["overwrite"])
        for doc in docs:
            doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]

    def _search(self, text: WordBatch, k: int | None = None) -> Search:
        temperatures = None
        if self.cfg["confidence"]:
            temperatures = self.calibration.get("heads", 1.0), self.calibration.get("labels", 1.0)
        fixed = constraints(text.docs, text.token, text.bounds)
        return Search(k, self.cfg.get("beam", 1), temperatures, fixed)

    def _analyse(self, text: WordBatch, search: Search) -> Analysis:
        return self.infer(text, partial(ParserNetwork.analyse, search=search))

    def lists(self, docs: Sequence[Doc], table: WordTable, k: int) -> Analysis:
        """The `k` best trees over the words of `table`, whose tokens count through `docs`."""
        if not 1 <= k <= MAX_K:
            raise ValueError(f"k must be from 1 to {MAX_K}, not {k}.")
        with self.working():
            with self._lock.held:
                text = batch_of(docs, table, self.cache.type_cache())
            return self._analyse(text, self._search(text, k))

    def kbest(self, sent: Span | Doc, k: int) -> list[Tree]:
        """Up to `k` different trees over the words of one sentence, best first."""
        table = read_words(sent)
        if not table.form:
            return []
        # As a span, so that the time does not grow with its Doc.
        return self._trees([sent], table._replace(bounds=[0, len(table.form)]), k)[0]  # type: ignore[list-item]

    def kbest_of_docs(self, docs: Sequence[Doc], k: int) -> list[list[Tree]]:
        """As `kbest`, for all sentences of parsed Docs that have words."""
        table = joined_words(docs)[0]
        return self._trees(docs, table, k) if table.form else []

    def _trees(self, docs: Sequence[Doc], table: WordTable, k: int) -> list[list[Tree]]:
        read, places = without_asides(docs, table)
        found, bounds = self.lists(docs, read, k), table.bounds
        heads = with_asides(found.heads, places, table)
        is_root = heads == np.arange(bounds[-1])
        heads = np.where(is_root, 0, heads + 1 - np.repeat(bounds[:-1], np.diff(bounds)))
        labels = np.tile(np.array(table.deprel, object), (len(heads), 1))
        labels[:, places] = np.array(self.network.inventory.deprels, object)[found.deprels]
        labels[is_root] = "root"
        return [
            [
                Tree(heads[i, start:end].tolist(), labels[i, start:end].tolist(), min(score, 0.0))
                for i, score in enumerate(scores)
                if score > -np.inf
            ]
            for start, end, scores in zip(bounds, bounds[1:], found.scores.T.tolist(), strict=False)
        ]

    def objective(
        self, reference: Reference
    ) -> Callable[[ParserNetwork, NetworkInput], torch.Tensor]:
        gold = gold_annotation(reference, self.network.inventory)
        return partial(ParserNetwork.loss, gold=gold, segmentation=segmentation_targets(reference))

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Choose the temperatures that give `head_prob` and `dep_prob` the best Brier score."""
        inventory = self.network.inventory
        reference = read_reference(examples, inventory, self.cache.type_cache())
        if reference is None:
            return
        heads, deprels = gold_arcs(reference, inventory, strict=False)

        def losses(temperature: float) -> list[float]:
            search = Search(None, self.cfg.get("beam", 1), (temperature, temperature))
            found = self._analyse(reference.text, search)
            right = np.stack([found.heads[0] == heads, found.deprels[0] == deprels], 1)
            counts = np.stack([heads >= 0, right[:, 0] & (deprels >= 0)], 1)
            return ((found.probabilities[0] - right) ** 2 * counts).sum(0).tolist()  # type: ignore[index]

        best = np.array(list(map(losses, TEMPERATURES))).argmin(0)
        self.calibration.update(heads=TEMPERATURES[best[0]], labels=TEMPERATURES[best[1]])


class StackPointerParser(BiaffineParser):
    """The same component around a network that builds each tree from the top down."""

    factory, bundled_kind, kinds = "stackptr_parser", "stack_pointer", ["stack_pointer"]  # type: ignore[assignment]


def last_parser(nlp: Language, who: str, before: object = None) -> BiaffineParser:
    """The pipeline's last parser, or the last one before a component. `who` needs it."""
    earlier = takewhile(lambda x: x is not before, (component for _, component in nlp.components))
    if not (parsers := [x for x in earlier if isinstance(x, BiaffineParser)]):
        raise ValueError(
            f"{who} needs the k best trees of a parser. Put biaffine_parser or stackptr_parser "
            "before it."
        )
    return parsers[-1]
