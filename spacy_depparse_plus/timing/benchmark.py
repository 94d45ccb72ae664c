"""Tokens per CPU second on one thread, as a ratio to a peer in the same run."""

import gc
import re
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.resources import files
from itertools import accumulate, cycle, islice
from random import Random
from statistics import median
from typing import Any, NamedTuple

import torch
from spacy.language import Language
from spacy.util import minibatch

ROUNDS = 3
_SINGLE_CALLS = 300
_WARM_UP = 20
_BATCH_SIZES = 16, 64, 256
# The share of long words that made-up text changes, to bring new types as real text does.
_NEW_WORDS = 0.6

Run = Callable[[Sequence[str]], Any]


class Speed(NamedTuple):
    """Medians over the rounds. Both speeds count the tokens that our tokenizer finds."""

    ours: float
    peer: float
    ratio: float


class Workload(NamedTuple):
    """Texts that share no line, so that each round is new to the process."""

    warm_up: list[str]
    paragraphs: list[list[str]]
    sentences: list[list[str]]

    @classmethod
    def of(cls, lines: list[str], *, words: int) -> "Workload":
        """Share lines out among the rounds.

        `lines` are sentences; a round's paragraphs have up to `words` words.
        """
        singles = min(_SINGLE_CALLS, len(lines) // (10 * ROUNDS))
        if not singles:
            raise ValueError(f"The benchmark needs {10 * ROUNDS} lines or more, each a sentence.")
        rest = lines[min(_WARM_UP, singles) :]
        rounds = [rest[i::ROUNDS] for i in range(ROUNDS)]
        return cls(
            lines[: len(lines) - len(rest)],
            [paragraphs(part[singles:], words) for part in rounds],
            [part[:singles] for part in rounds],
        )


def paragraphs(lines: list[str], words: int) -> list[str]:
    before = accumulate((len(line.split()) for line in lines), initial=0)
    kept = [line for line, done in zip(lines, before, strict=False) if done < words]
    return [" ".join(group) for group in minibatch(kept, 5)]


def made_up_lines(lang: str, count: int) -> list[str]:
    """The package's sample sentences, with stems and endings of long words recombined."""
    sample = files("spacy_depparse_plus") / "timing" / "samples" / f"{lang}.txt"
    if not sample.is_file():
        raise ValueError(f"There is no sample text for {lang!r}. Give --text FILE.")
    lines, random = sample.read_text(encoding="utf-8").splitlines(), Random(0)
    long_word = re.compile(r"[^\W\d]{7,}")
    stock = long_word.findall(" ".join(lines))

    def varied(match: re.Match[str]) -> str:
        if random.random() > _NEW_WORDS:
            return match[0]
        return match[0][0] + random.choice(stock)[1:4].lower() + match[0][4:]

    return [long_word.sub(varied, random.choice(lines)) for _ in range(count)]


def through_pipe(nlp: Language, batch_size: int | None = None) -> Run:
    return lambda texts: sum(map(len, nlp.pipe(texts, batch_size=batch_size)))


def at_its_best(peer: Language, seen: Sequence[str], like: Sequence[str]) -> Run:
    """`peer.pipe`, with the batch size at which it is fastest on texts as long as those in `like`.

    seen: lines that the peer has read. The trial cuts its texts from them, to keep `like` new.
    """
    words = cycle(" ".join(seen).split())
    trial = [" ".join(islice(words, len(text.split()))) for text in like[: _BATCH_SIZES[-1]]]
    runs = [through_pipe(peer, size) for size in _BATCH_SIZES]
    return min(runs, key=lambda run: cpu_seconds(partial(run, trial))[0])


def through_calls(nlp: Language) -> Run:
    return lambda texts: sum(len(nlp(text)) for text in texts)


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    torch.set_num_threads(1)
    gc.collect()
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def compare(ours: Run, peer: Run, rounds: Iterable[Sequence[str]]) -> Speed:
    """Time both on the texts of each round.

    `ours` returns the number of tokens that it has read.
    """
    results = []
    for texts in rounds:
        own, tokens = cpu_seconds(lambda: ours(texts))  # noqa: B023
        other, _ = cpu_seconds(lambda: peer(texts))  # noqa: B023
        results.append((tokens / own, tokens / other, other / own))
    return Speed(*map(median, zip(*results, strict=True)))
