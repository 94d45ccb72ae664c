"""`depparse-plus workflow`: the steps that project.yml runs."""

import json
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.cli._util import parse_config_overrides

from ..corpus.conllu import read_sentences
from ..evaluation import probes
from ..evaluation.official import score_pipeline
from ..pipes.loading import load_pipeline
from ..pipes.parser import last_parser
from ..pipes.weights import BASE
from ..training import calibration, packaging, segmenter, silver
from ..training import prepare as corpora
from ..training.jackknife import jackknife as write_lists
from ..training.train import train as train_pipeline
from ..training.triples import write_associations
from ..training.work import Work
from .options import Gpu, RawText, Size, Steps, WorkFolder

app = typer.Typer(help="The steps of the training workflows.", no_args_is_help=True)

_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}
EncoderName = Annotated[str, typer.Option(help="In place of the language's transformer.")]
Frozen = Annotated[str, typer.Option(help="yes: don't train the transformer.")]
Shards = Annotated[str, typer.Option(help="A folder in the corpus folder.")]
Words = Annotated[int, typer.Option(help="How many to label; 0 is all.")]


@app.command(context_settings=_OVERRIDES)
def build(
    context: typer.Context,
    corpus: Annotated[str, typer.Argument(help="de, tr or a treebank such as cs_cltt.")],
    config: Path,
    name: Annotated[str, typer.Argument(help="The result goes to WORK/training/CORPUS-NAME.")],
    work: WorkFolder = Path("work"),
    gpu: Gpu = -1,
    steps: Steps = 0,
    usual_steps: Annotated[int, typer.Option(help="In place of the config's, before scaling.")] = 0,
    encoder: EncoderName = "auto",
    frozen: Frozen = "no",
    base: Annotated[str, typer.Option(help="The NAME of a parser to start from.")] = "",
    after: Annotated[str, typer.Option(help="The NAME of a pipeline to add to.")] = "",
    data: Annotated[Path | None, typer.Option(help="In place of DEPPARSE_DATA.")] = None,
) -> None:
    """Prepare a corpus, train a config on it, and score the result on its test set."""
    place = Work(work, corpus)
    train_pipeline(
        config,
        place.prepare(data),
        place.training(name),
        gpu=gpu,
        overrides=_overrides(context, steps, encoder, frozen),
        usual_steps=usual_steps,
        base=base and str(place.pipeline(base) / BASE),
        after=place.pipeline(after) if after else None,
    )
    calibrate(place.pipeline(name), place.corpus / "dev.conllu")
    score(place.pipeline(name), place.corpus / "test.conllu", place.training(name) / "scores.json")


@app.command()
def teach(
    corpus: Annotated[str, typer.Argument(help="de, tr or a treebank such as cs_cltt.")],
    teacher: Annotated[str, typer.Option(help="The NAME of a pipeline; else the large size.")] = "",
    work: WorkFolder = Path("work"),
    text: RawText = "auto",
    words: Words = 0,
    into: Shards = "silver",
    gpu: Gpu = -1,
) -> None:
    """Prepare a corpus, and let a teacher label raw text for it."""
    place = Work(work, corpus)
    pipeline = place.pipeline(teacher) if teacher else place.bundled_teacher()
    label(pipeline, place.prepare(), text, words, into=into, gpu=gpu)


@app.command()
def prepare(
    name: str,
    corpus: Path,
    data: Annotated[str, typer.Option(envvar="DEPPARSE_DATA", help="Empty downloads it.")] = "",
) -> None:
    """Build the corpus folder of de, tr or a treebank such as cs_cltt."""
    downloads = corpus.parent / "downloads"
    corpora.prepare(name, corpus, downloads=downloads, data=Path(data) if data else None)


@app.command(context_settings=_OVERRIDES)
def train(
    context: typer.Context,
    config: Path,
    corpus: Path,
    output: Path,
    gpu: Gpu = -1,
    steps: Steps = 0,
    encoder: EncoderName = "auto",
    frozen: Frozen = "no",
    base: Annotated[str, typer.Option(help="A trained component's folder to start from.")] = "",
    after: Annotated[Path | None, typer.Option(help="A trained pipeline to add to.")] = None,
) -> None:
    """Run `spacy train` on a corpus folder, and calibrate. Further options override the config."""
    overrides = _overrides(context, steps, encoder, frozen)
    train_pipeline(config, corpus, output, gpu=gpu, overrides=overrides, base=base, after=after)
    calibrate(output / "model-best", corpus / "dev.conllu")


def _overrides(context: typer.Context, steps: int, encoder: str, frozen: str) -> dict[str, Any]:
    overrides = parse_config_overrides(context.args)
    if steps:
        overrides["training.max_steps"] = steps
    if encoder != "auto":
        overrides["vars.encoder"] = encoder
    if frozen.lower() not in ("no", "false"):
        overrides["vars.frozen"] = True
    return overrides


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
    text: RawText = "auto",
    words: Words = 0,
    skip: Annotated[int, typer.Option(help="How many words to leave out first.")] = 0,
    into: Shards = "silver",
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
    text: RawText = "auto",
    steps: Steps = 0,
) -> None:
    """Copy a pipeline, and train its parser's segmenter anew on laid-out raw text."""
    nlp = spacy.load(pipeline)
    parser, sources = last_parser(nlp, "train-segmenter"), corpora.unseen_sources(corpus, text)
    segmenter.train_segmenter(parser, corpus, sources, steps=steps or segmenter.STEPS)
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


@app.command()
def count_triples(corpus: Path, source: str = "silver") -> None:
    """Count the prepositional phrases of the corpus's parsed text, for association scores."""
    lang = corpora.corpus_description(corpus)["lang"]
    write_associations(corpus / source, lang, corpus / "associations.safetensors")


@app.command()
def calibrate(pipeline: Path, treebank: Path) -> None:
    """Choose the temperatures, weights and thresholds of a pipeline on a dev set, in place."""
    nlp = spacy.load(pipeline)
    calibration.calibrate(nlp, treebank)
    nlp.to_disk(pipeline)


@app.command()
def collect(
    lang: str, pipes: str, name: str, work: WorkFolder = Path("work"), size: Size = None
) -> None:
    """Save and score a pipeline of bundled components, separated by commas, as if it were built."""
    place = Work(work, lang)
    place.training(name).mkdir(parents=True, exist_ok=True)
    load_pipeline(lang, None, pipes, size and size.value).to_disk(place.pipeline(name))
    score(
        place.pipeline(name), place.prepare() / "test.conllu", place.training(name) / "scores.json"
    )


@app.command()
def package(training: Path, corpus: Path, output: Path) -> None:
    """Build a wheel of a training folder's best pipeline, with its licence and scores."""
    name = "depparse" + training.name.removeprefix(corpora.corpus_description(corpus)["lang"])
    packaging.package(training / "model-best", corpus, training / "scores.json", output, name=name)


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
