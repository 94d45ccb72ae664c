"""Trains a component's segmenter alone: on laid-out raw text, and on a treebank's words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.util import fix_random_seed
from tqdm import trange

from ..corpus.tokens import Tokens
from ..corpus.words import canonical
from ..inputs.batches import read_reference
from ..inputs.inventory import collect_inventory
from ..inputs.targets import segmentation_targets, unit_targets
from ..inputs.type_cache import IS_WORD, TypeCache
from ..inputs.units import find_units
from ..lang.splitting import ENDING, KEEP, LAST_MARK, MAX_ENDING
from ..lang.turkish_clitics import may_have_clitic, possible_cuts
from ..nn.catalog import build_network, with_segmenter
from ..nn.losses import IGNORE
from ..nn.segmenter import SegmentationTargets
from ..pipes.base import NetworkPipe
from .counted import Counts
from .pages import Pages, starts_of
from .readers import create_conllu_reader, create_mixture_reader, endless

STEPS = 4000
_SIZES = {"segmenter_rows": 2**16, "segmenter_hidden": 128, "segmenter_sees_stems": True}
# What one step learns from.
_PAGES, _PARAGRAPHS, _GOLD_PARAGRAPHS = 12, 32, 3
_RATE, _WARMUP, _DROPOUT, _DECAY = 0.006, 50, 0.3, 0.1
# The pages have more hard starts than real text, most of all after a bare word.
_EXCESS, _UNMARKED_EXCESS = 0.4, 1.8
_MOST_LINES, _MADE_UP_ABBREVIATIONS = 80_000, 300


def train_segmenter(
    component: NetworkPipe, corpus: Path, sources: dict[str, list[str]], *, steps: int
) -> None:
    """Give the component a new segmenter.

    sources: raw lines by the name of their file. One that ends in `_train` is the text of a
        treebank's training set, whose lines are taken for its sentences as they are.
    """
    fix_random_seed(0)
    nlp, random, old = spacy.blank(component.vocab.lang), Random(0), component.network
    read = create_conllu_reader(corpus / "train.conllu", related=corpus / "related")
    inventory = collect_inventory((x.reference for x in read(nlp)), component.vocab.lang)
    network = with_segmenter(old, build_network(replace(old.sizes, **_SIZES), inventory))  # type: ignore[arg-type]
    component.weights.shim.hold(network)

    segmenter: Any = network.segmenter
    segmenter.train()
    segmenter.embedding.dropout.p = _DROPOUT
    optimizer = torch.optim.AdamW(
        segmenter.parameters(), _RATE, (0.9, 0.99), weight_decay=_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda i: min((i + 1) / _WARMUP, 1 - i / steps)
    )
    texts = _texts(nlp, sources, random)
    gold = endless(create_mixture_reader(corpus / "train.conllu"), nlp)
    for _ in trange(steps, unit="step", disable=None):
        type_cache = component.cache.type_cache()
        reference = read_reference(list(islice(gold, _GOLD_PARAGRAPHS)), inventory, type_cache)
        batches = [_raw_targets(nlp, next(texts), type_cache)]
        batches += [segmentation_targets(reference)] if reference else []
        for batch in batches:
            (segmenter.loss(batch) / sum(len(x.starts) for x in batches)).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    component.cache.type_cache().forget_vectors()


def _texts(nlp: Language, sources: dict[str, list[str]], random: Random) -> Iterator[list[str]]:
    """The texts of each step, with START before their sentences."""
    lang = nlp.lang or ""
    sources = {name: random.sample(x, min(len(x), _MOST_LINES)) for name, x in sources.items()}
    counts = Counts((line for lines in sources.values() for line in lines), lang)
    treebank = [
        line for name, lines in sources.items() if name.endswith("_train") for line in lines
    ]
    sentences = [
        [x for line in lines for x in counts.sentences(line) if counts.is_whole(x)]
        for lines in sources.values()
    ]
    sentences = list(filter(None, sentences))
    # Users add abbreviations to the tokenizer, which the segmenter has then never seen.
    words = [
        x
        for own in sentences
        for line in own[:200]
        for x in line.split()
        if len(x) > 7 and x.isalpha()
    ]
    made_up = {
        f"{x[: random.randint(2, 5)]}{random.choice('fgklpv')}."
        for x in random.choices(words or ["Abteilung"], k=_MADE_UP_ABBREVIATIONS)
    }
    tokenizer: Any = nlp.tokenizer
    for text in sorted(made_up):
        tokenizer.add_special_case(text, [{"ORTH": text}])
    tokenizer.max_cache_size = 10**6
    counted = [f"{word}." for word in counts.abbreviations if len(word) > 1]
    pages = Pages(sentences, sorted([*made_up, *counted]), lang, random)
    while True:
        plain = [pages.paragraph(treebank) for _ in range(_PARAGRAPHS)]
        yield [*(pages.page() for _ in range(_PAGES)), *plain]


def _raw_targets(nlp: Language, pages: list[str], type_cache: TypeCache) -> SegmentationTargets:
    texts, offsets = zip(*map(starts_of, pages), strict=True)
    tokens = Tokens.of(list(map(nlp.make_doc, texts)))
    is_start = [
        np.isin(tokens.offset[a:b], own)
        for a, b, own in zip(tokens.bounds, tokens.bounds[1:], offsets, strict=False)
    ]
    units = find_units(tokens, type_cache)
    used, places = np.unique(units.types, return_inverse=True)
    splits = np.array([_split_by_rule(type_, type_cache) for type_ in used.tolist()])[places]
    targets = unit_targets(units, type_cache, np.concatenate(is_start)[units.token] * 1, splits)
    is_unmarked = np.roll(type_cache.facts[units.types, IS_WORD], 1) & ~units.is_broken
    return targets._replace(excess=(_EXCESS + _UNMARKED_EXCESS * is_unmarked).astype(np.float32))


def _split_by_rule(type_: int, type_cache: TypeCache) -> int:
    """The split of a type in raw text, or IGNORE where only a treebank can tell."""
    text, splitter = type_cache.texts[type_], type_cache.splitter
    if parts := type_cache.settled.get(type_):
        # The grammar's cuts teach those of the words that it does not know.
        size = len(text) - len(parts[0].form)
        return ENDING + size if splitter.clitics and size <= MAX_ENDING else IGNORE
    if text.isalnum() or not type_cache.facts[type_, IS_WORD]:
        is_open = (
            splitter.clitics
            and may_have_clitic(text)
            and possible_cuts(text, splitter.clitics) != {()}
        )
        return IGNORE if is_open else KEEP
    return IGNORE if "-" in text or splitter.split(canonical(text), LAST_MARK) else KEEP
