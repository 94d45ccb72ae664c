"""Everything but the weights that it takes to rebuild a network. Stored as JSON.

A field that a stored spec lacks takes its default here, so defaults never change.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class EncoderSizes:
    """The sizes of a network's embedding, encoder and segmenter.

    `architectures/model.py` explains those that a config sets.

    context_width: the width of the tok2vec's output.
    vector_width: the width of the pretrained vectors.
    """

    rows: int
    width: int
    hidden: int
    depth: int
    encoder: str = "bilstm"
    attention_heads: int = 0
    reach: int = 0
    features: dict[str, int] = field(default_factory=dict)
    context_width: int = 0
    vector_width: int = 0
    segmenter_rows: int = 2**14
    segmenter_hidden: int = 64
    segmenter_sees_stems: bool = False


@dataclass(frozen=True, kw_only=True)
class Sizes(EncoderSizes):
    """The sizes of a whole network: its encoder, and the part on top of it.

    kind: names that part, and decides which of the other sizes count
    top_width, top_depth: the width and the layers of its decoder, history or ranker
    """

    kind: str = "biaffine"
    arc_width: int = 0
    label_width: int = 0
    tag_width: int = 0
    top_width: int = 0
    top_depth: int = 0
    guided: bool = False
    associations: int = 0


@dataclass(frozen=True, kw_only=True)
class Inventory:
    """What a network can read and predict, as found in its training data.

    deprels: without `root`
    bundles: UPOS and features, as in `NOUN|Case=Dat`
    tags: XPOS
    treebanks: the first is the one whose convention is written
    contractions: folded tokens that always stand for the given words
    endings: folded endings that can be words of their own, with the length of each word
    hyphens: whether tokens are always cut at their hyphens
    clitics: the kinds of Turkish clitic that are cut off wherever the grammar finds them
    lemma_words, lemma_endings: those of a Lemmatizer; without endings there are no lemmas
    is_valid_ud: whether its training trees obey the validator's rules, so that its own must too
    fields: topological ones
    symbols: by word feature, the words, characters or tags that have a vector
    """

    deprels: list[str]
    bundles: list[str]
    tags: list[str]
    treebanks: list[str]
    contractions: dict[str, list[str]]
    endings: dict[str, list[int]]
    hyphens: bool
    splits: int
    clitics: list[str] = field(default_factory=list)
    lemma_words: dict[str, str] = field(default_factory=dict)
    lemma_endings: dict[str, str] = field(default_factory=dict)
    is_valid_ud: bool = False
    fields: list[str] = field(default_factory=list)
    symbols: dict[str, list[str]] = field(default_factory=dict)
