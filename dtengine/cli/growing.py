"""The commands that grow trees and print them: fit, rules, frontier, samples and update."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtengine.cli.inputs import Data, Prices, rows_and_spec, table_and_spec, target_of
from dtengine.cli.options import AsJson, TargetName, TestFile, TreeSettings, output_option
from dtengine.cli.output import check_output, show, show_frame, show_json, tell_notes, working
from dtengine.errors import DataError
from dtengine.project.marks import is_project

if TYPE_CHECKING:
    from dtengine.evaluation.validation import Validation
    from dtengine.tree.tree import Tree

_SPLITS_SHOWN = 10


def _share(flag: str, text: str) -> Any:
    return typer.Option(flag, min=0, max=1, metavar="SHARE", help=text)


def fit(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    output: Annotated[Path | None, output_option("MODEL", "Save the tree.")] = None,
    check: Annotated[bool, typer.Option("--validate/--no-validate", help="Score it on unseen rows.")] = True,
    test: TestFile = None,
    as_json: AsJson = False,
) -> None:
    """Grow and prune a tree, and say how well it does on unseen rows."""
    from dtengine.data.table import Table
    from dtengine.evaluation.plan import validate_spec
    from dtengine.tree.outline import outline

    check_output(output, data.path, test, *prices.files)
    with working() as progress:
        table, spec = rows_and_spec(data, prices, flags, target, progress.part(0, 0.2), test)
        if isinstance(table, Table):
            model = spec.build(table, progress.part(0.2, 0.6))
            _save(tree := model.tree, output)
            validation = validate_spec(table, spec, progress.part(0.6, 1), model) if check else None
        else:
            from dtengine.large.growing import fitted

            _, model, found = fitted(table, spec, progress.part(0.2, 1), check)
            _save(tree := found.tree, output)
            validation = found.validation
    target = spec.target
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
        show(_validated(validation), *(_cost_lines(tree, validation) if validation else ()))


def rules(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    pruned: Annotated[bool, typer.Option("--pruned", help="Prune the rules into an ordered list.")] = False,
    support: Annotated[float, _share("--show-support", "Print only rules with this support.")] = 0.0,
    confidence: Annotated[float, _share("--show-confidence", "Print only rules this confident.")] = 0.0,
    check: Annotated[
        bool, typer.Option("--validate/--no-validate", help="Score them on unseen rows.")
    ] = True,
    test: TestFile = None,
    as_json: AsJson = False,
) -> None:
    """Print a tree's leaves as rules, or prune them into a shorter list."""
    from dtengine.evaluation.plan import validate_spec
    from dtengine.evaluation.test_table import SeparateRows
    from dtengine.grow.problem import Problem
    from dtengine.learners.fit import solve
    from dtengine.rules.prune import check_list, pruned_list
    from dtengine.rules.rule import rules_of

    with working() as progress:
        table, spec = table_and_spec(data, prices, flags, target, progress.part(0, 0.2), test)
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
            separate = None if spec.test is None else SeparateRows.of(spec.test, table, problem)
            validation = check_list(ordered, model, problem, checking, separate)
        elif check:
            validation = validate_spec(table, spec, checking, model)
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
        show(_validated(validation))


def frontier(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    beaten: Annotated[bool, typer.Option("--all", help="List the trees that others beat, too.")] = False,
    output: Annotated[Path | None, output_option("MODEL", "Save the best tree within --cost-budget.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the trees that no other beats on both cost and accuracy."""
    from dtengine.grow.problem import Problem
    from dtengine.learners.budget.frontier import frontier_of
    from dtengine.learners.leakage import preprocessing_leakage_notes, warned_problem
    from dtengine.tree.outline import outline

    check_output(output, data.path, *prices.files)
    with working() as progress:
        table, spec = table_and_spec(data, prices, flags, target, progress.part(0, 0.2))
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
        _save(chosen.tree, output)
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


def samples(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    count: Annotated[int, typer.Option("--samples", metavar="N", help="How many samples to draw.")] = 5,
    share: Annotated[
        float, typer.Option("--share", metavar="SHARE", help="The share of rows in each.")
    ] = 0.1,
    keep: Annotated[
        int | None, typer.Option(metavar="N", help="Keep this sample's tree, not the best.")
    ] = None,
    output: Annotated[Path | None, output_option("MODEL", "Save the kept tree.")] = None,
    as_json: AsJson = False,
) -> None:
    """Grow a tree on each of several samples, and keep the best."""
    from dtengine.evaluation.best_sample import best_of_samples
    from dtengine.tree.outline import outline

    if keep is not None and not 1 <= keep <= count:
        raise DataError(f"There is no sample {keep}. Give --keep a number from 1 to {count}.")
    check_output(output, data.path, *prices.files)
    with working() as progress:
        table, spec = table_and_spec(data, prices, flags, target, progress.part(0, 0.2))
        growing = progress.part(0.2, 1)
        result = best_of_samples(
            table, spec.target, count, share, costs=spec.costs, progress=growing, **asdict(spec.settings)
        )
        index = result.best if keep is None else keep - 1
        tree, validation = result.trials[index].tree, result.validation(index)
        _save(tree, output)
    tell_notes(tree.notes)
    frame = result.to_frame()
    if as_json:
        show_json(
            {
                "samples": frame,
                "kept": index + 1,
                "validation": validation.figures(),
                "tree": list(outline(tree)),
            }
        )
        return
    show_frame(frame.fillna({"root": ""}).assign(best=frame["best"].map({True: "best", False: ""})))
    show("", result.summary, "", *outline(tree), "", f"Kept sample {index + 1}: {validation.summary}.")


def update(
    data: Data,
    new_file: Annotated[Path, typer.Argument(metavar="NEW", help="The rows to add to those of FILE.")],
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    saved: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="A tree saved from FILE. Default: grow one."),
    ] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild/--refresh", help="Grow anew, or only recount.")] = False,
    skip_repeats: Annotated[
        bool | None,
        typer.Option(
            "--skip-repeats/--keep-repeats", help="For rows that FILE already has.", show_default=False
        ),
    ] = None,
    list_rows: Annotated[
        bool, typer.Option("--list-rows", help="Print the rows now predicted differently.")
    ] = False,
    output: Annotated[Path | None, output_option("MODEL", "Save the updated tree.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add rows from another file to a tree, and say what changed."""
    from dtengine.data.steps.append import append_rows, read_addition
    from dtengine.edit.update import updated
    from dtengine.learners.fit import build
    from dtengine.learners.learner import Model
    from dtengine.project.saved_tree import load_tree

    if is_project(data.path):
        raise DataError(f"This command takes a table, and “{data.path}” is a project. Give the table's file.")
    check_output(output, data.path, new_file, *prices.files, saved)
    with working() as progress:
        whole = replace(data, where=None).load(progress.part(0, 0.1))
        row_filter = data.row_filter(whole)
        table, costs = row_filter.apply(whole), prices.load(whole)
        if saved:
            tree = load_tree(saved)
            if target not in (None, tree.target.name):
                raise DataError(f"The saved tree predicts “{tree.target.name}”. Leave out --target.")
            model = Model(replace(tree, costs=costs) if costs or costs.mistakes else tree, flags.settings)
        else:
            model = build(table, target_of(table, target), flags.settings, costs, progress.part(0.1, 0.3))
        new = read_addition(new_file, whole, data.origin.reading, progress.part(0.3, 0.4))
        joined = append_rows(
            whole, new, needed=[model.tree.target.name, *model.tree.tested], skip_repeats=skip_repeats
        )
        tell_notes(joined.notes)
        longer, how = row_filter.apply(joined.table), "rebuild" if rebuild else "refresh"
        result = updated(model, longer, len(table), how, flags.settings, progress.part(0.4, 1))
        _save(result.tree, output)
    rows = None
    if list_rows:
        rows = (
            result.changes().rename(index=lambda row: row + 1).reset_index(names="#", allow_duplicates=True)
        )
    if as_json:
        show_json(result.figures() | {"splits": asdict(result.splits), "notes": joined.notes, "rows": rows})
        return
    show(*result.lines())
    for each in result.splits.largest[:_SPLITS_SHOWN]:
        show(f"  For {each.where}: {each.before} → {each.after}")
    if rows is not None and len(rows):
        show("")
        show_frame(rows.astype(object))


def _save(tree: "Tree", output: Path | None) -> None:
    from dtengine.project.saved_tree import save_tree

    if output:
        save_tree(tree, output)


def _validated(validation: "Validation | None") -> str:
    return f"Validated: {validation.summary}." if validation else "Too few rows to check on unseen ones."


def _cost_lines(tree: "Tree", validation: "Validation") -> Iterator[str]:
    costs = tree.costs
    paid = [f"{costs.text(validation.mean_cost)} for tests"] if costs else []
    if tree.target.error_costs is not None:
        paid.append(f"{costs.text(validation.mean_error_cost)} for mistakes")
    if paid:
        yield f"On those rows, a case costs {' and '.join(paid)}."
    if costs:
        yield f"This very tree's tests cost {costs.text(tree.mean_cost)} a case."
