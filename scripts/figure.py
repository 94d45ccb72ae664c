"""The plot of accuracy against speed."""

from pathlib import Path
from typing import Any

from spacy_depparse_plus.extras import require

# As published for UDPipe 2 on UD 2.17, from gold words.
_PUBLISHED = {"German GSD": 86.16, "Turkish BOUN": 74.00}
_PEERS = ("spaCy", "UDPipe 1")


def draw(results: dict[str, list[dict[str, Any]]], output: Path) -> None:
    """Draw accuracy against speed into an image file.

    `results` holds the rows of `comparison.measure` by treebank.
    """
    figure = require("matplotlib.figure", "compare").Figure((10, 4.2), layout="constrained")
    for axes, (treebank, rows) in zip(
        figure.subplots(1, len(results)), results.items(), strict=True
    ):
        for row in rows:
            point, is_peer = (row["speed"], row["gold_words"]), row["system"] in _PEERS
            axes.plot(*point, "s" if is_peer else "o", color="dimgray" if is_peer else "tab:blue")
            axes.annotate(row["system"], point, (0, -15), textcoords="offset points", ha="center")
        published = "UDPipe 2 as published, on the full training set"
        axes.axhline(_PUBLISHED[treebank], color="gray", linestyle=":", label=published)
        axes.set(title=treebank, xscale="log", xlim=(0.02, 10), ylabel="LAS on gold words")
        axes.set_xticks([0.1, 0.25, 0.5, 1, 2, 4], ["0.1x", "0.25x", "0.5x", "1x", "2x", "4x"])
        axes.set_xlabel("speed on one core, relative to de_core_news_sm")
        axes.margins(y=0.25)
        axes.legend(loc="lower left", frameon=False)
    figure.savefig(output, dpi=100)
