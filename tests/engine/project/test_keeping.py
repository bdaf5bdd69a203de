from dataclasses import replace

import pytest

import dtengine as dt
from dtengine.data.kinds import Role
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.decide.policy import Policy
from dtengine.progress import SILENT
from dtengine.project import keeping, preparing
from dtengine.project.saved_project import tree_in


def grown(project):
    return replace(project, model=project.spec.build(project.table))


@pytest.fixture
def project():
    """Two trees, of which the second is small and does without the flipper."""
    first = grown(dt.Project(dt.sample("penguins").table(), "species", settings=dt.Settings(method="cart")))
    second = keeping.start_another("", first).with_spec(settings=dt.Settings(method="cart", max_depth=1))
    return grown(preparing.with_role(first.tree().split_at(0).attribute.name, Role.IGNORED, second, SILENT))


def test_switching_there_and_back_grows_nothing_and_loses_nothing(project):
    first = keeping.switch_to("Tree 1", project)
    assert (first.names, first.model) == (["Tree 1", "Tree 2"], project.trees[0].model)
    assert str(grown(first).tree()) == str(first.tree())
    second = keeping.switch_to("Tree 2", first)
    assert (second.model, second.settings) == (project.model, project.settings)
    assert str(grown(second).tree()) == str(project.tree())


def test_names_and_trees_outlast_saving(project, tmp_path):
    dt.save_project(keeping.rename("Tree 2", "Small", project), path := tmp_path / "two.branchwork")
    loaded = dt.load_project(path)
    assert loaded.names == ["Small", "Tree 1"]
    assert str(tree_in(path, "Small")) == str(loaded.tree("Small")) == str(project.tree())
    assert keeping.switch_to("Tree 1", loaded).model is loaded.trees[0].model


def test_a_tree_is_grown_again_once_its_rows_are_others(project):
    fewer = RowFilter((Condition("island", "==", ("Dream",)),))
    filtered = preparing.with_filter(lambda _: fewer, project, SILENT).after(project)
    switched = keeping.switch_to("Tree 1", filtered)
    assert switched.model is None
    assert switched.tree("Tree 2").counts[0] == len(filtered.table) < len(project.table)


def test_worths_are_shared_within_a_target_and_outlast_a_tree_of_another(project, tmp_path):
    worths = Policy("species", worths={"Accept": {"": "5"}})
    assert keeping.switch_to("Tree 1", replace(project, policy=worths)).policy == worths
    other = keeping.start_another("Sex", replace(project, policy=worths)).with_spec(target="sex")
    dt.save_project(grown(replace(other, policy=Policy("sex"))), path := tmp_path / "three.branchwork")
    assert keeping.switch_to("Tree 2", dt.load_project(path)).policy == worths


def test_names_stay_apart_and_the_last_tree_stays(project):
    assert keeping.rename("Tree 1", "Tree 2", project).names == ["Tree 2", "Tree 2 (2)"]
    alone = keeping.delete("Tree 2", project)
    assert (alone.names, alone.model) == (["Tree 1"], project.trees[0].model)
    with pytest.raises(dt.DataError, match="only tree"):
        keeping.delete("Tree 1", alone)
    with pytest.raises(dt.DataError, match="no tree named"):
        keeping.switch_to("Tree 9", project)
