"""The corpora and training runs of the experiments. Each is made once, and then found again."""

import shutil
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc

from spacy_depparse_plus.corpus.conllu import Sentence, read_sentences
from spacy_depparse_plus.corpus.from_docs import doc_sentences, to_conllu
from spacy_depparse_plus.corpus.to_docs import parsed_docs
from spacy_depparse_plus.evaluation.outcome import Forest, Outcome
from spacy_depparse_plus.training.once import ensure_built
from spacy_depparse_plus.training.prepare import prepare
from spacy_depparse_plus.training.sources import local_data
from spacy_depparse_plus.training.train import train

Change = Callable[[list[Sentence]], str]


def parsed(nlp: Language, sentences: Iterable[Sentence]) -> str:
    return to_conllu(parsed_docs(nlp, sentences))


def trees_of(docs: Iterable[Doc]) -> Forest:
    return Forest.of([sentence for doc in docs for sentence in doc_sentences(doc, count(1))])


class Lab:
    """Makes the corpora, training runs and outcomes that the experiments ask for.

    work: the workflows' folder
    configs: the folder of configs
    steps: in place of each run's own, unless 0
    """

    def __init__(self, work: Path, configs: Path, *, gpu: int = -1, steps: int = 0) -> None:
        self.work, self.configs, self.gpu, self.steps = work, configs, gpu, steps
        self.folder = work / "experiments"

    def corpus(self, name: str) -> Path:
        downloads, data = self.work / "corpus" / "downloads", local_data()
        path = self.work / "corpus" / name
        return ensure_built(path, lambda new: prepare(name, new, downloads=downloads, data=data))

    def needed(self, name: str, command: str) -> Path:
        """Something in the work folder that a long project command makes."""
        if not (self.work / name).exists():
            raise ValueError(
                f"{self.work / name} is missing. First run: spacy project run {command}"
            )
        return self.work / name

    def number(self, name: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        """What `measure` returns, kept as JSON."""
        path = self.folder / f"{name}.json"
        return srsly.read_json(
            ensure_built(path, lambda new: srsly.write_json(new, measure(*arguments)))
        )

    def reduced(self, corpus: Path, name: str, change: Change) -> Path:
        """A corpus with no related treebanks, whose training set `change` has rewritten."""
        path = self.variant(corpus, name, change, "train.conllu")
        for file in path.glob("related/*"):
            file.unlink()
        return path

    def variant(self, corpus: Path, name: str, change: Change, files: str = "**/*.conllu") -> Path:
        """A corpus whose treebank files have each been rewritten by `change`."""

        def make(new: Path) -> None:
            shutil.copytree(corpus, new, ignore=shutil.ignore_patterns("*silver*"))
            for file in new.glob(files):
                file.write_text(change(list(read_sentences(file))), encoding="utf-8")

        return ensure_built(corpus.with_name(f"{corpus.name}-{name}"), make)

    def train(
        self, name: str, config: str, corpus: Path, overrides: dict[str, Any], base: str = ""
    ) -> Path:
        """The pipeline at the end of a run: dev would choose an untrained one over one that harms.

        config: a file's name under `configs`, without .cfg
        """
        path = self.configs / f"{config}.cfg"
        overrides = overrides | ({"training.max_steps": self.steps} if self.steps else {})

        def make(new: Path) -> None:
            train(path, corpus, new, gpu=self.gpu, overrides=overrides, base=base)
            shutil.rmtree(new / "model-best")

        return ensure_built(self.folder / name, make) / "model-last"

    def outcome(self, name: str, test: Path, parse: Change) -> Outcome:
        """What a system makes of a test set.

        `parse` gets the gold sentences, and must take from them only what it is given.
        """
        gold = list(read_sentences(test))
        path = self.folder / f"{name}.conllu"
        ensure_built(path, lambda new: new.write_text(parse(gold), encoding="utf-8"))
        return Outcome.of(Forest.of(gold), Forest.of(list(read_sentences(path))))

    def run(
        self,
        name: str,
        config: str,
        corpus: Path,
        overrides: dict[str, Any],
        *,
        base: str = "",
        tags: bool = True,
    ) -> Outcome:
        """Train a parser, and parse the words of the test set, with its `tags` or without."""
        pipeline = self.train(name, config, corpus, overrides, base)

        def parse(gold: list[Sentence]) -> str:
            return parsed(spacy.load(pipeline), (sentence.bare(tags=tags) for sentence in gold))

        return self.outcome(name, corpus / "test.conllu", parse)
