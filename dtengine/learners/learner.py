"""What every way of making a tree must say about itself."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from dtengine.grow.grower import Growth, grow
from dtengine.grow.problem import Problem, Searches
from dtengine.grow.task import GrowTask
from dtengine.progress import Progress
from dtengine.prune.size_curve import SizeCurve, size_curve
from dtengine.settings import Settings
from dtengine.tree.split import Split
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    """A tree and how it came about."""

    tree: Tree
    settings: Settings
    """With the method's own values filled in."""
    curve: SizeCurve | None = None
    """Only where cross-validation chose the size."""
    holdout_fingerprint: str = ""
    """That of the rows kept aside, if no choice in the tree, by hand or not, has seen them."""
    searches: Searches = field(default_factory=dict)
    """Its own search, and those of its folds once it has been validated. They are not saved."""

    @classmethod
    def of(cls, problem: Problem, tree: Tree, curve: SizeCurve | None = None) -> "Model":
        return cls(tree, problem.settings, curve, problem.holdout_fingerprint, problem.searches)

    @property
    def is_edited(self) -> bool:
        return bool(self.tree.nodes.locked[0])


class Learner(ABC):
    """It keeps a problem's locked nodes and limits. The first in `fit.LEARNERS` that suits a problem gets it."""

    doing = "Growing and pruning the tree"
    is_greedy = False
    """Whether each split is the best one taken alone, and not chosen for the sake of the whole tree."""

    @abstractmethod
    def suits(self, problem: Problem) -> bool: ...

    @abstractmethod
    def fit(self, problem: Problem, progress: Progress) -> Model: ...

    def size_curve(self, problem: Problem, progress: Progress) -> SizeCurve:
        """The sizes that the setting `leaves` picks from."""
        return size_curve(problem, progress)

    def grow(self, tasks: Sequence[GrowTask], progress: Progress) -> list[Growth]:
        """Unpruned, for growing by hand and for a node's competitor splits."""
        return grow(tasks, progress)

    def lenient(self, problem: Problem) -> Problem | None:
        """If it refuses splits that could be chance: the problem in which it takes them."""
        return problem.using(penalize_cuts=False) if problem.settings.penalize_cuts else None

    def test_basis(self, task: GrowTask, index: int, split: Split) -> tuple[float, float]:
        """`Nodes.test_basis` for a split of the task's rows that was chosen by hand."""
        return math.nan, math.nan

    def preview(self, problem: Problem, progress: Progress) -> Model | None:
        """A tree to show meanwhile, if `fit` is much slower."""
        return None
