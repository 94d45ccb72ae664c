"""How strongly a head, a preposition and its object go together (the German thesis, 6.2.2).

Words are hashes. The counts of all words, pairs and triples are one sorted table of 32-bit
keys, with a byte for the logarithm of each count.
"""

import numpy as np
from numpy.typing import NDArray

from ..trees.arrays import Floats, Ints
from .hashing import combined

SCORES = 5
# Of head, preposition and object. The first, with none of them, counts all triples.
_EVENTS = (), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)
_STEPS_PER_NAT = 16
# Events seen once are not stored, so this stands for none as well.
_UNSEEN = np.log(0.5)

Keys = NDArray[np.int32]
Levels = NDArray[np.uint8]


def _keys(triples: Ints) -> Keys:
    """The key of each event that a triple counts for.

    triples: (n, 3) -> (events, n)
    """
    columns = [(np.full(len(triples), i), *triples.T[list(x)]) for i, x in enumerate(_EVENTS)]
    return np.stack([combined(*parts) for parts in columns]).astype(np.int32)


def count_triples(triples: Ints) -> tuple[Keys, Levels]:
    keys, counts = np.unique(_keys(triples), return_counts=True)
    levels = (np.log(counts) * _STEPS_PER_NAT).round().clip(max=255).astype(np.uint8)
    return keys[counts > 1], levels[counts > 1]


def association_scores(triples: Ints, keys: Keys, levels: Levels) -> Floats:
    """How strongly the words of each triple go together.

    (n, SCORES): the normalised PMI of the head with the preposition, with the object and
    with both; the interaction information; and the total correlation. A score is 0 where
    one of its parts is unknown.
    """
    wanted = _keys(triples)
    places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    seen = keys[places] == wanted
    counts = np.where(seen, levels[places] / _STEPS_PER_NAT, _UNSEEN)
    _, h, p, o, hp, ho, po, hpo = counts - counts[0]
    _, has_h, has_p, has_o, _, _, has_po, has_all = seen

    def npmi(joint: np.ndarray, other: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
        # Two rare words that were never seen together are not thereby associated.
        pmi = joint - h - other
        return np.where(is_seen, pmi, pmi.clip(max=0)) / -joint.clip(max=-1e-6)

    scores = [
        npmi(hp, p, seen[4]) * (has_h & has_p),
        npmi(ho, o, seen[5]) * (has_h & has_o),
        npmi(hpo, po, has_all) * (has_h & has_po),
        (hp + ho + po - h - p - o - hpo) * has_all,
        (hpo - h - p - o) * has_all,
    ]
    return np.stack(scores, 1).astype(np.float32)
