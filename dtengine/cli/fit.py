"""dtengine fit"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson, TargetName, TreeSettings, output_option
from dtengine.cli.output import show, show_json, tell_notes
from dtengine.cli.spec import Prices, table_and_spec
from dtengine.cli.working import check_output, working

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree


def fit(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    output: Annotated[Path | None, output_option("MODEL", "Save the tree.")] = None,
    check: Annotated[bool, typer.Option("--validate/--no-validate", help="Score it on unseen rows.")] = True,
    as_json: AsJson = False,
) -> None:
    """Grow and prune a tree, and say how well it does on unseen rows."""
    from dtengine.evaluation.validation import validate
    from dtengine.project.saved_tree import save_tree
    from dtengine.tree.outline import outline

    check_output(output, data.path, *prices.files)
    with working() as progress:
        table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.2))
        target, settings, costs = spec.target, spec.settings, spec.costs
        model = spec.build(table, progress.part(0.2, 0.6))
        tree = model.tree
        if output:
            save_tree(tree, output)
        validation = validate(table, target, settings, costs, progress.part(0.6, 1), model) if check else None
    tell_notes(tree.notes)
    if as_json:
        show_json(
            {
                "target": target,
                "rows": len(table),
                "leaves": tree.n_leaves,
                "depth": tree.depth,
                "validation": validation and validation.figures(),
                "settings": asdict(model.settings),
                "notes": tree.notes,
                "tree": list(outline(tree)),
            }
        )
        return
    show(*outline(tree), "", f"Predicts “{target}”. Leaves: {tree.n_leaves:,}. Depth: {tree.depth:,}.")
    if check:
        show(*(_verdict(tree, validation) if validation else ["Too few rows to check on unseen ones."]))


def _verdict(tree: "Tree", validation: "Validation") -> list[str]:
    costs, lines = tree.costs, [f"Validated: {validation.summary}."]
    paid = [f"{costs.text(validation.mean_cost)} for tests"] if costs else []
    if tree.target.error_costs is not None:
        paid.append(f"{costs.text(validation.mean_error_cost)} for mistakes")
    if paid:
        lines.append(f"On those rows, a case costs {' and '.join(paid)}.")
    return lines + [f"This very tree's tests cost {costs.text(tree.mean_cost)} a case."] * bool(costs)
