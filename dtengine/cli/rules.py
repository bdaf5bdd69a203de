"""dtengine rules"""

from typing import Annotated

import typer

from dtengine.cli.dataset import Data
from dtengine.cli.options import AsJson, TargetName, TreeSettings
from dtengine.cli.output import show, show_json, tell_notes
from dtengine.cli.spec import Prices, table_and_spec
from dtengine.cli.working import working


def rules(
    data: Data,
    prices: Prices,
    settings: TreeSettings,
    target: TargetName = None,
    pruned: Annotated[bool, typer.Option("--pruned", help="Prune the rules into an ordered list.")] = False,
    support: Annotated[
        float,
        typer.Option(
            "--show-support", min=0, max=1, metavar="SHARE", help="Print only rules with this support."
        ),
    ] = 0.0,
    confidence: Annotated[
        float,
        typer.Option(
            "--show-confidence", min=0, max=1, metavar="SHARE", help="Print only rules this confident."
        ),
    ] = 0.0,
    check: Annotated[
        bool, typer.Option("--validate/--no-validate", help="Score them on unseen rows.")
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Print a tree's leaves as rules, or prune them into a shorter list."""
    from dtengine.evaluation.validation import validate
    from dtengine.grow.problem import Problem
    from dtengine.learners.fit import solve
    from dtengine.rules.check import check_list
    from dtengine.rules.leaves import rules_of
    from dtengine.rules.prune import pruned_list

    with working() as progress:
        table, spec = table_and_spec(data, prices, settings, target, progress.part(0, 0.2))
        target, settings, costs = spec.target, spec.settings, spec.costs
        problem = Problem.of(
            table, target, settings, costs, progress.part(0.2, 0.25, "Preparing the columns")
        )
        growing = progress.part(0.25, 0.5, "Growing and pruning the tree")
        model = spec.build(table, growing) if spec.locks else solve(problem, growing)
        ordered = (
            pruned_list(model.tree, problem, progress.part(0.5, 0.6, "Pruning the rules")) if pruned else None
        )
        validation, checking = None, progress.part(0.6, 1)
        if check and ordered:
            validation = check_list(ordered, model, problem, checking)
        elif check:
            validation = validate(table, target, settings, costs, checking, model)
    found = ordered or rules_of(model.tree)
    shown = found.matching(support, confidence)
    tell_notes(model.tree.notes)
    if as_json:
        listed = found.to_frame().iloc[shown]
        show_json(
            {
                "target": target,
                "ordered": pruned,
                "validation": validation and validation.figures(),
                "rules": listed,
            }
        )
        return
    order = " The first that a row meets decides it." if pruned else ""
    show(*found.lines(shown), "", f"Rules shown: {len(shown):,} of {len(found):,}.{order}")
    if check:
        show(f"Validated: {validation.summary}." if validation else "Too few rows to check on unseen ones.")
