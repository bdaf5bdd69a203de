"""A tree and how it came about."""

from dataclasses import dataclass, field

from dtengine.grow.problem import Searches
from dtengine.prune.path import PruningPath
from dtengine.prune.size_curve import SizeCurve
from dtengine.settings import Settings
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree
    settings: Settings
    """With the method's own values filled in."""
    curve: SizeCurve | None = None
    """Only where cross-validation chose the size."""
    holdout_fingerprint: str = ""
    """The digest of the rows kept aside, if no choice in the tree, by hand or not, has seen them."""
    ladder: PruningPath | None = None
    """The other sizes of a searched tree."""
    searches: Searches = field(default_factory=dict)
    """Those of its folds too, once it has been validated. They are not saved."""

    @property
    def is_edited(self) -> bool:
        return bool(self.tree.nodes.locked[0])
