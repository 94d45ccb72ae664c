"""Which network has which scorer."""

from . import attachment, field_tagger, labeler, parser, rankers, reranker
from .network import Network
from .spec import Inventory, Sizes

NETWORKS: dict[str, type[Network]] = {
    **dict.fromkeys(parser.SCORERS, parser.ParserNetwork),
    **dict.fromkeys(labeler.ORDERS, labeler.LabelerNetwork),
    **dict.fromkeys(rankers.SCORERS, reranker.RerankerNetwork),
    **dict.fromkeys(attachment.SCORERS, attachment.AttachmentNetwork),
    "fields": field_tagger.FieldNetwork,
}


def build_network(sizes: Sizes, inventory: Inventory) -> Network:
    return NETWORKS[sizes.scorer](sizes=sizes, inventory=inventory)
