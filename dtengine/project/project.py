"""A piece of work: a table, what was chosen about it, and its trees."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dtengine.costs.prices import Costs
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.filters import RowFilter
from dtengine.data.steps.prepare import ColumnChoices, prepare
from dtengine.data.table import Table
from dtengine.edit.refresh import lines_up
from dtengine.errors import DataError, suggestion
from dtengine.evaluation.validation import Validation
from dtengine.grow.problem import Problem
from dtengine.learners.learner import Model
from dtengine.learners.named import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

AS_SAVED = "As it was saved"


@dataclass(frozen=True, eq=False)
class Project:
    source: Table
    """The table as it was read."""
    target: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    """How it was read, and so how further rows are."""
    choices: Mapping[str, ColumnChoices] = field(default_factory=dict)
    row_filter: RowFilter | None = None
    settings: Settings = field(default_factory=Settings)
    costs: Costs = field(default_factory=Costs)
    model: Model | None = None
    shaped: Model | None = None
    """The model as it was last edited by hand, whose locked nodes every rebuild keeps."""
    validation: Validation | None = None
    trees: tuple[NamedTree, ...] = ()

    @cached_property
    def table(self) -> Table:
        """The table as it is analysed."""
        if not self.choices and not self.row_filter:
            return self.source
        return prepare(self.source, self.choices, self.row_filter or ())

    def tree(self, name: str | None = None) -> Tree:
        """The tree that was on screen, or one kept under a name, ready to score and export."""
        models = {each.name: each.model for each in self.trees}
        if name is not None and name not in models:
            others = suggestion(name, models) if models else "It has no named trees."
            raise DataError(f"The project has no tree named “{name}”. {others}")
        if (model := self.model if name is None else models[name]) is None:
            raise DataError("The project was saved without a tree. Open it, let the tree grow, and save it.")
        return model.tree


def ready_to_edit(project: Project, progress: Progress = SILENT) -> Project:
    """Editing finds a tree's inputs by position. A tree whose inputs are not those that the table gives today
    joins the named trees, and leaves its place to one that is grown around its locked nodes.
    """
    model = project.model
    if model is None or _fits_the_table(project, model, progress):
        return project
    name, taken = AS_SAVED, {each.name for each in project.trees}
    while name in taken:
        name += " again"
    kept = NamedTree(name, model.tree.target.name, project.settings, project.costs, model)
    return replace(project, model=None, validation=None, trees=(*project.trees, kept))


def _fits_the_table(project: Project, model: Model, progress: Progress) -> bool:
    try:
        problem = Problem.of(project.table, project.target or "", project.settings, project.costs, progress)
    except DataError:
        return False
    trees = [model.tree, *([model.curve.path.full] if model.curve else [])]
    return all(lines_up(tree, problem) for tree in trees)
