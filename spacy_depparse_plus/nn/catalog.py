"""Builds networks from their sizes."""

import copy
from dataclasses import replace

from . import attachment, field_tagger, labeler, parser, rankers, reranker
from .network import Network
from .spec import Inventory, Sizes

NETWORKS: dict[str, type[Network]] = {
    **dict.fromkeys(parser.KINDS, parser.ParserNetwork),
    **dict.fromkeys(labeler.ORDERS, labeler.LabelerNetwork),
    **dict.fromkeys(rankers.KINDS, reranker.RerankerNetwork),
    **dict.fromkeys(attachment.KINDS, attachment.AttachmentNetwork),
    "fields": field_tagger.FieldNetwork,
}


def with_segmenter(network: Network, donor: Network) -> Network:
    """A copy of `network` with the donor's segmenter, and with its conventions for words."""
    network = copy.deepcopy(network)
    network.segmenter = copy.deepcopy(donor.segmenter)
    sizes = {name: x for name, x in vars(donor.sizes).items() if name.startswith("segmenter_")}
    conventions = {
        x: getattr(donor.inventory, x) for x in ("clitics", "contractions", "endings", "hyphens")
    }
    network.sizes = replace(network.sizes, **sizes)
    network.inventory = replace(network.inventory, **conventions)
    return network


def build_network(sizes: Sizes, inventory: Inventory) -> Network:
    return NETWORKS[sizes.kind](sizes=sizes, inventory=inventory)
