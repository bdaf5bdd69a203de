"""A command's table, and what it is asked to learn from it. Both are laid over a project's if FILE is one."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtengine.cli.groups import Group
from dtengine.cli.options import SettingFlags, Texts, repeatable
from dtengine.cli.origin import Origin
from dtengine.cli.output import tell_notes
from dtengine.data.kinds import Kind
from dtengine.data.read.options import ReadOptions
from dtengine.data.steps.sources import InPlaceSource
from dtengine.errors import DataError
from dtengine.export.code.flags import STEP_FLAGS, parted
from dtengine.progress import Progress
from dtengine.project.marks import is_project
from dtengine.settings import TESTING
from dtengine.threads import cached_property

if TYPE_CHECKING:
    from dtengine.costs.mistakes import Mistakes
    from dtengine.costs.prices import Costs
    from dtengine.data.steps.filters import Condition, RowFilter
    from dtengine.data.table import Table
    from dtengine.large.sample import Sample
    from dtengine.large.table import LargeTable
    from dtengine.learners.spec import TreeSpec
    from dtengine.project.project import Project

_TEST = r"\s*(==|!=|<=|>=|<|>|=)\s*(.*)|\s+(between|contains|missing|present)\b\s*(.*)"


@dataclass(frozen=True)
class DataOptions:
    origin: Origin
    connect: Annotated[
        bool,
        typer.Option("--connect", help="Run a project's query again, and use its database's present rows."),
    ] = False
    step: Annotated[
        Texts,
        repeatable(
            "--step",
            "STEP",
            "In order: “join FILE, sheet:NAME, on:KEY, spent=sum(amount)”, “summarise by:COLUMN”, "
            "“compute NAME = EXPRESSION” or “rename OLD, NEW”.",
        ),
    ] = None
    compute: Annotated[
        Texts, repeatable("--compute", "NAME=EXPRESSION", "Add a column, such as “ratio=debt / income”.")
    ] = None
    ignore: Annotated[Texts, repeatable("--ignore", "COLUMN", "Leave a column out.")] = None
    use: Annotated[Texts, repeatable("--use", "COLUMN", "Use a column that looks like an identifier.")] = None
    kind: Annotated[
        Texts, repeatable(STEP_FLAGS["type"], "COLUMN=TYPE", f"Make a column one of: {', '.join(Kind)}.")
    ] = None
    mark_missing: Annotated[
        Texts, repeatable(STEP_FLAGS["missing"], "COLUMN=A,B", "Count these values as missing.")
    ] = None
    bands: Annotated[Texts, repeatable("--bands", "COLUMN=N", "Cut into N bands of equal count.")] = None
    edges: Annotated[Texts, repeatable(STEP_FLAGS["bands"], "COLUMN=A,B", "Cut into bands here.")] = None
    cut_for: Annotated[
        Texts,
        repeatable(STEP_FLAGS["cut_for"], "COLUMN=TARGET", "Its edges were chosen to tell about TARGET."),
    ] = None
    band_names: Annotated[Texts, repeatable("--band-names", "COLUMN=A,B", "Name each band.")] = None
    rename: Annotated[
        Texts, repeatable(STEP_FLAGS["rename"], "COLUMN=OLD,NEW", "Rename or merge a category.")
    ] = None
    order: Annotated[Texts, repeatable(STEP_FLAGS["order"], "COLUMN=A,B", "Order the categories.")] = None
    where: Annotated[Texts, repeatable("--where", "TEST", "Keep only rows such as “age >= 18”.")] = None
    match_any: Annotated[bool, typer.Option("--match-any", help="Keep rows that meet any one --where.")] = (
        False
    )

    @property
    def path(self) -> Path:
        return self.origin.path

    @cached_property
    def project(self) -> "Project | None":
        if not is_project(self.path):
            if self.connect:
                raise DataError("--connect is for a project that was made from a database. Leave it out.")
            return None
        from dtengine.project.saved_project import load_project

        project = load_project(self.path)
        if not self.connect:
            return project
        from dtengine.large.projects.sources import reconnect

        return reconnect(project)

    def load(self, progress: Progress) -> "Table":
        """Rows in memory: of a table that stays in place, a sample."""
        from dtengine.data.table import Table

        if isinstance(rows := self.open(progress), Table):
            return rows
        from dtengine.large.sampling import draw

        return _told(draw(rows, progress=progress)).unweighted

    def open(self, progress: Progress) -> "Table | LargeTable":
        """A file's or a project's table, as analysed. What the reader guessed goes to standard error."""
        from dtengine.data.steps.prepare import prepare
        from dtengine.data.table import Table

        if not self.project:
            table = self.origin.read_or_leave(lambda: self.origin.source.read(progress), progress)
            if not isinstance(table, Table):
                return self._with_steps(table, progress)
            tell_notes(table.notes)
        elif self.origin.source.options != ReadOptions():
            raise DataError("A project's rows are read already. Leave out the options for reading a file.")
        elif (large := getattr(self.project, "large", None)) is None:
            table, source = self.project.table, self.project.dataset.source
            if isinstance(source, InPlaceSource):
                tell_notes([f"{source.note} These figures rest on it. To count all rows, add --connect."])
        elif self == DataOptions(self.origin, self.connect):
            return large
        else:
            raise DataError(
                "With --connect, a large table keeps its project's steps and filter. Give no others."
            )
        return prepare(table, self._choices(table), self.row_filter(table), steps=self._steps)

    @property
    def _steps(self) -> list[str]:
        return [*(self.step or ()), *(f"compute {each}" for each in self.compute or ())]

    def _with_steps(self, large: "LargeTable", progress: Progress) -> "LargeTable":
        """They are tried on a sample. The stored columns' choices come first, since the steps see them."""
        from dtengine.data.steps.dataset import Dataset
        from dtengine.data.steps.filters import FilterRows
        from dtengine.data.steps.prepare import choices_from
        from dtengine.data.steps.written import step_from

        rows, steps = large.sample(progress=progress), list(map(step_from, self._steps))
        tell_notes(rows.notes)
        large.with_steps(steps)  # refuses a join before it is made
        asked, dataset = self._choices(rows), Dataset(rows)
        dataset = dataset.prepared(
            {name: choices_from(rows[name], asked[name]) for name in asked if name in rows}
        )
        for step in steps:
            dataset = dataset.with_step(step)
        made = {
            name: choices_from(dataset.unprepared[name], asked[name]) for name in asked if name not in rows
        }
        return large.with_steps([*dataset.prepared(made).steps[:-1], FilterRows(self.row_filter(rows))])

    def row_filter(self, table: "Table") -> "RowFilter":
        from dtengine.data.steps.filters import RowFilter

        return RowFilter(tuple(_condition(table, each) for each in self.where or ()), self.match_any)

    def _choices(self, table: "Table") -> dict[str, dict[str, Any]]:
        choices: dict[str, dict[str, Any]] = defaultdict(dict)
        for role, arguments in {"ignored": self.ignore, "input": self.use}.items():
            for argument in arguments or ():
                for name in [argument] if argument in table else parted(argument):
                    choices[name]["role"] = role
        steps = {
            "type": self.kind,
            "missing": self.mark_missing,
            "band_count": self.bands,
            "bands": self.edges,
        }
        steps |= {name: getattr(self, name) for name in ("cut_for", "band_names", "rename", "order")}
        for step, arguments in steps.items():
            for name, values in (assignment(table, each) for each in arguments or ()):
                _add_step(choices[name], step, values)
        return choices


def assignment(table: "Table", argument: str) -> tuple[str, list[str]]:
    """The parts of COLUMN=VALUES. Either may itself hold an equals sign."""
    if "=" not in argument:
        raise DataError(f"“{argument}” lacks a column or a value. Write it as COLUMN=VALUE.")
    names = [name for name in table.names if argument.startswith(f"{name}=")]
    name = max(names, key=len, default=argument.partition("=")[0])
    return name, parted(argument[len(name) + 1 :])


def target_of(table: "Table", given: str | None) -> str:
    from dtengine.data.roles import propose_target

    if given is not None:
        return table.stored_column(given).name
    if (proposed := propose_target(table)) is None:
        raise DataError("No column stands out as the target. Name one with --target.")
    tell_notes([f"The target is “{proposed}”. Choose another with --target."])
    return proposed


def _add_step(steps: dict[str, Any], step: str, values: list[str]) -> None:
    text = ",".join(values)
    if step in ("type", "cut_for"):
        steps[step] = text
    elif step == "band_count":
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise DataError(f"--bands takes a count, not “{text}”. To say where to cut, use --edges.")
        steps["bands"] = int(text)
    elif step == "rename":
        if len(values) != 2:
            raise DataError(f"--rename takes an old and a new name, not “{text}”. Write COLUMN=OLD,NEW.")
        steps.setdefault(step, {})[values[0]] = values[1]
    elif isinstance(steps.setdefault(step, []), list):
        steps[step] += values
    else:
        raise DataError("A column takes either --bands or --edges. Remove one of them.")


def _condition(table: "Table", argument: str) -> "Condition":
    from dtengine.data.steps.filters import Condition, Operator

    known = sorted((name for name in table.names if argument.startswith(name)), key=len, reverse=True)
    found = re.fullmatch(f"({'|'.join([*map(re.escape, known), '.+?'])})(?:{_TEST})", argument, re.DOTALL)
    if not found:
        raise DataError(f"Cannot read the filter “{argument}”. Write it like “age >= 18” or “job present”.")
    name, test, values = (each for each in found.groups() if each is not None)
    return Condition(name, Operator("==" if test == "=" else test), tuple(parted(values)))


Data = Annotated[DataOptions, Group(DataOptions)]


@dataclass(frozen=True)
class Pricing:
    costs_file: Annotated[
        Path | None,
        typer.Option("--costs", metavar="FILE", help="Prices: attribute, cost[, group, discounted_cost]."),
    ] = None
    cost: Annotated[Texts, repeatable("--cost", "COLUMN=PRICE", "One price[,GROUP,DISCOUNTED].")] = None
    cost_unit: Annotated[str | None, typer.Option(metavar="UNIT", help="Such as $ or minutes.")] = None
    error_cost: Annotated[
        Texts, repeatable("--error-cost", "COST", "The cost of any mistake, or TRUE,PREDICTED,COST of one.")
    ] = None
    error_costs_file: Annotated[
        Path | None, typer.Option("--error-costs", metavar="FILE", help="A table of what each mistake costs.")
    ] = None

    @property
    def files(self) -> tuple[Path | None, ...]:
        return self.costs_file, self.error_costs_file

    def load(self, table: "Table", beneath: "Costs | None" = None) -> "Costs":
        """What is given here replaces that part of `beneath`."""
        from dtengine.costs.files import read_costs
        from dtengine.costs.prices import Costs, Price

        costs = Costs() if beneath is None else beneath
        if self.costs_file:
            read = read_costs(self.costs_file).matched(table.names)
            costs = replace(read, mistakes=read.mistakes or costs.mistakes)
        for argument in self.cost or ():
            name, parts = assignment(table, argument)
            table.stored_column(name)
            if len(parts) not in (1, 3):
                raise DataError(
                    f"Cannot read “{argument}”. Write COLUMN=2.5, or COLUMN=2.5,GROUP,DISCOUNTED."
                )
            typed: list[Any] = [parts[0], *parts[1:2], *filter(None, parts[2:])]
            costs = costs.with_price(name, Price(*typed))
        unit = costs.unit if self.cost_unit is None else self.cost_unit
        mistakes = self._mistakes() if self.error_cost or self.error_costs_file else costs.mistakes
        return replace(costs, unit=unit, mistakes=mistakes)

    def _mistakes(self) -> "Mistakes":
        from dtengine.costs.files import read_error_costs
        from dtengine.costs.mistakes import Mistakes

        if self.error_costs_file and self.error_cost:
            raise DataError("Give either --error-costs or --error-cost. Remove one of them.")
        if self.error_costs_file:
            return read_error_costs(self.error_costs_file)
        given: list[Any] = [tuple(parted(each)) for each in self.error_cost or ()]
        if any(len(each) not in (1, 3) for each in given):
            raise DataError("--error-cost takes one number, such as 500, or TRUE,PREDICTED,COST.")
        overall = [each[0] for each in given if len(each) == 1]
        return replace(Mistakes(*overall[-1:]), pairs=tuple(each for each in given if len(each) == 3))


Prices = Annotated[Pricing, Group(Pricing)]


def _told(sample: "Sample") -> "Sample":
    tell_notes([f"{sample.note} These figures rest on it."] * (not sample.is_whole))
    return sample


def in_memory(rows: "Table | LargeTable") -> "Table":
    """Itself, or a sample for its columns."""
    from dtengine.data.table import Table

    return rows if isinstance(rows, Table) else rows.sample()


def table_and_spec(
    data: DataOptions,
    prices: Pricing,
    flags: SettingFlags,
    target: str | None,
    progress: Progress,
    test: Path | None = None,
) -> tuple["Table", "TreeSpec"]:
    """For work that needs rows in memory. Of a table that stays in place, it gets a weighted sample."""
    return sampled(*rows_and_spec(data, prices, flags, target, progress, test), progress)


def sampled(rows: "Table | LargeTable", spec: "TreeSpec", progress: Progress) -> tuple["Table", "TreeSpec"]:
    from dtengine.data.table import Table

    if isinstance(rows, Table):
        return rows, spec
    from dtengine.large.sampling import draw

    sample = _told(draw(rows, spec.target, spec.settings, progress))
    return sample.table, replace(spec, settings=sample.settings)


def rows_and_spec(
    data: DataOptions,
    prices: Pricing,
    flags: SettingFlags,
    target: str | None,
    progress: Progress,
    test: Path | None = None,
) -> tuple["Table | LargeTable", "TreeSpec"]:
    from dtengine.learners.spec import TreeSpec

    rows, saved = data.open(progress), data.project.spec if data.project else TreeSpec()
    table = in_memory(rows)
    target = target_of(table, (target or saved.target or None) if data.project else target)
    costs = prices.load(table, saved.costs.for_target(target))
    if target != saved.target:  # A project's settings and locks were made for its own target.
        saved = TreeSpec(target)
    # A test that is given replaces the project's.
    if test or flags.settings.chosen().keys() & (set(TESTING) - {"time"}):
        saved = saved.untested()
    spec = replace(saved, settings=flags.over(saved.settings), costs=costs)
    if test is None:
        return rows, spec
    from dtengine.evaluation.summary import given_test

    tested = given_test(test, table, flags.settings)
    tell_notes(tested.notes if tested else ())
    return rows, replace(spec, test=tested)
