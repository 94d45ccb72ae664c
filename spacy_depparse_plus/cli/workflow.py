"""`depparse-plus workflow`: the steps that project.yml runs."""

import json
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from spacy.cli._util import parse_config_overrides
from spacy.util import load_config

from ..corpus.conllu import read_sentences
from ..evaluation import comparison, figure, probes
from ..evaluation.official import score_pipeline
from ..lang.compounds import COUNTS
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..training import lexicon_tables, raw, release, segmenter, silver
from ..training import prepare as corpora
from ..training.jackknife import jackknife as write_lists
from ..training.train import train as train_pipeline
from ..training.triples import write_associations
from .benchmark import benchmark_lines
from .options import Gpu, Size

app = typer.Typer(help="The steps of the training workflows.", no_args_is_help=True)

_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}
Text = Annotated[str, typer.Option(help="A folder of text with a sentence a line.")]


@app.command()
def prepare(
    name: str,
    corpus: Path,
    data: Annotated[str, typer.Option(envvar="DEPPARSE_DATA", help="Empty downloads it.")] = "",
) -> None:
    """Build the corpus folder of de, tr or a treebank such as cs_cltt."""
    downloads = corpus.parent / "downloads"
    corpora.prepare(name, corpus, downloads=downloads, data=Path(data) if data else None)


@app.command()
def prepare_own(file: Path, lang: str, corpus: Path, sentences: int = 0) -> None:
    """Build a corpus folder from your CoNLL-U file, or from its first sentences."""
    corpora.prepare_own(file, lang, corpus, sentences=sentences)


@app.command(context_settings=_OVERRIDES)
def train(
    context: typer.Context,
    config: Path,
    corpus: Path,
    output: Path,
    gpu: Gpu = -1,
    steps: Annotated[int, typer.Option(help="In place of the config's, unless 0.")] = 0,
    encoder: Annotated[str, typer.Option(help="In place of the language's transformer.")] = "auto",
    frozen: Annotated[str, typer.Option(help="yes: don't train the transformer.")] = "no",
    base: Annotated[str, typer.Option(help="A trained component's folder to start from.")] = "",
    after: Annotated[Path | None, typer.Option(help="A trained pipeline to add to.")] = None,
) -> None:
    """Run `spacy train` on a corpus folder. Further options override the config.

    A pipeline of one component, such as a parser, is then calibrated.
    """
    overrides = parse_config_overrides(context.args)
    if steps:
        overrides["training.max_steps"] = steps
    if encoder != "auto":
        overrides["vars.encoder"] = encoder
    if frozen.lower() not in ("no", "false"):
        overrides["vars.frozen"] = True
    train_pipeline(config, corpus, output, gpu=gpu, overrides=overrides, base=base, after=after)
    if len(load_config(output / "model-best" / "config.cfg")["nlp"]["pipeline"]) == 1:
        calibrate(output / "model-best", corpus / "dev.conllu")


@app.command()
def score(
    pipeline: Path, treebank: Path, output: Path | None = None, tuned: bool | None = None
) -> None:
    """Score a pipeline from gold words and from raw text."""
    scores = score_pipeline(load_pipeline(None, str(pipeline), None, tuned=tuned), treebank)
    print(json.dumps(scores))
    if output:
        srsly.write_json(output, scores)


@app.command()
def probe(pipeline: Path, treebank: Path) -> None:
    """Score a pipeline on laid-out pages, on text in ASCII, and on negation and person."""
    print(json.dumps(probes.probe(spacy.load(pipeline), list(read_sentences(treebank)))))


@app.command()
def label(
    teacher: Path,
    corpus: Path,
    text: Text = "auto",
    words: Annotated[int, typer.Option(help="How many to label; 0 is all.")] = 0,
    skip: Annotated[int, typer.Option(help="How many words to leave out first.")] = 0,
    into: Annotated[str, typer.Option(help="A folder in the corpus folder.")] = "silver",
    gpu: Gpu = -1,
) -> None:
    """Let a teacher label raw text, into a folder of shards. Resumes by itself."""
    if gpu >= 0:
        spacy.require_gpu(gpu)
    silver.label(teacher, corpora.unseen_text(corpus, text), corpus / into, words=words, skip=skip)


@app.command()
def train_segmenter(
    pipeline: Path,
    corpus: Path,
    output: Path,
    text: Text = "auto",
    steps: Annotated[int, typer.Option(help="In place of the usual number, unless 0.")] = 0,
) -> None:
    """Copy a pipeline, and train its parser's segmenter anew on laid-out raw text."""
    nlp = spacy.load(pipeline)
    parser, sources = last_parser(nlp, "train-segmenter"), corpora.unseen_sources(corpus, text)
    segmenter.train_segmenter(parser, corpus, sources, steps=steps or segmenter.STEPS)
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


@app.command()
def count_words(corpus: Path, text: Text = "auto") -> None:
    """Rebuild the bundled word counts of the German compound splitter."""
    raw.write_word_counts(corpora.unseen_text(corpus, text), COUNTS)


@app.command()
def build_lexicon(corpus: Path, text: Text = "auto") -> None:
    """Rebuild the bundled lexicon of a corpus's language, from the folder in DEPPARSE_DATA."""
    lexicon_tables.write_tables(corpus, corpora.unseen_text(corpus, text))


@app.command()
def count_triples(corpus: Path, source: str = "silver") -> None:
    """Count the prepositional phrases of the corpus's parsed text, for association scores."""
    lang = corpora.corpus_description(corpus)["lang"]
    write_associations(corpus / source, lang, corpus / "associations.safetensors")


@app.command()
def calibrate(pipeline: Path, treebank: Path) -> None:
    """Choose the temperatures, weights and thresholds of a pipeline on a dev set, in place."""
    nlp = spacy.load(pipeline)
    release.calibrate(nlp, treebank)
    nlp.to_disk(pipeline)


@app.command()
def assemble(lang: str, pipes: str, output: Path, size: Size = None) -> None:
    """Save a pipeline of bundled components, separated by commas."""
    output.parent.mkdir(parents=True, exist_ok=True)
    load_pipeline(lang, None, pipes, size and size.value).to_disk(output)


@app.command()
def package(training: Path, corpus: Path, output: Path) -> None:
    """Build a wheel of a training folder's best pipeline, with its licence and scores."""
    name = "depparse" + training.name.removeprefix(corpora.corpus_description(corpus)["lang"])
    release.package(training / "model-best", corpus, training / "scores.json", output, name=name)


@app.command()
def bundle(
    pipeline: Path,
    corpus: Path,
    command: Annotated[str, typer.Option(help="The project command that its card names.")] = "",
) -> None:
    """Make a pipeline's last component the bundled one of its language."""
    command = command or f"bundle-{corpus.name}"
    release.bundle(pipeline, corpus, command=f"spacy project run {command}")


@app.command()
def bundle_segmenter(pipeline: Path, corpus: Path) -> None:
    """Give the bundled small components a pipeline's segmenter, and the corpus's lemmas."""
    release.bundle_segmenter(pipeline, corpus)


@app.command(context_settings=_OVERRIDES)
def jackknife(
    context: typer.Context,
    config: Path,
    corpus: Path,
    output: Path,
    folds: int = 5,
    k: int = 50,
    gpu: Gpu = -1,
) -> None:
    """Copy a corpus folder, with lists of trees for a reranker. Takes overrides as `train`."""
    overrides = parse_config_overrides(context.args)
    write_lists(config, corpus, output, folds=folds, k=k, gpu=gpu, overrides=overrides)


@app.command()
def experiments(
    work: Path,
    configs: Path,
    docs: Path,
    only: Annotated[str, typer.Option(help="Experiments, separated by commas.")] = "all",
    steps: Annotated[int, typer.Option(help="In place of each run's own, unless 0.")] = 0,
    gpu: Gpu = -1,
) -> None:
    """Rerun the theses' comparisons, and write their tables into the docs. Resumes by itself."""
    from ..experiments import EXPERIMENTS, Lab, write_table  # it takes long to import

    names = list(EXPERIMENTS) if only == "all" else only.split(",")
    if unknown := set(names) - set(EXPERIMENTS):
        raise ValueError(f"There is no experiment {min(unknown)!r}. Choose from {[*EXPERIMENTS]}.")
    for name in names:
        for table in EXPERIMENTS[name](Lab(work, configs, gpu=gpu, steps=steps)):
            print(f"{table.title}\n{table.markdown(aligned=True)}")
            write_table(table, docs)


@app.command()
def peers(corpus: Path, training: Path) -> None:
    """Train spaCy's parser and UDPipe 1 on a corpus folder."""
    comparison.train_peers(corpus, corpora.corpus_description(corpus)["lang"], training)


@app.command()
def compare(corpus: Path, training: Path, output: Path) -> None:
    """Score and time every system that was trained on a corpus folder, into a JSON file."""
    lang = corpora.corpus_description(corpus)["lang"]
    results = comparison.measure(corpus, training, benchmark_lines(lang, None, 50_000)[0])
    srsly.write_json(output, [result._asdict() for result in results])
    print(output.read_text(encoding="utf-8"))


@app.command()
def plot(german: Path, turkish: Path, output: Path) -> None:
    """Draw accuracy against speed from two results of `compare`."""
    figure.draw(
        {"German GSD": srsly.read_json(german), "Turkish BOUN": srsly.read_json(turkish)}, output
    )
