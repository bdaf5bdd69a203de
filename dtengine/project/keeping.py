"""Changes to a project's named trees. Each takes the project and a Progress last, and returns the next."""

from dataclasses import replace

from dtengine.data.frames import unique_names
from dtengine.data.text import count_text
from dtengine.edit.refresh import lines_up
from dtengine.errors import DataError
from dtengine.grow.problem import Problem
from dtengine.learners.spec import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project
from dtengine.settings import METHOD_TITLES

AS_SAVED = "As it was saved"


def keep(name: str, project: Project, _: Progress = SILENT) -> Project:
    """With no name, the tree is called after its method and size."""
    if (model := project.model) is None:
        raise DataError("The tree is not ready. Keep it once it has been grown.")
    usual = f"{METHOD_TITLES[project.settings.method]}, {count_text(model.tree.n_leaves, 'leaf', 'leaves')}"
    named = NamedTree.of(_free(name or usual, project), project.spec, model)
    return replace(project, trees=(*project.trees, named))


def rename(name: str, named: NamedTree, project: Project, _: Progress = SILENT) -> Project:
    renamed = replace(named, name=_free(name, delete(named, project)))
    return replace(project, trees=tuple(renamed if each is named else each for each in project.trees))


def delete(named: NamedTree, project: Project, _: Progress = SILENT) -> Project:
    return replace(project, trees=tuple(each for each in project.trees if each is not named))


def bring_back(named: NamedTree, project: Project, progress: Progress = SILENT) -> Project:
    """Its spec becomes the present one, to be grown on the present rows."""
    dataset = project.dataset.prepared(named.spec.choices_in(project.dataset), progress=progress)
    return replace(project, dataset=dataset, spec=replace(named.spec, inputs=None), model=None)


def ready_to_edit(project: Project, progress: Progress = SILENT) -> Project:
    """Editing finds a tree's inputs by position. A tree whose inputs are not those that the table gives today
    joins the named trees, and leaves its place to one that is grown around its locked nodes.
    """
    if project.model is None or _lines_up(project, progress):
        return project
    return replace(keep(AS_SAVED, project), model=None, validation=None, validated=False)


def _lines_up(project: Project, progress: Progress) -> bool:
    spec, model = project.spec, project.model
    assert model
    try:
        problem = Problem.of(project.table, spec.target, spec.settings, spec.costs, progress)
    except DataError:
        return False
    trees = [model.tree, *([model.curve.path.full] if model.curve else [])]
    return all(lines_up(tree, problem) for tree in trees)


def _free(name: str, project: Project) -> str:
    return unique_names([*(each.name for each in project.trees), name])[-1]
