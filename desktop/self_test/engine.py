"""Checks of the engine's methods. Between them and the pages, every kernel must run: those are shipped."""

from typing import Any

from desktop.self_test.failure import require
from dtengine.data.expressions.terms import written_name
from dtengine.data.steps.compute import compute
from dtengine.edit.update import update_tree
from dtengine.errors import DataError
from dtengine.evaluation.best_sample import best_of_samples
from dtengine.evaluation.summary import evaluate
from dtengine.graph.digraph import to_networkx
from dtengine.learners.budget.frontier import cost_frontier
from dtengine.learners.fit import fit
from dtengine.rules.prune import prune_rules
from dtengine.samples import Sample, sample
from dtengine.settings import CHOICES
from dtengine.stats.rank_tables import rank_tables, warm_up
from dtengine.tree.tree import Tree


def use_every_method(chosen: Sample) -> None:
    table, target = chosen.table(), chosen.target
    usual = fit(table, target)
    trees = [usual, *_variants(chosen, bool(usual.classes))]
    for tree in trees:
        require(len(tree.predict(table)) == len(table), "Not every row has a prediction.")
        require(len(to_networkx(tree)) == len(tree), "The graph lacks nodes.")
    computed = compute(table, {"is_known": f"{written_name(target)} IS NOT NULL"})
    require(computed["is_known"].values.any(), "No value was computed.")
    update_tree(usual, table, table, skip_repeats=False)
    best_of_samples(table, target, 2, 0.5)
    if usual.classes:
        require(len(prune_rules(trees[-1], table)) <= trees[-1].n_leaves, "Pruning added rules.")
    if chosen.cost_unit:
        require(cost_frontier(table, target, chosen.costs()), "The frontier is empty.")
        fit(table, target, costs=chosen.costs(), error_cost=500)


def search_tables() -> None:
    warm_up()
    for each in (sample("heart"), sample("concrete")):
        for size in (2, 3):
            require(len(rank_tables(each.table(), each.target, size)), "No table was found.")


def evaluate_in_full() -> None:
    for each in (sample("penguins"), sample("concrete")):
        found = evaluate(each.table(), each.target, cv=2)
        require(len(found.rivals().to_frame()) > 1, "No other model was fitted.")
        require(len(found.importance()), "No attribute was rated.")
        require(len(found.learning_curve()) and len(found.stability()), "A study is empty.")
        if found.validation.target.attribute.labels.size:
            found.curves(found.validation.target.values(found.validation.answers)[0])


def _variants(chosen: Sample, has_classes: bool) -> list[Tree]:
    """A tree for each method, way to prune and way to treat missing values that suits the target."""
    table, trees = chosen.table(), []
    for name in ("prune", "missing", "method"):
        for choice in CHOICES[name]:
            settings: dict[str, Any] = {name: choice}
            try:
                trees.append(fit(table, chosen.target, **settings))
            except DataError:
                if has_classes:
                    raise
    return trees
