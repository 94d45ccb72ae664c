"""The right answers that a network learns.

The parser learns on the reference's words and sentences. The segmenter learns to find
them from the predicted Doc's tokens.
"""

import numpy as np

from ..corpus.words import canonical
from ..lang.spelling import normalise
from ..lang.splitting import KEEP, SPLITS
from ..nn.losses import IGNORE
from ..nn.parser import Annotation
from ..nn.segmenter import SegmentationTargets
from ..nn.spec import Inventory
from ..trees.arrays import UNKNOWN, Bools, Ints, offsets, run_of
from .batches import Reference, numbered
from .inventory import MAIN, bundles_of, treebank_of
from .type_cache import IS_SETTLED, TypeCache
from .units import Units


def gold_arcs(
    reference: Reference, inventory: Inventory, *, strict: bool = True
) -> tuple[Ints, Ints]:
    """Heads and labels, (words,). IGNORE marks what is not annotated, and the root's label."""
    table = reference.table
    if strict and (new := set(table.deprel) - {"", "root", *inventory.deprels}):
        raise ValueError(
            f"The component was initialized without the labels {sorted(new)}. Initialize it on "
            "all of the training data; for a streamed corpus, set `corpus` in its [initialize] "
            "block."
        )
    heads, sentence = np.asarray(table.head), run_of(reference.text.bounds)
    attached = (heads != UNKNOWN) & (sentence[heads] == sentence)
    deprels = numbered(table.deprel, inventory.deprels)
    return np.where(attached, heads, IGNORE), np.where(attached, deprels, IGNORE)


def gold_annotation(reference: Reference, inventory: Inventory) -> Annotation:
    table = reference.table
    has_upos = np.array([bool(upos) for upos in table.upos])
    # Some treebanks give XPOS to some words only, so a tagged word's lack of one is a label.
    has_tag = _is_main(reference) & (has_upos | np.array([bool(tag) for tag in table.xpos]))
    return Annotation(
        *gold_arcs(reference, inventory),
        bundles=np.where(has_upos, numbered(bundles_of(table), inventory.bundles), IGNORE),
        tags=np.where(has_tag, numbered(table.xpos, inventory.tags), IGNORE),
    )


def segmentation_targets(reference: Reference) -> SegmentationTargets:
    units, unit, text = reference.units, reference.unit, reference.text
    starts = np.isin(reference.unit_chars, reference.word_chars[text.bounds[:-1]])
    has_sentences = np.array([x.reference.has_annotation("SENT_START") for x in reference.examples])
    starts_known, splits_known = np.zeros((2, len(starts)), bool)
    starts_known[unit], splits_known[unit] = has_sentences[reference.doc_of], _is_main(reference)
    splits = _splits(reference)
    # A related treebank may leave whole what the main one splits, so only its splits count.
    splits = np.where(splits_known | (splits != KEEP), splits, IGNORE)
    return unit_targets(units, text.type_cache, np.where(starts_known, starts, IGNORE), splits)


def unit_targets(
    units: Units, type_cache: TypeCache, starts: Ints, splits: Ints
) -> SegmentationTargets:
    """What the segmenter is to learn about some units.

    starts, splits: (units,). Starts that are not the segmenter's choice are ignored.
    """
    used, types = np.unique(units.types, return_inverse=True)
    tokens = units.for_segmenter()._replace(types=types)
    return SegmentationTargets(
        type_cache.hashes[used], tokens, np.where(units.free, starts, IGNORE), splits
    )


def _is_main(reference: Reference) -> Bools:
    names = [treebank_of(example.reference) for example in reference.examples]
    return np.array([name == MAIN for name in names])[reference.doc_of]


def _splits(reference: Reference) -> Ints:
    """For each unit, the split that gives the reference's words, or IGNORE."""
    units, type_cache = reference.units, reference.text.type_cache
    first = offsets(np.bincount(reference.unit, minlength=len(units.types)))
    decided = units.given | (type_cache.facts[units.types, IS_SETTLED] > 0)
    splits = np.where(decided, IGNORE, KEEP)
    for i in ((np.diff(first) > 1) & ~decided).nonzero()[0].tolist():
        text = canonical(type_cache.texts[units.types[i]])
        wanted = list(map(normalise, reference.table.form[first[i] : first[i + 1]]))
        results = (type_cache.splitter.split(text, kind) or [] for kind in range(SPLITS))
        forms = [[normalise(part.form) for part in parts] for parts in results]
        splits[i] = forms.index(wanted) if wanted in forms else IGNORE
    return splits
