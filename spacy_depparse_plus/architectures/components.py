"""The architectures of the components other than the parsers."""

from collections.abc import Collection
from typing import Any

from ..nn import attachment
from ..nn.labeler import ORDERS
from ..nn.rankers import KINDS
from .model import architecture


def _chosen(setting: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise ValueError(f"{setting} must be one of {list(choices)}, not {value!r}.")
    return value


# Those of the default parser, whose weights a guide can then start from.
_GUIDE = {"arc_width": 128, "label_width": 32}


@architecture
def history_labeler(
    *, order: str = "breadth_first", history_width: int = 62, guided: bool = True
) -> dict[str, Any]:
    """Labels each arc with a view of the others (the German thesis, 5.2).

    order: "linear" or "breadth_first" for a BiLSTM in that order, "tree" for a top-down
        tree LSTM, or "local" for no history.
    history_width: of the LSTM, by direction. An arc's vector is twice as wide.
    guided: a biaffine labeler proposes labels, which the history sees and corrects. The
        thesis has no such guide.
    """
    kind = _chosen("order", order, ORDERS)
    return {"kind": kind, "top_width": history_width, "guided": guided, **_GUIDE}


@architecture
def tree_reranker(
    *, kind: str = "gcn", node_width: int = 96, layers: int = 2, guided: bool = False
) -> dict[str, Any]:
    """Scores whole trees (the German thesis, 7.2).

    kind: "gcn", "rcnn", "rcnn_shared" or the generative "iornn". With `depth` 0, no BiLSTM
        stands before it, which the IORNN requires.
    node_width: of a node's vectors.
    layers: of the GCN.
    guided: add the log probabilities of a second biaffine parser's arcs and labels. It learns
        from every gold arc, and so trains the encoder faster. The thesis has no such guide.
    """
    sizes = {"top_width": node_width, "top_depth": layers, "guided": guided, **_GUIDE}
    return {"kind": _chosen("kind", kind, KINDS), **sizes}


@architecture
def field_tagger(*, field_width: int = 64) -> dict[str, Any]:
    """Tags topological fields with a CRF (the German thesis, 6.3.2).

    field_width: of the layer between the encoder and the CRF.
    """
    return {"kind": "fields", "top_width": field_width}


@architecture
def phrase_attacher(*, kind: str = "pp_biaffine", arc_width: int = 128) -> dict[str, Any]:
    """Scores the heads of prepositional phrases (the German thesis, 6.2.2 and 6.4).

    kind: "pp_biaffine" takes every word as a candidate. "pp_rep" takes those that the field
        rules allow, and learns with the hinge loss; the thesis gives it `depth` 0.
    arc_width: of the biaffine product, or of the hidden layer.
    """
    return {"kind": _chosen("kind", kind, attachment.KINDS), "arc_width": arc_width}
