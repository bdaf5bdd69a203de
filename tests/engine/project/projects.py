"""What the file of each version holds: a small tree, and a project with something in every field."""

from dataclasses import replace

import numpy as np

from dtengine.costs.mistakes import Mistakes
from dtengine.costs.prices import Costs, Price
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.append import AppendRows
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.filters import Condition, RowFilter
from dtengine.data.steps.prepare import choices_from
from dtengine.data.steps.sources import FileSource
from dtengine.data.table import Table
from dtengine.evaluation.validation import validate
from dtengine.learners.fit import build, fit
from dtengine.learners.spec import NamedTree, TreeSpec
from dtengine.project.project import Project
from dtengine.settings import Settings
from tests.tables import golf, mixed


def golf_tree():
    costs = {"outlook": 1, "humidity": 2, "windy": 0.5}
    return fit(golf(), "play", method="c45", costs=costs, cost_weight=0)


def compact(table):
    return replace(table, stored=tuple(table[name] for name in table.names), rows=None)


def full_project(rows=150):
    frame = mixed(rows, missing=0.05).assign(flag=np.arange(rows) % 3 == 0, id=[f"é{i}" for i in range(rows)])
    source = Table.from_frame(frame, "O'Neil <b>")
    text = replace(source.stored[-1], kind=Kind.TEXT, role=Role.IGNORED)
    source = replace(
        source, stored=(*source.stored[:-1], text), notes=(Note("A guess.", "day", "day_first"),)
    )
    options = ReadOptions(sheet=1, missing=("-",), kinds={"id": Kind.TEXT})
    choices = {
        "skewed": choices_from(source["skewed"], {"bands": [0.5, 2]}),
        "colour": choices_from(source["colour"], {"rename": {"pink": "red"}}),
    }
    row_filter = RowFilter((Condition("count", "!=", ("6",)),))
    first, more = source.take(np.arange(rows - 20)), source.take(np.arange(rows - 20, rows))
    added = AppendRows(Dataset(compact(more)))
    project = Project(
        Dataset(compact(first), FileSource(options=options), [added]).prepared(choices, row_filter),
        "y",
        settings=Settings(method="cart", test_share=0.2, balance=True),
        costs=Costs({"smooth": Price(2.5, "lab", 1.0)}, "$", Mistakes(300.0, (("c0", "c1", 400.0),), "y")),
    )
    asked = project.table, "y", project.settings, project.costs
    grown = build(*asked)
    locked = np.arange(len(grown.tree)) == 0
    model = replace(grown, tree=replace(grown.tree, nodes=replace(grown.tree.nodes, locked=locked)))
    other = NamedTree.of("Numbers", TreeSpec("smooth"), build(project.table, "smooth", Settings()))
    return replace(
        project.with_spec(locks=model),
        model=model,
        validated=True,
        validation=validate(*asked, model=model),
        trees=(other,),
    )
