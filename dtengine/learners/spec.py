"""What defines a tree, apart from its rows. It imports no kernels, so the window can show a table before them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from dtengine.costs.prices import Costs
from dtengine.data.kinds import Role
from dtengine.data.recipe import Recipe
from dtengine.data.roles import choose_inputs, weight_column
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.prepare import ColumnChoices
from dtengine.data.table import Table
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress
from dtengine.settings import Settings

if TYPE_CHECKING:
    from dtengine.decide.policy import Policy
    from dtengine.evaluation.validation import Validation
    from dtengine.learners.learner import Model


@dataclass(frozen=True)
class TreeSpec:
    """The same spec on the same rows gives the same tree."""

    target: str = ""
    """Empty until one is chosen."""
    settings: Settings = field(default_factory=Settings)
    costs: Costs = field(default_factory=Costs)
    inputs: Mapping[str, Recipe] | None = None
    """The columns to learn from, and how each is prepared. None leaves both to the dataset's choices."""
    locks: "Model | None" = None
    """The model as it was last edited by hand. Every build keeps its locked nodes."""
    actions: "Model | None" = None
    """The model on which actions were last named. Every later tree takes its actions from this one."""
    test: Table | None = None
    """The rows of a test file. If there are any, they give the tree's figures."""

    def build(self, table: Table, progress: Progress = SILENT) -> "Model":
        """From a table that was prepared with `choices_in`, if the spec names its inputs."""
        from dtengine.learners.fit import build

        return self.acting(build(table, self.target, self.settings, self.costs, progress, self.locks), table)

    def acting(self, model: "Model", table: Table) -> "Model":
        """The model with the actions that the table's rows had in `actions`."""
        from dtengine.grow.problem import learning_weights
        from dtengine.tree.actions import carried

        if self.actions is None or self.actions is model:
            return model
        earlier, tree = self.actions.tree, replace(model.tree, actions=())
        if earlier.actions and earlier.target.name == self.target and set(earlier.tested) <= set(table.names):
            weights = learning_weights(table, self.weights_in(table))
            tree = carried(earlier, earlier.route(table), tree, tree.route(table), weights)
        return model if tree.actions == model.tree.actions else replace(model, tree=tree)

    def pinned_to(self, model: "Model") -> Self:
        """With this model's target, inputs and locks, so that later column choices do not change it."""
        inputs = {each.name: each.recipe for each in model.tree.inputs}
        return replace(
            self, target=model.tree.target.name, inputs=inputs, locks=model if model.is_edited else None
        )

    def grows_like(self, other: "TreeSpec") -> bool:
        """Whether the two differ at most in a way of testing that takes no rows from the tree."""
        latest = self.settings.latest if self.settings.test_share else other.settings.latest
        settings = replace(self.settings, cv=other.settings.cv, latest=latest)
        return replace(self, settings=settings, test=other.test) == other

    def untested(self) -> Self:
        """Without its choice of test. The column that holds the time stays."""
        settings = self.settings.tested_like(Settings(time=self.settings.time))
        return replace(self, settings=settings, test=None)

    def weights_in(self, table: Table) -> str | None:
        return self.settings.weights or weight_column(table)

    def inputs_in(self, table: Table) -> tuple[list[str], dict[str, str]]:
        """The columns that the table's roles make inputs, and the reason why each other one is left out."""
        reserved = self.weights_in(table) or "", self.settings.partition or ""
        return choose_inputs(table, self.target, reserved, self.settings.group)

    def choices_in(self, dataset: Dataset) -> dict[str, ColumnChoices]:
        """The dataset's column choices, changed to give just this spec's inputs."""
        choices = dict(dataset.choices)
        if self.inputs is None:
            return choices
        if absent := [name for name in (self.target, *self.inputs) if name not in dataset.table]:
            raise DataError(f"The tree needs the column “{absent[0]}”, which this table does not have.")
        present = dict.fromkeys(self.inputs_in(dataset.table)[0])
        for name in present | dict.fromkeys(self.inputs):
            old = dataset.choices_of(name)
            if name not in self.inputs:
                choices[name] = replace(old, role=Role.IGNORED)
            elif name not in present or old.recipe != self.inputs[name]:
                choices[name] = ColumnChoices(Role.INPUT, self.inputs[name])
        return choices


@dataclass(frozen=True, eq=False)
class NamedTree:
    """One of a project's other trees, to be compared with the present one or switched to."""

    name: str
    spec: TreeSpec
    model: "Model"
    grown_on: str = ""
    """A digest of its rows. While it matches, the model need not be grown again."""
    validation: "Validation | None" = None
    """As it was when the tree was set aside. It is not saved."""
    policy: "Policy | None" = None
    """The worths of its target, for when the project's are those of another."""

    @classmethod
    def of(cls, name: str, spec: TreeSpec, model: "Model") -> Self:
        return cls(name, spec.pinned_to(model), model)
