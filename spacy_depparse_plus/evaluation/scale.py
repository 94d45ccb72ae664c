"""How a pipeline fares on inputs of other shapes and sizes, and through the command line."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..training.optimizer import make_adamw
from .benchmark import cpu_seconds, paragraphs, through_pipe

# Runs the command line, and reports its time after spaCy's own start, and its peak memory.
_TIMED = """
import atexit, resource, sys, time, spacy, torch
torch.set_num_threads(1)
spacy.blank(sys.argv.pop(1))
start, unit = time.perf_counter(), 1e6 if sys.platform == "darwin" else 1e3
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
atexit.register(lambda: print(time.perf_counter() - start, peak()))
from spacy_depparse_plus.cli import main
main()
"""
_TRAINING_STEPS = 5


class Figure(NamedTuple):
    name: str
    value: float
    unit: str


def _ratio(ours: Callable[[], object], peer: Callable[[], object]) -> float:
    return cpu_seconds(peer)[0] / cpu_seconds(ours)[0]


def shapes(
    load: Callable[[], Language], peer: Language, lines: list[str], words: int
) -> Iterator[Figure]:
    """`load` gives a warm pipeline that has seen none of the text."""
    short, nlp = lines[: min(words // 100, len(lines) // 2)], load()
    own, other = through_pipe(nlp), through_pipe(peer)
    yield Figure(
        f"nlp.pipe, {len(short):,} short texts",
        _ratio(lambda: own(short), lambda: other(short)),
        "x spaCy",
    )
    texts = paragraphs(lines[len(short) :], words // 10)
    whole = "\n\n".join(texts)
    nlp.max_length = len(whole)
    # spaCy's parser would need gigabytes for one such Doc, so it gets the paragraphs.
    name = f"nlp(text), one document of {len(whole.split()):,} words"
    yield Figure(name, _ratio(lambda: nlp(whole), lambda: other(texts)), "x spaCy")
    nlp = load()
    ready, theirs = list(map(nlp.make_doc, texts)), list(map(peer.make_doc, texts))
    ratio = _ratio(lambda: list(nlp.pipe(ready)), lambda: list(peer.pipe(theirs)))
    yield Figure("nlp.pipe, ready Docs", ratio, "x spaCy")
    batches = list(minibatch(ready, 25))[: _TRAINING_STEPS + 1]
    first, *others = [[Example(nlp.make_doc(doc.text), doc) for doc in batch] for batch in batches]
    optimizer = nlp.resume_training(sgd=make_adamw(learn_rate=1e-5))
    nlp.update(first, sgd=optimizer)
    seconds, _ = cpu_seconds(
        lambda: [nlp.update(batch, sgd=optimizer) for batch in others or [first]]
    )
    tokens = sum(len(example) for batch in others or [first] for example in batch)
    yield Figure("training", tokens / seconds, "tokens a second")


def command_line(
    nlp: Language, options: list[str], lines: list[str], words: int
) -> Iterator[Figure]:
    """`options` name the pipeline `nlp` to `parse`. Times are of the clock."""
    texts = paragraphs(lines, words)
    with TemporaryDirectory() as folder:

        def run(texts: list[str], *more: str) -> list[float]:
            (path := Path(folder) / "input.txt").write_text("\n\n".join(texts), encoding="utf-8")
            arguments = "parse", str(path), "-o", f"{path}.conllu", *options, *more
            command = [sys.executable, "-c", _TIMED, nlp.lang or "xx", *arguments]
            return list(map(float, subprocess.check_output(command, text=True).split()))

        (first, least), (tenth, less) = run(lines[:1]), run(texts[: len(texts) // 10 + 1])
        (whole, most), (shared, _) = run(texts), run(texts, "--n-process", "2")
    start = time.perf_counter()
    through_pipe(nlp)(texts)
    piped, size = time.perf_counter() - start, f"{sum(len(x.split()) for x in texts):,} words"
    yield Figure("parse, one sentence, beyond spacy.blank", first, "s")
    yield Figure(f"parse, {size}", piped / whole, "x nlp.pipe")
    yield Figure("parse, the same on two processes", whole / shared, "x one")
    yield Figure("parse, its time", whole / tenth, "x that of a tenth")
    for name, memory in ("one sentence", least), ("a tenth", less), (size, most):
        yield Figure(f"parse, peak memory, {name}", memory, "MB")
