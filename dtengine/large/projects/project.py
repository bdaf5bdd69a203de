"""A project on a large table. Its own rows are the sample, and the table is asked for every exact figure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from dtengine.data.kinds import Role
from dtengine.data.notes import quoted
from dtengine.data.recipe import Recipe
from dtengine.data.steps.compute import Compute, Rename
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.sources import InPlaceSource
from dtengine.decide.evidence import Evidence
from dtengine.edit.editor import TreeEditor
from dtengine.errors import DataError
from dtengine.evaluation.counted import CountedValidation
from dtengine.evaluation.plan import validate_spec
from dtengine.grow.problem import Problem
from dtengine.kernels.compiled import Floats
from dtengine.large.counting import Counted, counted
from dtengine.large.evidence import evidence
from dtengine.large.sample import Sample
from dtengine.large.sampling import deepened, draw
from dtengine.large.table import LargeTable
from dtengine.learners.spec import TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project
from dtengine.tree.tree import Tree

_ENOUGH_TO_GROW = 10_000
"""Rows of a node in the sample. With fewer, more are fetched before it is grown by hand."""
_MOST_SHARE_HELD = 0.4
"""A sample takes no more than half of any node, so that as much is left to test on."""


@dataclass(frozen=True, eq=False, init=False, kw_only=True)
class LargeProject(Project):
    """It is saved as a plain project with the sample's rows, and loads as one: connected to nothing."""

    sample: Sample
    is_provisional: bool
    """Whether the sample was drawn without a look at the target. That is quicker, and will do for a first tree."""

    def __init__(self, *, sample: Sample, is_provisional: bool, **fields: Any) -> None:
        super().__init__(**fields)
        vars(self).update(sample=sample, is_provisional=is_provisional)

    @classmethod
    def of(cls, project: Project, sample: Sample, is_provisional: bool = False) -> Self:
        """With this sample's rows."""
        dataset, source = project.dataset, project.dataset.source
        assert isinstance(source, InPlaceSource)
        held = project.sample if isinstance(project, LargeProject) else None
        if held is None or held.fetched is not sample.fetched:
            dataset = Dataset(sample.rows, source.sampled(len(sample.large), sample.note), dataset.steps)
        return cls(
            **{**vars(project), "dataset": dataset, "sample": sample, "is_provisional": is_provisional}
        )

    @property
    def ess_per_weight(self) -> float | None:
        """What a row of the tree's counts is worth in an interval, once they are exact."""
        if not isinstance(self.validation, CountedValidation):
            return None
        return min(self.validation.worth, 1.0) if self.sample.group else 1.0

    @property
    def large(self) -> LargeTable:
        return self.sample.large

    def grown(self, progress: Progress = SILENT) -> Self:
        """On the sample, whose counts it still has."""
        if self.is_provisional:
            sample = sample_for(self.large, self.spec, progress.part(0, 0.4))
            return self.of(self, sample).grown(progress.part(0.4, 1))
        spec = replace(self.spec, settings=self.sample.settings)
        return replace(self, model=spec.build(self.table, progress))

    def checked(self, progress: Progress = SILENT) -> Self:
        """With the tree counted on all rows, and tested on those outside the sample."""
        assert self.model
        found = counted(self.sample, self.model, progress.part(0, 0.9), validate=self.spec.test is None)
        model, validation = replace(self.model, tree=found.tree), found.validation
        if self.spec.test is not None:
            validation = validate_spec(self.table, self.spec, progress.part(0.9, 1), model)
        elif isinstance(validation, CountedValidation):
            validation = replace(validation, by_node=found.unseen)
        return replace(self, model=model, validation=validation, validated=True)

    def evidence(self, progress: Progress = SILENT) -> Evidence:
        if not self.validated:
            return super().evidence(progress)
        by_node = self.validation.by_node if isinstance(self.validation, CountedValidation) else None
        found = Counted(self.tree(), self.validation, by_node)
        return evidence(self.sample, found, self.policy, progress, self.spec.test)

    def grown_at(
        self, node: int, grow: Callable[[TreeEditor, Progress], TreeEditor], progress: Progress = SILENT
    ) -> Self:
        """With an edit that grows this node, for which a small one first gets more of its rows."""
        assert self.model
        sample = _with_rows_at(self.sample, self.model.tree, node, progress.part(0, 0.7))
        project, settings = self.of(self, sample), self.model.settings
        problem = Problem.of(project.table, self.spec.target, sample.settings, self.costs)
        if settings.min_leaf and self.settings.min_leaf is None:
            # The method's own least leaf is so many rows of the sample, and here each may stand for fewer.
            weights = _weights_at(sample, self.model.tree, node)
            stands_for = weights.mean() * sample.design.share if len(weights) else 1.0
            settings = replace(settings, min_leaf=settings.min_leaf * min(float(stands_for), 1.0))
            problem = problem.using(min_leaf=settings.min_leaf)
        edited = grow(TreeEditor(problem, replace(self.model, settings=settings)), progress.part(0.7, 1))
        return replace(project, model=replace(edited.model, settings=self.model.settings))


def followed(project: Project, earlier: Project, progress: Progress = SILENT) -> Project:
    """What an edit of `earlier` made, with the sample that it now needs. `earlier` has a sample's rows."""
    if project is earlier or project.dataset.rows.stored is not earlier.dataset.rows.stored:
        return project  # An edit that brings other rows has seen to them itself.
    _check_weights(project, earlier)
    if not isinstance(project, LargeProject):
        if not all(isinstance(each, Compute | Rename) for each in project.dataset.reshaping):
            raise DataError(
                "These rows are a sample, so none can be added, joined or summarised. Use a query."
            )
        return project
    large = project.large.with_steps(project.dataset.steps)
    if is_kept := _drawn_by(project) == _drawn_by(earlier):
        sample = replace(project.sample, large=large, asked=project.settings)
    else:
        sample = sample_for(large, project.spec, progress)
    if project.spec.locks and sample.group != project.sample.group:
        raise DataError(
            "This needs a sample of other groups, and the tree would then be tested on rows that your edits "
            "have seen. Forget the edits first."
        )
    made = LargeProject.of(project, sample, is_kept and project.is_provisional)
    if made.model is None or made.model is earlier.model:
        return made
    if made.table is not project.table:
        return replace(made, model=None)
    is_same_tree = earlier.model and made.model.tree.nodes is earlier.model.tree.nodes
    return made if is_same_tree else replace(made, validation=None, validated=False)


def sample_for(large: LargeTable, spec: TreeSpec, progress: Progress) -> Sample:
    """It holds whatever rows hand edits have seen, so that none of those tests the tree. For the same
    reason the seed changes the tree's search, but not the sample.
    """
    sample = draw(large, spec.target, replace(spec.settings, seed=0), progress.part(0, 0.7))
    if spec.locks and set((tree := spec.locks.tree).tested) <= set(sample.table.names):
        by_hand = (tree.nodes.locked & ~tree.shape.is_leaf).nonzero()[0].tolist()
        for node, step in progress.part(0.7, 1).parts(by_hand):
            sample = _with_rows_at(sample, tree, node, step)
    return replace(sample, asked=spec.settings)


def _with_rows_at(sample: Sample, tree: Tree, node: int, progress: Progress) -> Sample:
    weights = _weights_at(sample, tree, node)
    if node == 0 or len(weights) >= _ENOUGH_TO_GROW or len(weights) > _MOST_SHARE_HELD * weights.sum():
        return sample
    return deepened(sample, tree, node, progress)


def _weights_at(sample: Sample, tree: Tree, node: int) -> Floats:
    table = sample.table
    return table[table.names[-1]].values[tree.route(table).reaching(node, tree.shape)[0]]


def _drawn_by(project: Project) -> tuple[object, ...]:
    """All that decides which rows a sample should have."""
    dataset, settings, target = project.dataset, project.settings, project.spec.target
    deciding = (target, settings.group or "", *(each.column for each in dataset.row_filter.conditions))
    recipes = [dataset.choices_of(name).recipe for name in deciding]
    return dataset.reshaping, dataset.row_filter, recipes, target, settings.group, settings.task


def _check_weights(project: Project, earlier: Project) -> None:
    """The sample's own weights correct it to the whole table, and as an input they would tell the class."""
    name, settings = earlier.dataset.rows.names[-1], project.settings
    if settings.weights not in (None, name) or settings.weight_kind != earlier.settings.weight_kind:
        raise DataError(
            "The window cannot weight a table that stays in place. Use dt.fit(dt.connect(…), weights=…), "
            "or open fewer rows."
        )
    is_intact = name in project.table and project.table.stored_column(name).role is Role.WEIGHT
    if not is_intact or name == project.target or project.dataset.choices_of(name).recipe != Recipe():
        raise DataError(f"{quoted(name)} scales the sample to the whole table, so it must stay as it is.")
