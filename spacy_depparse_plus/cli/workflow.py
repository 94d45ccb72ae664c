"""`depparse-plus workflow`: the steps that project.yml runs."""

import json
from pathlib import Path
from typing import Annotated

import spacy
import srsly
import typer
from spacy.cli._util import parse_config_overrides

from ..evaluation import comparison, figure
from ..evaluation.official import score_pipeline
from ..training import prepare as corpora
from ..training import raw, release, silver
from ..training.sources import local_data
from ..training.train import train as train_pipeline
from .benchmark import benchmark_lines
from .options import load_pipeline

app = typer.Typer(help="The steps of the training workflows.", no_args_is_help=True)

Gpu = Annotated[int, typer.Option(help="The GPU's number, or -1 for the CPU.")]


@app.command()
def prepare(
    name: str,
    corpus: Path,
    data: Annotated[str, typer.Option(envvar="DEPPARSE_DATA", help="Empty downloads it.")] = "",
) -> None:
    """Build the corpus folder of de, tr or a treebank such as cs_cltt."""
    downloads = corpus.parent / "downloads"
    corpora.prepare(name, corpus, downloads=downloads, data=Path(data) if data else None)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(
    context: typer.Context,
    config: Path,
    corpus: Path,
    output: Path,
    gpu: Gpu = -1,
    steps: Annotated[int, typer.Option(help="In place of the config's, unless 0.")] = 0,
    encoder: Annotated[str, typer.Option(help="In place of the language's transformer.")] = "auto",
    frozen: Annotated[str, typer.Option(help="yes: don't train the transformer.")] = "no",
) -> None:
    """Run `spacy train` on a corpus folder. Further options override the config."""
    overrides = parse_config_overrides(context.args)
    if steps:
        overrides["training.max_steps"] = steps
    if encoder != "auto":
        overrides["vars.encoder"] = encoder
    if frozen.lower() not in ("no", "false"):
        overrides["vars.frozen"] = True
    train_pipeline(config, corpus, output, gpu=gpu, overrides=overrides)


@app.command()
def score(pipeline: Path, treebank: Path, output: Path | None = None, tuned: bool = True) -> None:
    """Score a pipeline from gold words and from raw text."""
    scores = score_pipeline(load_pipeline(None, str(pipeline), None, tuned=tuned), treebank)
    print(json.dumps(scores))
    if output:
        srsly.write_json(output, scores)


@app.command()
def label(
    teacher: Path,
    corpus: Path,
    text: Annotated[str, typer.Option(help="A folder of text with a sentence a line.")] = "auto",
    words: Annotated[int, typer.Option(help="How many to label; 0 is all.")] = 0,
    gpu: Gpu = -1,
) -> None:
    """Let a teacher label raw text, into the corpus's `silver` folder. Resumes by itself."""
    if gpu >= 0:
        spacy.require_gpu(gpu)
    lang, data = corpora.corpus_description(corpus)["lang"], local_data()
    if text != "auto":
        sources = raw.local_sources(Path(text))
    elif data:
        sources = raw.local_sources(data / "raw" / lang)
    else:
        sources = raw.public_sources(lang, corpus.parent / "downloads")
    held_out = corpus / "dev.conllu", corpus / "test.conllu"
    lines = silver.without_held_out(raw.interleaved(sources), held_out)
    silver.label(teacher, lines, corpus / "silver", words=words)


@app.command()
def package(training: Path, corpus: Path, output: Path) -> None:
    """Build a wheel of a training folder's best pipeline, with its licence and scores."""
    name = "depparse" + training.name.removeprefix(corpora.corpus_description(corpus)["lang"])
    release.package(training / "model-best", corpus, training / "scores.json", output, name=name)


@app.command()
def bundle(pipeline: Path, corpus: Path) -> None:
    """Make a pipeline's weights the bundled ones of its language."""
    release.bundle(pipeline, corpus, command=f"spacy project run bundle-{corpus.name}")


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
