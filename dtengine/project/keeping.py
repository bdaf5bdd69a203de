"""Changes to a project's several trees. Each takes the project and a Progress last, and returns the next."""

from dataclasses import replace
from hashlib import sha256
from itertools import count

from dtengine.data.frames import unique_names
from dtengine.data.text import count_text
from dtengine.edit.refresh import lines_up
from dtengine.errors import DataError
from dtengine.grow.problem import Problem
from dtengine.learners.spec import NamedTree
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project, named_tree
from dtengine.settings import METHOD_TITLES

AS_SAVED = "As it was saved"


def keep(name: str, project: Project, progress: Progress = SILENT) -> Project:
    """A copy of the present tree. With no name, it is called after its method and size."""
    kept = _set_aside(project, progress)
    size = count_text(kept.model.tree.n_leaves, "leaf", "leaves")
    name = _free(name or f"{METHOD_TITLES[project.settings.method]}, {size}", project.names)
    return replace(project, trees=(*project.trees, replace(kept, name=name)))


def start_another(name: str, project: Project, progress: Progress = SILENT) -> Project:
    """The present tree stays as it is, and the work goes on with a copy of it."""
    name = _free(name or next_name(project), project.names)
    return replace(project, name=name, trees=(*project.trees, _set_aside(project, progress)))


def next_name(project: Project) -> str:
    names = project.names
    return next(name for number in count(len(names) + 1) if (name := f"Tree {number}") not in names)


def switch_to(name: str, project: Project, progress: Progress = SILENT) -> Project:
    """The present tree stays in the project, under its name."""
    if name == project.name:
        return project
    named, left = named_tree(project.trees, name), _set_aside(project, progress.part(0, 0.5))
    return _take_up(named, replace(project, trees=(*project.trees, left)), progress.part(0.5, 1))


def rename(name: str, new_name: str, project: Project, _: Progress = SILENT) -> Project:
    new_name = _free(new_name or name, [each for each in project.names if each != name])
    if name == project.name:
        return project if new_name == name else replace(project, name=new_name)
    named = named_tree(project.trees, name)
    trees = (replace(each, name=new_name) if each is named else each for each in project.trees)
    return replace(project, trees=tuple(trees))


def delete(name: str, project: Project, progress: Progress = SILENT) -> Project:
    """If it is the present tree, the one that was last set aside takes its place."""
    if name != project.name:
        return _without(named_tree(project.trees, name), project)
    if not project.trees:
        raise DataError("This is the project's only tree. Start another before deleting it.")
    return _take_up(project.trees[-1], project, progress)


def ready_to_edit(project: Project, progress: Progress = SILENT) -> Project:
    """Editing finds a tree's inputs by position. A tree whose inputs are not those that the table gives today
    joins the named trees, and leaves its place to one that is grown around its locked nodes.
    """
    if project.model is None or _lines_up(project, progress):
        return project
    saved = NamedTree.of(_free(AS_SAVED, project.names), project.spec, project.model)
    return replace(project, trees=(*project.trees, saved), model=None, validation=None, validated=False)


def _lines_up(project: Project, progress: Progress) -> bool:
    spec, model = project.spec, project.model
    assert model
    try:
        problem = Problem.of(project.table, spec.target, spec.settings, spec.costs, progress)
    except DataError:
        return False
    trees = [model.tree, *([model.curve.path.full] if model.curve else [])]
    return all(lines_up(tree, problem) for tree in trees)


def _set_aside(project: Project, progress: Progress) -> NamedTree:
    """A tree that is still on its way is grown first."""
    if project.target is None:
        raise DataError("There is no tree yet. Choose the column to predict first.")
    model = project.model or project.spec.build(project.table, progress)
    named = NamedTree.of(project.name, project.spec, model)
    return replace(
        named, grown_on=_fingerprint(project), validation=project.validation, policy=project.policy
    )


def _take_up(named: NamedTree, project: Project, progress: Progress) -> Project:
    """As it was left if its rows are the same, and else to be grown on the present ones."""
    dataset = project.dataset.prepared(named.spec.choices_in(project.dataset), progress=progress)
    spec = replace(named.spec, inputs=None)
    taken = replace(_without(named, project), name=named.name, dataset=dataset, spec=spec)
    if named.policy and project.policy.target != spec.target:
        taken = replace(taken, policy=replace(named.policy, measures=project.policy.measures))
    if named.grown_on and named.grown_on == _fingerprint(taken):
        return replace(
            taken, model=named.model, validation=named.validation, validated=bool(named.validation)
        )
    return replace(taken, model=None, validation=None, validated=False)


def _fingerprint(project: Project) -> str:
    """Of the rows that the present spec learns from and keeps aside. Empty if it gives no tree."""
    spec = project.spec
    try:
        problem = Problem.of(project.table, spec.target, spec.settings, spec.costs)
    except DataError:
        return ""
    names = [(each.name, each.labels.tolist()) for each in (problem.target.attribute, *problem.inputs)]
    return sha256(problem.digest + repr((names, problem.holdout_fingerprint)).encode()).hexdigest()[:32]


def _without(named: NamedTree, project: Project) -> Project:
    return replace(project, trees=tuple(each for each in project.trees if each is not named))


def _free(name: str, taken: list[str]) -> str:
    return unique_names([*taken, name])[-1]
