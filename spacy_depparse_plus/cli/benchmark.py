"""`depparse-plus benchmark`"""

import json
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from ..pipes.loading import load_pipeline
from ..timing import benchmark as timing
from ..timing import scale
from ..timing.peers import SPACY_MODEL, SPACY_PIPES, installed_spacy, train_spacy
from ..training.raw import interleaved, local_sources
from ..training.sources import local_data
from .options import Lang, Model, Pipes, Size

# The largest input of --full, in rounds.
_FULL = 20


def benchmark(
    lang: Lang = None,
    model: Model = None,
    pipes: Pipes = None,
    size: Size = None,
    text: Annotated[
        Path | None, typer.Option(help="A file with a sentence on each line, or a folder of them.")
    ] = None,
    words: Annotated[int, typer.Option(min=100, help="In each of three rounds.")] = 50_000,
    tuned: Annotated[bool | None, typer.Option(help="Use the int8 path, or not.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Also time other inputs, the command line and training.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Time a pipeline against spaCy's own parser pipeline, on one thread."""

    def loaded() -> Language:
        nlp = load_pipeline(lang, model, pipes, size and size.value, tuned=tuned)
        nlp("A")  # weights are read on first use
        return nlp

    loading, nlp = timing.cpu_seconds(loaded)
    lines, source = benchmark_lines(nlp.lang, text, words * (_FULL if full else 1))
    workload = timing.Workload.of(lines, words=words)
    peer, peer_name = spacy_peer(nlp, workload)
    best = timing.at_its_best(peer, workload.warm_up, workload.paragraphs[0])
    calls = timing.through_calls(nlp), timing.through_calls(peer)
    speeds = {
        "nlp.pipe, paragraphs": timing.compare(timing.through_pipe(nlp), best, workload.paragraphs),
        "nlp(text), sentences": timing.compare(*calls, workload.sentences),
    }
    figures: list[scale.Figure] = []
    if full:
        choice, words = scale.Choice(lang, model, pipes, size and size.value), words * _FULL
        figures += scale.shapes(
            loaded, lambda: spacy_peer(nlp, workload)[0], workload.warm_up, lines, words
        )
        figures += scale.processes(loaded(), choice, lines, words)
    if as_json:
        results = {name: speed._asdict() for name, speed in speeds.items()}
        results |= {name: {"value": value, "unit": unit} for name, value, unit in figures}
        print(json.dumps({"text": source, "peer": peer_name, "loading": loading, **results}))
        return
    print(
        f"Text: {source}\nPeer: {peer_name}\nspacy.blank, loading and first call: {loading:.2f} s\n"
    )
    print(f"{'Tokens per CPU second':<24}{'ours':>10}{'spaCy':>10}{'ratio':>8}")
    for name, speed in speeds.items():
        print(f"{name:<24}{speed.ours:>10,.0f}{speed.peer:>10,.0f}{speed.ratio:>7.2f}x")
    for name, value, unit in figures:
        print(f"{name:<34}{value:>10,.{2 * (value < 100)}f} {unit}")


def benchmark_lines(lang: str, text: Path | None, words: int) -> tuple[list[str], str]:
    """The sentences, and where they come from."""
    if text is None and (data := local_data()) and (data / "raw" / lang).is_dir():
        text = data / "raw" / lang
    if text is None:
        return timing.made_up_lines(lang, words // 2), "made up; give --text FILE to time your own"
    return interleaved(local_sources(text).values()), str(text)


def spacy_peer(nlp: Language, workload: timing.Workload) -> tuple[Language, str]:
    """The peer and its description. Both pipelines are warm afterwards."""
    docs = list(nlp.pipe(workload.warm_up))
    peer, name = installed_spacy(), f"{SPACY_MODEL} ({', '.join(SPACY_PIPES)})"
    if peer is None:
        peer = train_spacy(nlp.lang or "xx", docs, steps=20)
        name = f"spaCy's efficiency config, trained briefly, as {SPACY_MODEL} is not installed"
    timing.through_pipe(peer)(workload.warm_up)
    return peer, name
