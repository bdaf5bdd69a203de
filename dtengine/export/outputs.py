"""The columns that scored rows get, under the same names in files, SQL, Python and PMML."""

from typing import Any

import numpy as np

from dtengine.data.text import label_text
from dtengine.tree.tree import Tree

DECIMALS = 8
"""Of a probability. Rounding hides the tiny amount that is added to break a tie between classes."""


def probability_names(tree: Tree) -> list[str]:
    return [f"probability_{label_text(each)}" for each in tree.classes]


def node_outputs(tree: Tree) -> dict[str, list[Any]]:
    """Each column's value for a row that ends at each node. A node with no action has None."""
    shares = tree.estimates.round(DECIMALS).T.tolist()
    return {
        "prediction": tree.target.values(tree.decisions).tolist(),
        "node": np.arange(len(tree)).tolist(),
        **dict(zip(probability_names(tree), shares, strict=False)),
        **({"action": [each or None for each in tree.actions]} if tree.actions else {}),
    }
