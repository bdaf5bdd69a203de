"""The command that ranks a tree's leaves and decides what to do with each: segments."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dtengine.cli.groups import Group
from dtengine.cli.inputs import Data, DataOptions, Prices, Pricing, rows_and_spec
from dtengine.cli.options import (
    AsJson,
    SettingFlags,
    TargetName,
    Texts,
    TreeSettings,
    output_option,
    repeatable,
)
from dtengine.cli.output import check_output, show, show_exactly, show_frame, show_json, tell_notes, working
from dtengine.decide.policy import ANY_OUTCOME, JOBS, Policy
from dtengine.errors import DataError
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.decide.decision import Decision
    from dtengine.large.table import LargeTable
    from dtengine.tree.tree import Tree


@dataclass(frozen=True)
class Asked:
    measure: Annotated[Texts, repeatable("--measure", "NAME=FORMULA", "Such as “size=avg(amount)”.")] = None
    above: Annotated[str | None, typer.Option(metavar="ACTION", help="Above the cut-off.")] = None
    below: Annotated[str | None, typer.Option(metavar="ACTION", help="Below the cut-off.")] = None
    worth: Annotated[
        Texts, repeatable("--worth", "ACTION[,CLASS]=WORTH", "Such as “Accept,bad=-0.68*amount”.")
    ] = None
    best: Annotated[bool, typer.Option("--best", help="Take the most profitable cut-off.")] = False
    capacity: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Put at most this share of the rows above it.")
    ] = None
    action: Annotated[Texts, repeatable("--action", "NODE=ACTION", "Name an action by hand.")] = None

    def policy(self, saved: Policy, tree: "Tree", event: str | None) -> Policy:
        from dtengine.decide.decision import with_worths

        policy = saved.for_tree(tree)
        usual = JOBS[self.above].below if self.above in JOBS else policy.below
        policy = policy.renamed(self.above or policy.above, self.below or usual)
        for name, formula in _pairs(self.measure, "--measure NAME=FORMULA"):
            policy = policy.with_measure(name, formula)
        for key, worth in _pairs(self.worth, "--worth ACTION,CLASS=WORTH"):
            action, _, outcome = key.partition(",")
            policy = with_worths(policy, tree, {action.strip(): {outcome.strip() or ANY_OUTCOME: worth}})
        return replace(policy, event=event or policy.event)

    def decided(self, decision: "Decision") -> "Decision":
        if self.best:
            decision = decision.at(decision.best(1 if self.capacity is None else self.capacity))
        elif self.capacity is not None:
            decision = decision.at(decision.within(self.capacity))
        named = _pairs(self.action, "--action NODE=ACTION")
        if not all(node.isdecimal() for node, _ in named):
            raise DataError("--action takes the number of a node, as in 8=Refer.")
        tree = decision.tree.with_actions({int(node): action for node, action in named})
        return decision.following(tree, decision.policy)


def segments(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    asked: Annotated[Asked, Group(Asked)],
    target: TargetName = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Judge this saved tree on FILE's rows.")
    ] = None,
    output: Annotated[
        Path | None, output_option("FILE", "Save the table (.xlsx, .csv, .parquet) or the tree (.json).")
    ] = None,
    node: Annotated[
        int | None, typer.Option(metavar="N", help="Print this leaf's WHERE clause. With -o, save its rows.")
    ] = None,
    dialect: Annotated[str, typer.Option(metavar="NAME", help="Of the WHERE clause.")] = "sqlite",
    against: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Count the rows to which this tree gave other actions."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rank a tree's leaves, with measures, profit, a cut-off and actions."""
    from dtengine.decide.changes import action_changes
    from dtengine.export.code.sql import where_clause
    from dtengine.project.saved_project import tree_in

    check_output(output, data.path, model, against, *prices.files)
    with working() as progress:
        table, decision = _decision(data, prices, flags, asked, target, model, progress)
        decision = asked.decided(decision.checked())
        if node is not None and node not in decision.segments.nodes:
            raise DataError(f"Node {node} is not a leaf. Take a number from the table's first column.")
        clause = "" if node is None else where_clause(decision.tree, node, dialect)
        changes = None
        if against:
            event = decision.policy.event
            found = action_changes(
                tree_in(against),
                decision.tree,
                _read(table, "--against"),
                event=event,
                weights=flags.settings.weights,
            )
            changes = found.to_frame()
        if output:
            _save(decision, table, node, output, progress)
    tell_notes(decision.tree.notes)
    if as_json:
        figures = {"cut": decision.cut, "profit": decision.total, "added": decision.added}
        tables = {"segments": decision.to_frame(), "curve": decision.curve(), "changes": changes}
        show_json(
            {"decision": str(decision), "judged_on": decision.rows_text, "where": clause} | figures | tables
        )
    elif node is not None:
        show_exactly(f"{clause}\n".encode())
    else:
        _show(decision)
        if changes is not None:
            show("", "Changed actions:")
            show_frame(changes, {"rows": ",.0f", "share": ".1%"})


def _decision(
    data: DataOptions,
    prices: Pricing,
    flags: SettingFlags,
    asked: Asked,
    target: str | None,
    model: Path | None,
    progress: Progress,
) -> tuple["Table | LargeTable", "Decision"]:
    from dtengine.data.table import Table
    from dtengine.decide.decision import Decision
    from dtengine.decide.evidence import Evidence
    from dtengine.evaluation.plan import validate_spec
    from dtengine.project.saved_project import tree_in

    project = data.project
    saved = project.policy if project else Policy()
    if model:
        table, tree = data.open(progress), tree_in(model)
        policy = asked.policy(saved, tree, flags.settings.event)
        if isinstance(table, Table):
            return table, Decision.on_rows(tree, table, policy, flags.settings.weights)
        from dtengine.large.evidence import priced_cases

        return table, Decision.on_cases(
            tree, priced_cases(tree, table, policy, flags.settings.weights, progress), policy
        )
    table, spec = rows_and_spec(data, prices, flags, target, progress.part(0, 0.2))
    if not isinstance(table, Table):
        from dtengine.large.evidence import evidence as counted_evidence
        from dtengine.large.growing import fitted

        sample, _, found = fitted(table, spec, progress.part(0.2, 0.8))
        policy = asked.policy(saved, found.tree, None)
        return table, Decision.of(counted_evidence(sample, found, policy, progress.part(0.8, 1)), policy)
    is_as_saved = project and spec == project.spec and data == DataOptions(data.origin)
    if project and project.model and project.validated and is_as_saved:
        built, validation = project.model, project.validation
    else:
        built = spec.build(table, progress.part(0.2, 0.5))
        validation = validate_spec(table, spec, progress.part(0.5, 0.9), built)
    evidence = Evidence.of(table, spec, built, validation, progress.part(0.9, 1))
    return table, Decision.of(evidence, asked.policy(saved, built.tree, None))


def _read(table: "Table | LargeTable", what: str) -> "Table":
    from dtengine.data.table import Table

    if not isinstance(table, Table):
        raise DataError(
            f"{what} needs rows in memory. Select these where they are, with the clause of --node."
        )
    return table


def _save(
    decision: "Decision", table: "Table | LargeTable", node: int | None, output: Path, progress: Progress
) -> None:
    from dtengine.export.tables.frames import write_frame
    from dtengine.project.saved_tree import save_tree

    if node is not None:
        rows = _read(table, "Saving a leaf's rows")
        write_frame(rows.take(decision.tree.route(rows).main_leaves() == node).to_frame(), output, progress)
    elif output.suffix.lower() == ".json":
        save_tree(decision.tree, output)
    else:
        write_frame(decision.to_frame(progress), output, progress)


def _show(decision: "Decision") -> None:
    import pandas as pd

    from dtengine.decide import wording

    lines = range(len(decision.segments))
    columns = [each for each in wording.columns(decision) if each.key != "action" or any(decision.actions)]
    columns.sort(key=lambda each: each.key == "rule")
    show(f"{decision}.", wording.basis(decision), "")
    cells = [[each.text(line) for each in columns] for line in lines]
    show_frame(pd.DataFrame(cells, columns=[each.heading for each in columns]))


def _pairs(arguments: Texts, form: str) -> list[tuple[str, str]]:
    parts = [each.partition("=") for each in arguments or ()]
    if not all(key.strip() and sign for key, sign, _ in parts):
        raise DataError(f"An option lacks a name or its equals sign. Write it as {form}.")
    return [(key.strip(), value.strip()) for key, _, value in parts]
