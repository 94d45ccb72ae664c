"""What a system made of each gold word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..corpus.conllu import DEPREL, FEATS, FORM, HEAD, LEMMA, UPOS, XPOS, Sentence
from ..lang.clauses import universal
from ..trees.arrays import UNKNOWN, Bools, Ints, offsets, run_of

_RESAMPLES = 2000


class Forest(NamedTuple):
    """The words of a file, end to end.

    places: a word's token's start and end in the text without spaces, and its place in it
    heads: a root has its own index
    labels: without subtypes; `deprels` has them
    """

    sentences: Sequence[Sentence]
    bounds: Ints
    places: list[tuple[int, int, int]]
    heads: Ints
    forms: np.ndarray
    upos: np.ndarray
    xpos: np.ndarray
    lemmas: np.ndarray
    feats: np.ndarray
    deprels: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Forest":
        places, heads, rows, end = [], [], [], 0  # type: ignore[var-annotated]
        for sentence in sentences:
            first = len(rows)
            for token, words in sentence.tokens():
                start, end = end, end + len("".join(token[FORM].split()))
                for nth, word in enumerate(words):
                    places.append((start, end, nth))
                    heads.append(len(rows) if word[HEAD] == "0" else first + int(word[HEAD]) - 1)
                    rows.append(word)
        bounds = offsets(np.array([len(sentence.words()) for sentence in sentences]))
        kept = FORM, UPOS, XPOS, LEMMA, FEATS, DEPREL
        columns = [np.array([row[i] for row in rows], object) for i in kept]
        labels = np.array([universal(deprel) for deprel in columns[-1]], object)
        return cls(sentences, bounds, places, np.array(heads), *columns, labels)  # type: ignore[call-arg, arg-type]

    @property
    def sentence_of(self) -> Ints:
        return run_of(self.bounds)


class Outcome(NamedTuple):
    """One entry per gold word. A word that the system has cut otherwise counts as wrong.

    match: the system's word, or UNKNOWN
    attached, right: whether it has the gold head, and the gold label as well
    """

    gold: Forest
    system: Forest
    match: Ints
    attached: Bools
    right: Bools

    @classmethod
    def of(cls, gold: Forest, system: Forest) -> "Outcome":
        words = {place: i for i, place in enumerate(system.places)}
        match = np.array([words.get(place, UNKNOWN) for place in gold.places])
        attached = (match != UNKNOWN) & (system.heads[match] == match[gold.heads])
        return cls(gold, system, match, attached, attached & (system.labels[match] == gold.labels))

    def scores(self, chosen: Bools | slice = slice(None)) -> tuple[float | None, float | None]:
        """UAS and LAS of some of the words."""
        return percent(self.attached[chosen]), percent(self.right[chosen])


def percent(values: np.ndarray) -> float | None:
    return 100 * float(values.mean()) if len(values) else None


class Difference(NamedTuple):
    """One system's gain over another in points, with its 95% interval and two-sided p value."""

    gain: float
    low: float
    high: float
    p: float

    def __str__(self) -> str:
        return f"{self.gain:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def paired_bootstrap(first: Bools, second: Bools, sentence_of: Ints) -> Difference:
    """How much more often `second` is true than `first`. It resamples whole sentences."""
    sizes = np.bincount(sentence_of)
    gains = 100 * np.bincount(sentence_of, second.astype(int) - first)[sizes > 0]
    sizes, random = sizes[sizes > 0], np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    samples = np.array([gains[drawn].sum() / sizes[drawn].sum() for drawn in draws])
    rarer = min((samples <= 0).sum(), (samples >= 0).sum())
    low, high = np.percentile(samples, [2.5, 97.5]).tolist()
    p = min(2 * (int(rarer) + 1) / (_RESAMPLES + 1), 1.0)
    return Difference(float(gains.sum() / sizes.sum()), low, high, p)
