"""How a pipeline fares on inputs of other shapes and sizes, and in a process of its own."""

import json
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
from .benchmark import at_its_best, cpu_seconds, paragraphs, through_pipe

# Prints how long the code after it takes, beyond the start of any spaCy program.
_TIMED = """
import atexit, sys, time, spacy, torch
torch.set_num_threads(1)
spacy.blank(sys.argv.pop(1))
start = time.perf_counter()
atexit.register(lambda: print(time.perf_counter() - start))
"""
_COMMAND = _TIMED + "from spacy_depparse_plus.cli import main; main()"
_FIRST_CALL = f"""{_TIMED}
import json
from spacy_depparse_plus.pipes.loading import load_pipeline
load_pipeline(*json.loads(sys.argv[1]))(sys.argv[2])
"""
# A process inherits its parent's peak memory, so a small one stands between.
_MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-c", *sys.argv[1:]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e3
_TRAINING_STEPS = 5


class Figure(NamedTuple):
    """One measured row of the benchmark."""

    name: str
    value: float
    unit: str


class Choice(NamedTuple):
    """The arguments of `load_pipeline`."""

    lang: str | None
    model: str | None
    pipes: str | None
    size: str | None


def _ratio(ours: Callable[[], object], peer: Callable[[], object]) -> float:
    return cpu_seconds(peer)[0] / cpu_seconds(ours)[0]


def _clocked(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def shapes(
    load: Callable[[], Language],
    peer: Callable[[], Language],
    seen: list[str],
    lines: list[str],
    words: int,
) -> Iterator[Figure]:
    """Time short texts, one long document, ready Docs and training.

    `load` and `peer` give warm pipelines that have read only the lines in `seen`.
    """
    short = lines[: min(words // 100, len(lines) // 2)]
    own, other = through_pipe(load()), at_its_best(peer(), seen, short)
    ratio = _ratio(lambda: own(short), lambda: other(short))
    yield Figure("nlp.pipe, short texts", ratio, "x spaCy")
    texts = paragraphs(lines[len(short) :], words // 10)
    whole, nlp, other = "\n\n".join(texts), load(), at_its_best(peer(), seen, texts)
    nlp.max_length = len(whole)
    # spaCy's parser would need gigabytes for one such Doc, so it gets the paragraphs.
    ratio = _ratio(lambda: nlp(whole), lambda: other(texts))
    yield Figure("nlp(text), one long document", ratio, "x spaCy")
    nlp, spacy = load(), peer()
    ready, theirs = list(map(nlp.make_doc, texts)), list(map(spacy.make_doc, texts))
    own, other = through_pipe(nlp), at_its_best(spacy, seen, texts)
    ratio = _ratio(lambda: own(ready), lambda: other(theirs))  # type: ignore[arg-type]
    yield Figure("nlp.pipe, ready Docs", ratio, "x spaCy")
    batches = list(minibatch(ready, 25))[: _TRAINING_STEPS + 1]
    first, *others = [[Example(nlp.make_doc(doc.text), doc) for doc in batch] for batch in batches]
    optimizer, others = nlp.resume_training(sgd=make_adamw(learn_rate=1e-5)), others or [first]
    nlp.update(first, sgd=optimizer)
    seconds, _ = cpu_seconds(lambda: [nlp.update(batch, sgd=optimizer) for batch in others])
    tokens = sum(len(example) for batch in others for example in batch)
    yield Figure("training", tokens / seconds, "tokens a second")


def processes(nlp: Language, choice: Choice, lines: list[str], words: int) -> Iterator[Figure]:
    """Time the first result and the command line, each in a new process.

    `nlp` is the warm pipeline of that `choice`. Times are of the clock.
    """

    def run(code: str, *arguments: str) -> tuple[float, float]:
        command = [sys.executable, "-c", _MEASURED, code, nlp.lang or "xx", *arguments]
        seconds, memory = map(float, subprocess.check_output(command).split())
        return seconds, memory / _RSS_PER_MB

    def parse(texts: list[str], *more: str) -> tuple[float, float]:
        options = [f"--{name}={value}" for name, value in choice._asdict().items() if value]
        with TemporaryDirectory() as folder:
            (path := Path(folder) / "input.txt").write_text("\n\n".join(texts), encoding="utf-8")
            return run(_COMMAND, "parse", str(path), "-o", f"{path}.conllu", *options, *more)

    texts = paragraphs(lines, words)
    yield Figure("nlp(text), first result", run(_FIRST_CALL, json.dumps(choice), lines[0])[0], "s")
    (first, least), (tenth, _) = parse(lines[:1]), parse(texts[: len(texts) // 10 + 1])
    yield Figure("parse, first result", first, "s")
    piped, (whole, most) = _clocked(lambda: through_pipe(nlp)(texts)), parse(texts)
    yield Figure("parse, a corpus", piped / whole, "x nlp.pipe")
    yield Figure("parse, two processes", whole / parse(texts, "--n-process=2")[0], "x one")
    yield Figure("parse, ten times the text", (whole - first) / (tenth - first), "x the time")
    yield Figure("parse, peak memory for a sentence", least, "MB")
    yield Figure("parse, peak memory for a corpus", most, "MB")
