"""What a tree remembers of its training columns, so that new rows can be compared with them.

It holds no rows. Edges are rounded deciles, and the only categories are those that splits name.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtengine.data.column import MISSING, NO_LABELS, Attribute
from dtengine.kernels.compiled import Floats, Ints, Longs
from dtengine.settings import WeightKind
from dtengine.tree.nodes import Nodes

UNLISTED_BIN, MISSING_BIN = -2, -1


@dataclass(frozen=True, eq=False)
class Bins:
    """A bin up to each edge or for each label, then one each for the rest, the unlisted and the missing."""

    edges: Floats = field(default_factory=lambda: np.empty(0))
    labels: pd.Index = field(default_factory=lambda: NO_LABELS)

    def __len__(self) -> int:
        return len(self.edges) + len(self.labels) + 3

    def of_values(self, values: NDArray[Any], attribute: Attribute, listed: Ints) -> Longs:
        """Each value's bin. `listed` has the codes of the categories that a split names."""
        if not attribute.kind.coded:
            # For so few edges, comparing with each is several times as fast as a search.
            places = np.isnan(values) * np.min_scalar_type(len(self)).type(len(self) + MISSING_BIN)
            for edge in self.edges:
                places += values > edge
            return places.astype(np.int64)
        # Two places more, for the negative codes.
        by_code = np.full(len(attribute.labels) + 2, len(self) + UNLISTED_BIN)
        own = self.labels.get_indexer(attribute.labels[listed])
        by_code[listed] = np.where(own < 0, len(self.labels), own)
        by_code[MISSING] = len(self) + MISSING_BIN
        return by_code.take(values)


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    bins: Bins
    shares: Floats
    rows: float
    """The effective sample size behind the shares."""
    novelty: float = 0.0
    """The share of rows alone in their category, which is how often a new one is due (Good, 1953)."""


@dataclass(frozen=True, eq=False)
class Profile:
    columns: tuple[ColumnProfile, ...]
    leaf_rows: float
    """The effective sample size behind the leaves' shares."""
    answer_rows: float
    """The same for the target."""
    weights: str = ""
    weight_kind: WeightKind = "survey"
    group: str = ""


def listed_codes(nodes: Nodes, index: int) -> Ints:
    """The categories that the splits on one input name."""
    listing = np.flatnonzero(nodes.n_codes > 0)
    named = nodes.group_code[np.repeat(nodes.attribute[listing] == index, nodes.n_codes[listing])]
    return np.flatnonzero(np.bincount(named)).astype(np.int32)
