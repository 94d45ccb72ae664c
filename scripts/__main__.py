"""`python -m scripts`, in a clone's root: the steps that write into the package or the docs."""

from pathlib import Path
from typing import Annotated

import srsly
import typer

from spacy_depparse_plus.cli import run
from spacy_depparse_plus.cli.benchmark import benchmark_lines
from spacy_depparse_plus.cli.options import Gpu, RawText, Steps, WorkFolder
from spacy_depparse_plus.lang.compounds import COUNTS
from spacy_depparse_plus.lang.reading import MODELS
from spacy_depparse_plus.pipes.loading import load_pipeline
from spacy_depparse_plus.pipes.parser import last_parser
from spacy_depparse_plus.training import segmenter
from spacy_depparse_plus.training.prepare import unseen_sources, unseen_text
from spacy_depparse_plus.training.work import Work

from . import bundling, comparison, components, figure
from .lexicons import tables

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_CLONE = Path(__file__).resolve().parents[1]
_WORK = Path("work")


@app.callback()
def check_clone() -> None:
    """Rebuild what the package bundles, and the figures in the docs."""
    if not MODELS.resolve().is_relative_to(_CLONE / "spacy_depparse_plus"):
        raise ValueError(f"These steps write into the clone's package. Run them in {_CLONE}.")


@app.command()
def bundle(
    lang: str,
    name: Annotated[str, typer.Argument(help="Of the pipeline WORK/training/LANG-NAME.")],
    command: Annotated[str, typer.Option(help="The project command that its card names.")],
    work: WorkFolder = _WORK,
) -> None:
    """Make a trained pipeline's last component the bundled one of its language."""
    place = Work(work, lang)
    bundling.bundle(place.pipeline(name), place.corpus, command=f"spacy project run {command}")


@app.command()
def segment(lang: str, work: WorkFolder = _WORK, text: RawText = "auto", steps: Steps = 0) -> None:
    """Train a segmenter, and give the small bundled components that and new lemma tables."""
    corpus = Work(work, lang).prepare()
    parser = last_parser(load_pipeline(lang, None, None), "segment")
    sources = unseen_sources(corpus, text)
    segmenter.train_segmenter(parser, corpus, sources, steps=steps or segmenter.STEPS)
    bundling.bundle_segmenter(parser, corpus)


@app.command()
def extend(
    lang: str,
    work: WorkFolder = _WORK,
    text: RawText = "auto",
    words: Annotated[int, typer.Option(help="How many the parser has learned from.")] = 0,
    steps: Steps = 0,
    gpu: Gpu = -1,
) -> None:
    """Train and bundle the small components other than the biaffine parser."""
    configs = _CLONE / "configs" / "bundled"
    components.extend(Work(work, lang), configs, text=text, words=words, steps=steps, gpu=gpu)


@app.command()
def count_words(work: WorkFolder = _WORK, text: RawText = "auto") -> None:
    """Rebuild the bundled word counts of the German compound splitter."""
    tables.write_word_counts(unseen_text(Work(work, "de").prepare(), text), COUNTS)


@app.command()
def build_lexicon(lang: str, work: WorkFolder = _WORK, text: RawText = "auto") -> None:
    """Rebuild the bundled lexicon of a language, from the folder in DEPPARSE_DATA."""
    corpus = Work(work, lang).prepare()
    tables.write_tables(corpus, unseen_text(corpus, text))


@app.command()
def experiments(
    work: WorkFolder = _WORK,
    only: Annotated[str, typer.Option(help="Experiments, separated by commas.")] = "all",
    steps: Steps = 0,
    gpu: Gpu = -1,
) -> None:
    """Rerun the theses' comparisons, and write their tables into the docs. Resumes by itself."""
    from .experiments import EXPERIMENTS, Lab, write_table  # it takes long to import

    names = list(EXPERIMENTS) if only == "all" else only.split(",")
    if unknown := set(names) - set(EXPERIMENTS):
        raise ValueError(f"There is no experiment {min(unknown)!r}. Choose from {[*EXPERIMENTS]}.")
    for name in names:
        for table in EXPERIMENTS[name](Lab(work, _CLONE / "configs", gpu=gpu, steps=steps)):
            print(f"{table.title}\n{table.markdown(aligned=True)}")
            write_table(table, _CLONE / "docs")


@app.command()
def compare(work: WorkFolder = _WORK) -> None:
    """Train the peers, score and time every system that is there, and draw the docs' plot."""
    results = {}
    for lang, title in ("de", "German GSD"), ("tr", "Turkish BOUN"):
        corpus, lines = Work(work, lang).prepare(), benchmark_lines(lang, None, 50_000)[0]
        comparison.train_peers(corpus, lang, work / "training")
        results[title] = [x._asdict() for x in comparison.measure(corpus, work / "training", lines)]
    print(srsly.json_dumps(results, indent=2))
    figure.draw(results, _CLONE / "docs" / "accuracy-speed.png")


run(app, "python -m scripts")
