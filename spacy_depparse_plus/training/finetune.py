"""Adapts a bundled parser to a user's own trees."""

import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from spacy.util import fix_random_seed
from tqdm import tqdm

from ..corpus.conllu import DEPREL, HEAD, Sentence
from ..corpus.text import printable
from ..evaluation.outcome import Difference, paired_bootstrap
from ..evaluation.probes import reparsed
from ..lang.clauses import universal
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..pipes.starting import BUNDLED
from ..trees.arrays import Bools, Ints
from .calibration import calibrate
from .optimizer import make_adamw
from .packaging import BUNDLED_LICENSE, describe_pipeline
from .prepare import without_sixth, write_treebank
from .readers import create_conllu_reader, create_mixture_reader, endless, read_trees


class Schedule(NamedTuple):
    """How one size learns. It is fixed beforehand, so that the dev sentences choose nothing.

    steps: for 1,000 words. They grow with the square root of the words.
    """

    steps: int
    rate: float
    dropout: float


SCHEDULES = {"small": Schedule(250, 0.001, 0.3), "large": Schedule(25, 0.001, 0.25)}
_BATCH_WORDS = 500
# With fewer, the bundled calibration is better than a new one.
_CALIBRATION_WORDS = 1000


class Report(NamedTuple):
    """The scores on the dev sentences, in percent.

    is_kept: whether the trained parser was saved. If it was worse, the bundled one was.
    """

    sentences: int
    words: int
    before: float
    after: float
    gain: Difference
    is_kept: bool


def finetune(
    file: Path,
    lang: str,
    output: Path,
    *,
    size: str = "small",
    encoder: str | None = None,
    sentences: int = 0,
    steps: int = 0,
    overwrite: bool = False,
) -> Report:
    """Train on five sixths of a CoNLL-U file, score on the rest, and save the pipeline.

    sentences: how many to take from the file's start, or 0 for all
    steps: in place of the usual number, unless 0
    overwrite: whether `output` may already hold a pipeline
    """
    _check_output(output, file, overwrite)
    train, dev = without_sixth(list(islice(read_trees(file), sentences or None)))
    if not (_count_arcs(train) and _count_arcs(dev)):
        raise ValueError(
            f"{file} needs six or more sentences with heads and labels. Every sixth is held out."
        )
    nlp = load_pipeline(lang, None, None, size, encoder)
    before, sentence_of = _right_arcs(nlp, dev)
    _train(nlp, train, dev, SCHEDULES[size], steps)
    after = _right_arcs(nlp, dev)[0]
    scores = 100 * float(before.mean()), 100 * float(after.mean())
    gain = paired_bootstrap(before, after, sentence_of)
    report = Report(len(dev), len(before), *scores, gain, is_kept=scores[1] >= scores[0])
    if not report.is_kept:
        del nlp
        nlp = load_pipeline(lang, None, None, size, encoder)
    _save(nlp, output, _meta(report, file, size, len(train)))
    return report


def _check_output(output: Path, file: Path, overwrite: bool) -> None:
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        output.parent.mkdir(parents=True, exist_ok=True)
    elif not (output / "config.cfg").is_file() or file.resolve().is_relative_to(output.resolve()):
        raise ValueError(f"{output} holds other things than a pipeline. Give another --output.")
    elif not overwrite:
        raise ValueError(f"{output} already holds a pipeline. Give --overwrite to replace it.")


def _has_arc(row: list[str]) -> bool:
    return "_" not in (row[HEAD], row[DEPREL])


def _count_arcs(sentences: Sequence[Sentence]) -> int:
    return sum(_has_arc(row) for sentence in sentences for row in sentence.words())


def _right_arcs(nlp: Language, sentences: list[Sentence]) -> tuple[Bools, Ints]:
    """For each word with a gold arc, whether the parser finds that, and its sentence's number."""
    parsed = reparsed(nlp, sentences)
    pairs = [
        (gold[HEAD] == own[HEAD] and universal(gold[DEPREL]) == universal(own[DEPREL]), number)
        for number, both in enumerate(zip(sentences, parsed, strict=True))
        for gold, own in zip(*map(Sentence.words, both), strict=True)
        if _has_arc(gold)
    ]
    right, sentence_of = np.array(pairs).T
    return right > 0, sentence_of


def _train(
    nlp: Language, train: list[Sentence], dev: list[Sentence], schedule: Schedule, steps: int
) -> None:
    fix_random_seed(0)
    parser = last_parser(nlp, "finetune")
    bundled = dict(parser.calibration)
    steps = steps or round(schedule.steps * max(_count_arcs(train) / 1000, 0.25) ** 0.5)
    optimizer = make_adamw(learn_rate=schedule.rate, warmup_steps=steps // 10, total_steps=steps)
    with TemporaryDirectory() as folder:
        write_treebank(path := Path(folder) / "train.conllu", train)
        read = create_conllu_reader(path)
        parser.initialize(lambda: read(nlp), base=BUNDLED, frozen=["segmenter"])
        examples = endless(create_mixture_reader(path), nlp)
        batches = islice(minibatch_by_words(examples, _BATCH_WORDS), steps)
        for batch in tqdm(batches, "training", steps, unit="step"):
            parser.update(batch, drop=schedule.dropout, sgd=optimizer)
            optimizer.step_schedules()
        parser.calibration.update(bundled)
        if _count_arcs(dev) >= _CALIBRATION_WORDS:
            write_treebank(path := Path(folder) / "dev.conllu", dev)
            calibrate(nlp, path)


def _meta(report: Report, file: Path, size: str, trained_on: int) -> dict[str, Any]:
    own = f"{trained_on} sentences of {printable(file.name)}"
    las = report.after if report.is_kept else report.before
    return {
        "description": f"The {size} parser of spacy-depparse-plus"
        + (f", adapted to {own}." if report.is_kept else ", unchanged."),
        "license": BUNDLED_LICENSE,  # it passes to what is derived from the bundled weights
        "sources": [{"name": own}] * report.is_kept,
        "performance": {"dep_las": round(las / 100, 4)},
        "notes": f"The LAS is from the gold words of {report.sentences} held-out sentences, on "
        f"which the bundled parser has {report.before:.2f}.",
    }


def _save(nlp: Language, output: Path, meta: dict[str, Any]) -> None:
    """The folder gets its name only when it is whole."""
    output = output.resolve()
    name = "".join(x if x.isascii() and x.isalnum() else "_" for x in output.name.lower())
    with TemporaryDirectory(prefix=".unfinished", dir=output.parent) as folder:
        nlp.to_disk(staged := Path(folder) / "new")
        describe_pipeline(staged, meta | {"name": name, "version": "1.0.0"}, has_bundled_parts=True)
        if output.exists():
            output.rename(Path(folder) / "old")
        shutil.move(staged, output)
