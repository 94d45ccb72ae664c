"""Networks that score whole trees (the German thesis, 7.2).

Each maps word vectors (words, width) and `Nodes` to one score per node. A tree's score is
the sum over its nodes.
"""

from .gcn import GatedGCN
from .iornn import IORNN
from .rcnn import RCNN

KINDS = {"gcn": GatedGCN, "rcnn": RCNN, "rcnn_shared": RCNN, "iornn": IORNN}
