"""dtengine frontier"""

from pathlib import Path
from typing import Annotated

import typer

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson, TargetName, TreeSettings, output_option
from dtengine.cli.output import show, show_frame, show_json, tell_notes
from dtengine.cli.spec import Prices, table_and_spec
from dtengine.cli.working import check_output, working
from dtengine.errors import DataError


def frontier(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    beaten: Annotated[bool, typer.Option("--all", help="List the trees that others beat, too.")] = False,
    output: Annotated[Path | None, output_option("MODEL", "Save the best tree within --cost-budget.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the trees that no other beats on both cost and accuracy."""
    from dtengine.grow.problem import Problem
    from dtengine.learners.budget.frontier import frontier_of
    from dtengine.learners.leakage import preprocessing_leakage_notes, warned_problem
    from dtengine.project.saved_tree import save_tree
    from dtengine.tree.outline import outline

    check_output(output, data.path, *prices.files)
    with working() as progress:
        table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.2))
        target, settings, costs = spec.target, spec.settings, spec.costs
        if not costs:
            raise DataError("No attribute has a price. Give them with --costs FILE or --cost COLUMN=PRICE.")
        problem = Problem.of(table, target, settings, costs, progress.part(0.2, 0.25))
        problem = warned_problem(problem, table)
        found = frontier_of(
            problem.around(spec.locks.tree) if spec.locks else problem,
            progress.part(0.25, 1, "Trying trees of every cost"),
        )
        budget = settings.cost_budget
        chosen = found[-1] if budget is None else found.within(budget)
        if output:
            save_tree(chosen.tree, output)
    by_hand = ["The locked splits were chosen on these rows, which flatters the figures."] * bool(spec.locks)
    tell_notes([*chosen.tree.notes, *by_hand, *preprocessing_leakage_notes(problem.inputs)])
    points = found.to_frame(beaten)
    if as_json:
        best = {"cost": chosen.cost, "accuracy": chosen.accuracy, "tree": list(outline(chosen.tree))}
        show_json(
            {
                "target": target,
                "measure": found.measure.name,
                "unit": costs.unit,
                "points": points,
                "chosen": best,
            }
        )
        return
    points["tests"] = points["tests"].map(", ".join)
    points["unbeaten"] = points["unbeaten"].map({True: "yes", False: ""})
    listed = points if beaten else points.drop(columns="unbeaten")
    formats = {"cost": ",.2f", "highest_cost": ",.2f", found.measure.name: ".1%"}
    show_frame(listed.rename(columns={"accuracy": found.measure.name}), formats)
    if budget is not None:
        verdict = f"Within {costs.text(budget)}: {found.describe(chosen)}. {found.trade(chosen)}."
        show("", *outline(chosen.tree), "", verdict)
