"""The parsers' architectures. `biaffine_parser` is depparse_plus.BiaffineParser.v1, and so on."""

from typing import Any

from .model import architecture


@architecture
def biaffine_parser(
    *, arc_width: int = 128, label_width: int = 32, tag_width: int = 96
) -> dict[str, Any]:
    """Deep biaffine arcs and labels (Dozat and Manning 2017).

    arc_width, label_width: of the layers that feed each scorer. The cost of labels grows
        with the square of `label_width`.
    tag_width: of the tagger's layer; 0 predicts no tags.
    """
    return {"kind": "biaffine", **locals()}


@architecture
def head_selection_parser(
    *, arc_width: int = 96, label_width: int = 256, tag_width: int = 96
) -> dict[str, Any]:
    """Head selection with a label MLP (Zhang et al. 2017).

    arc_width, label_width: of the one hidden layer of each.
    tag_width: of the tagger's layer; 0 predicts no tags.
    """
    return {"kind": "head_selection", **locals()}


@architecture
def stack_pointer_parser(
    *,
    decoder_width: int = 96,
    guided: bool = True,
    arc_width: int = 128,
    label_width: int = 32,
    tag_width: int = 96,
) -> dict[str, Any]:
    """Top-down pointing with an LSTM decoder (Ma et al. 2018).

    decoder_width: of the decoder and of its pointer.
    guided: add the log probabilities of a biaffine arc scorer to the pointer's scores. It
        then learns faster. The published parsers have no such guide.
    arc_width, label_width, tag_width: as for depparse_plus.BiaffineParser.v1.
    """
    widths = {"arc_width": arc_width, "label_width": label_width, "tag_width": tag_width}
    return {"kind": "stack_pointer", "top_width": decoder_width, "guided": guided, **widths}
