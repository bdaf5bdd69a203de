"""A piece of work: a dataset and its trees. Quick to import, since it is also the window's state."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from dtengine.decide.policy import Policy
from dtengine.errors import DataError, suggestion
from dtengine.progress import SILENT, Progress

if TYPE_CHECKING:
    from collections.abc import Mapping

    from dtengine.costs.prices import Costs
    from dtengine.data.steps.dataset import Dataset
    from dtengine.data.table import Table
    from dtengine.decide.decision import Decision
    from dtengine.decide.evidence import Evidence
    from dtengine.evaluation.validation import Validation
    from dtengine.learners.learner import Model
    from dtengine.learners.spec import NamedTree, TreeSpec
    from dtengine.settings import Settings
    from dtengine.stats.layout import Layout
    from dtengine.stats.table_spec import TableSpec
    from dtengine.tree.tree import Tree

FIRST_NAME = "Tree 1"


@dataclass(frozen=True, eq=False)
class _Fields:
    dataset: Dataset
    spec: TreeSpec
    """Of the tree that is being worked on. Its inputs follow the dataset's choices."""
    model: Model | None = None
    """None until it is built."""
    validation: Validation | None = None
    validated: bool = False
    """Whether validation is over. It gives nothing for a table with too few rows."""
    name: str = FIRST_NAME
    """Of the tree that is being worked on."""
    trees: tuple[NamedTree, ...] = ()
    """The other trees, each with its spec and model."""
    policy: Policy = field(default_factory=Policy)
    """The measures, worths and cut-off."""
    tables: tuple[TableSpec, ...] = ()
    """The tables and banners that are kept, each under a title of its own."""


class Project(_Fields):
    def __init__(
        self,
        dataset: Dataset | Table,
        target: str | None = None,
        *,
        settings: Settings | None = None,
        costs: Costs | None = None,
        spec: TreeSpec | None = None,
        **others: Any,
    ) -> None:
        """A table stands for a dataset with no steps. `target`, `settings` and `costs` go into the spec."""
        from dtengine.data.steps.dataset import Dataset
        from dtengine.data.table import as_table
        from dtengine.learners.spec import TreeSpec

        given: dict[str, Any] = {"target": target, "settings": settings, "costs": costs}
        spec = replace(spec or TreeSpec(), **{name: each for name, each in given.items() if each is not None})
        super().__init__(
            dataset if isinstance(dataset, Dataset) else Dataset(as_table(dataset)), spec, **others
        )

    @property
    def source(self) -> Table:
        """The table as it was read, with any rows that were added."""
        return self.dataset.unprepared

    @property
    def table(self) -> Table:
        """The table as it is analysed."""
        return self.dataset.table

    @property
    def target(self) -> str | None:
        return self.spec.target or None

    @property
    def settings(self) -> Settings:
        return self.spec.settings

    @property
    def costs(self) -> Costs:
        return self.spec.costs

    @property
    def names(self) -> list[str]:
        """Of all its trees, the present one's first."""
        return [self.name, *(each.name for each in self.trees)]

    def tree(self, name: str | None = None) -> Tree:
        """The tree that was on screen, or one kept under a name, ready to score and export."""
        return tree_among(self.model, self.trees, None if name == self.name else name)

    def evidence(self, progress: Progress = SILENT) -> Evidence:
        from dtengine.decide.evidence import Evidence

        self.tree()
        assert self.model
        return Evidence.of(self.table, self.spec, self.model, self.validation, progress)

    def decision(self, progress: Progress = SILENT) -> Decision:
        """The present tree's segments, with the policy's measures and profit, as the window shows them."""
        from dtengine.decide.decision import Decision

        return Decision.of(self.evidence(progress), self.policy)

    def kept_tables(self, progress: Progress = SILENT) -> list[Layout]:
        """Counted on the present rows, with the present weights and groups."""
        from dtengine.data.groups.grouping import key_column

        settings = replace(self.settings, group=key_column(self.table, self.target, self.settings.group))
        return [each.counted(self.table, settings, part) for each, part in progress.parts(self.tables)]

    def with_table(self, spec: TableSpec) -> Self:
        from dtengine.data.frames import unique_names

        title = unique_names([*(each.title for each in self.tables), spec.title or spec.usual_title])[-1]
        return replace(self, tables=(*self.tables, replace(spec, title=title)))

    def without_table(self, title: str) -> Self:
        return replace(self, tables=tuple(each for each in self.tables if each.title != title))

    def with_spec(self, **changes: Any) -> Self:
        """With these fields of the spec changed, or itself if they are so already."""
        spec = replace(self.spec, **changes)
        return self if spec == self.spec else replace(self, spec=spec)

    def with_actions(self, actions: Mapping[int, str], otherwise: str | None = None) -> Self:
        """As `Tree.with_actions`, on the present tree."""
        tree = self.tree().with_actions(actions, otherwise)
        assert self.model
        if tree.actions == self.model.tree.actions:
            return self
        model = replace(self.model, tree=tree)
        return replace(self.with_spec(actions=model), model=model)

    def acting(self, earlier: Project) -> Self:
        """If an edit of `earlier` made its own tree, this project with the actions passed on to that tree."""
        if self.model is None or self.model is earlier.model or self.spec.actions is None:
            return self
        return replace(self, model=self.spec.acting(self.model, self.table))

    def after(self, earlier: Project) -> Self:
        """This project without whatever it took over from `earlier` that no longer holds."""
        if self.model and self.model is self.spec.actions is not earlier.spec.actions:
            return self  # Only the actions changed.
        if self.model is not earlier.model and self.model is not None:
            # The edit made its own tree. Unless the settings alone give that tree, or it is locked, the edit
            # must also bring its validation. A test file can score any tree.
            is_outdated = self.validation is earlier.validation or self.spec.test is not None
            own = None if is_outdated else self.validation
            locked = self.with_spec(locks=self.model if self.model.is_edited else None)
            return replace(locked, validation=own, validated=own is not None)
        if self.model is not None and self.table is earlier.table and self.spec == earlier.spec:
            return self
        is_retested = self.table is earlier.table and self.spec.grows_like(earlier.spec)
        return replace(self, model=self.model if is_retested else None, validation=None, validated=False)


def named_tree(trees: tuple[NamedTree, ...], name: str) -> NamedTree:
    by_name = {each.name: each for each in trees}
    if name not in by_name:
        others = suggestion(name, by_name) if by_name else "It has no named trees."
        raise DataError(f"The project has no tree named “{name}”. {others}")
    return by_name[name]


def tree_among(present: Model | None, trees: tuple[NamedTree, ...], name: str | None) -> Tree:
    if (model := present if name is None else named_tree(trees, name).model) is None:
        raise DataError("The project was saved without a tree. Open it, let the tree grow, and save it.")
    return model.tree
