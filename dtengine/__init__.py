"""Decision trees, contingency tables and information gain.

Each name loads on first use, so that importing the package costs nothing.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dtengine.data.table import Table as Table
    from dtengine.tree.tree import Tree as Tree

_HOMES = {
    "Costs": "costs.prices",
    "DataError": "errors",
    "LimitError": "errors",
    "MismatchError": "errors",
    "Price": "costs.prices",
    "Settings": "settings",
    "Table": "data.table",
    "Tree": "tree.tree",
    "crosstab": "stats.crosstab",
    "banner": "stats.banner",
    "suggest_sets": "stats.questions",
    "save_tables": "export.tables.publishing",
    "describe": "data.summary",
    "entropy": "stats.information",
    "gain_ratio": "stats.information",
    "information_gain": "stats.information",
    "prepare": "data.steps.prepare",
    "compute": "data.steps.compute",
    "join": "data.steps.join",
    "summarise": "data.steps.summaries",
    "rank_tables": "stats.rank_tables",
    "cost_frontier": "learners.budget.frontier",
    "read_error_costs": "costs.files",
    "write_costs": "costs.files",
    "sample": "samples",
    "SAMPLES": "samples",
    "load_tree": "project.saved_tree",
    "save_tree": "project.saved_tree",
    "export": "export",
    "export_to": "export.formats",
    "where_clause": "export.code.sql",
    "score": "export.scoring",
    "score_file": "export.scoring",
    "shape": "edit.editor",
    "follow": "edit.case",
    "segments": "decide.ranking",
    "cut_off": "decide.decision",
    "action_changes": "decide.changes",
    "rules_of": "rules.rule",
    "prune_rules": "rules.prune",
    "validate_rules": "rules.prune",
    "best_of_samples": "evaluation.best_sample",
    "update_tree": "edit.update",
    "append_rows": "data.steps.append",
    "drift": "monitor.check",
    "drift_of_file": "monitor.check",
    "evaluate": "evaluation.summary",
    "TreeClassifier": "estimators",
    "TreeRegressor": "estimators",
    "Project": "project.project",
    "load_project": "project.saved_project",
    "save_project": "project.saved_project",
    "report": "export.report.making",
    "fit": "learners.fit",
    "rank_attributes": "learners.ranking",
    "read_costs": "costs.files",
    "connect": "large.connecting",
    "read_sql": "data.database.reading",
    "reconnect": "large.projects.sources",
    "read_table": "data.read.reader",
    "differences": "graph.differences",
    "to_networkx": "graph.digraph",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dtengine' has no attribute {name!r}")
    return getattr(import_module(f"dtengine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _notebook_picture(tree: "Tree") -> str:
    from dtengine.export.pictures.picture import notebook_picture

    return notebook_picture(tree)


# A notebook shows a tree as a picture. IPython is told so here, since a tree knows nothing of exports.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _svg = _shell.display_formatter.formatters["image/svg+xml"]
    _svg.for_type_by_name("dtengine.tree.tree", "Tree", _notebook_picture)
