"""From Examples to the arrays that a network learns from.

The parser learns on the reference's words and sentences. The segmenter learns to find
them from the predicted Doc's tokens.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from spacy.training import Example

from ..corpus.annotate import Tokens
from ..corpus.words import WordTable, canonical, read_words
from ..lang.spelling import normalise
from ..lang.splitting import KEEP, SPLITS
from ..nn.losses import IGNORE
from ..nn.parser import Analysis, SegmentationTargets, TrainingBatch
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN, Ints, offsets
from .inventory import MAIN, bundles_of, treebank_of
from .lexicon import IS_SETTLED, LENGTH, Lexicon
from .segmentation import MAX_WORDS
from .units import Units, find_units


def training_batch(
    examples: Sequence[Example], inventory: Inventory, lexicon: Lexicon
) -> tuple[TrainingBatch, Ints, list[str]] | None:
    """The batch, and each word's predicted token and spelling. None if there are no words."""
    tables = [read_words(example.reference) for example in examples]
    table = _joined(tables)
    if not table.form:
        return None
    bounds = np.array(table.bounds)
    if (longest := np.diff(bounds).max()) > MAX_WORDS:
        raise ValueError(f"A training sentence has {longest} words; the limit is {MAX_WORDS}.")
    names = [treebank_of(example.reference) for example in examples]
    sizes = [len(table.form) for table in tables]
    treebanks = _numbered(names, inventory.treebanks).clip(min=0).repeat(sizes)
    is_main = np.array([name == MAIN for name in names]).repeat(sizes)

    units = find_units(Tokens.of([example.predicted for example in examples]), lexicon)
    unit_chars, word_chars = offsets(lexicon.facts[units.types, LENGTH]), table.char_bounds()
    if unit_chars[-1] != word_chars[-1]:
        raise ValueError("An Example's predicted and reference Docs have different texts.")
    # The later words of a multiword token have no characters, and belong to the first.
    opens = np.array([bool(surface) for surface in table.surface])
    word_chars = word_chars[:-1][opens][opens.cumsum() - 1]
    unit = unit_chars[:-1].searchsorted(word_chars, "right") - 1
    starts = np.isin(unit_chars[:-1], word_chars[bounds[:-1]])
    has_sentences = [example.reference.has_annotation("SENT_START") for example in examples]
    starts_known, splits_known = np.zeros((2, len(starts)), bool)
    starts_known[unit], splits_known[unit] = np.repeat(has_sentences, sizes), is_main

    splits = _splits(table, units, unit, lexicon)
    word_types = lexicon.of_texts(table.form)
    used, types = np.unique(np.concatenate([word_types, units.types]), return_inverse=True)
    segmentation = SegmentationTargets(
        types=types[len(unit) :],
        spaced=units.spaced,
        block=units.block,
        starts=np.where(units.free & starts_known, starts, IGNORE),
        # A related treebank may leave whole what the main one splits, so only its splits count.
        splits=np.where(splits_known | (splits != KEEP), splits, IGNORE),
    )
    gold = _gold(table, inventory, is_main)
    batch = TrainingBatch(
        lexicon.hashes[used], types[: len(unit)], treebanks, bounds, gold, segmentation
    )
    return batch, units.token[unit], [lexicon.spellings[i] for i in word_types.tolist()]


def _joined(tables: list[WordTable]) -> WordTable:
    heads: list[int] = []
    bounds = [0]
    for table in tables:
        first = len(heads)
        heads += [head if head == UNKNOWN else head + first for head in table.head]
        bounds += [bound + first for bound in table.bounds[1:]]
    columns = [list(chain.from_iterable(column)) for column in list(zip(*tables, strict=True))[:-2]]
    return WordTable(*columns, heads, bounds)  # type: ignore[arg-type, call-arg]


def _gold(table: WordTable, inventory: Inventory, is_main: np.ndarray) -> Analysis:
    if new := set(table.deprel) - {"", "root", *inventory.deprels}:
        raise ValueError(
            f"The parser was initialized without the labels {sorted(new)}. Initialize it on all "
            "of the training data; for a streamed corpus, set `corpus` in its [initialize] block."
        )
    heads, bounds = np.array(table.head), np.array(table.bounds)
    sentence = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
    attached = (heads != UNKNOWN) & (sentence[heads] == sentence)
    has_upos = np.array([bool(upos) for upos in table.upos])
    # Some treebanks give XPOS to some words only, so a tagged word's lack of one is a label.
    has_tag = is_main & (has_upos | np.array([bool(tag) for tag in table.xpos]))
    return Analysis(
        heads=np.where(attached, heads, IGNORE),
        deprels=np.where(attached, _numbered(table.deprel, inventory.deprels), IGNORE),
        bundles=np.where(has_upos, _numbered(bundles_of(table), inventory.bundles), IGNORE),
        tags=np.where(has_tag, _numbered(table.xpos, inventory.tags), IGNORE),
    )


def _numbered(values: Sequence[str], labels: list[str]) -> Ints:
    numbers = {label: i for i, label in enumerate(labels)}
    return np.array([numbers.get(value, IGNORE) for value in values])


def _splits(table: WordTable, units: Units, unit: Ints, lexicon: Lexicon) -> Ints:
    """For each unit, the split that gives the reference's words, or IGNORE."""
    first = offsets(np.bincount(unit, minlength=len(units.types)))
    decided = units.given | (lexicon.facts[units.types, IS_SETTLED] > 0)
    splits = np.where(decided, IGNORE, KEEP)
    for i in ((np.diff(first) > 1) & ~decided).nonzero()[0].tolist():
        text = canonical(lexicon.texts[units.types[i]])
        wanted = list(map(normalise, table.form[first[i] : first[i + 1]]))
        results = (lexicon.splitter.split(text, kind) or [] for kind in range(SPLITS))
        forms = [[normalise(part.form) for part in parts] for parts in results]
        splits[i] = forms.index(wanted) if wanted in forms else IGNORE
    return splits
