"""Everything but the weights that it takes to rebuild a network. Stored as JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Sizes:
    rows: int
    width: int
    hidden: int
    depth: int
    arc_width: int
    label_width: int
    tag_width: int
    context_width: int = 0


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """What a network can predict, as found in its training data.

    deprels: without `root`
    bundles: UPOS and features, as in `NOUN|Case=Dat`
    tags: XPOS
    treebanks: the first is the one whose convention is written
    contractions: folded tokens that always stand for the given words
    endings: folded endings that can be words of their own, with the length of each word
    hyphens: whether tokens are always cut at their hyphens
    verb_stems: Turkish stems, from which no tense is split
    """

    deprels: list[str]
    bundles: list[str]
    tags: list[str]
    treebanks: list[str]
    contractions: dict[str, list[str]]
    endings: dict[str, list[int]]
    hyphens: bool
    splits: int
    verb_stems: list[str] = field(default_factory=list)
