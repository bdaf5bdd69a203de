"""A report for a manager: the tree, its rules, accuracy and costs, and what it was made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.roles import weight_column
from dtengine.data.table import Rows, Table, as_table
from dtengine.errors import DataError
from dtengine.evaluation.plan import validate_spec
from dtengine.evaluation.summary import given_test
from dtengine.evaluation.validation import Validation
from dtengine.export.pictures.shapes import svg_text
from dtengine.export.report.accuracy import accuracy_section, costs_section, summary_section
from dtengine.export.report.background import data_section, gains_section, needs_section, settings_section
from dtengine.export.report.blocks import Paragraph, Section, clipped
from dtengine.export.report.tree import highlights_section, picture_section, rules_section
from dtengine.files import PathLike, replacing
from dtengine.grow.problem import Problem
from dtengine.learners.distilled.learner import Distilled
from dtengine.learners.leakage import target_leakage_notes
from dtengine.learners.learner import Model
from dtengine.learners.spec import TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.resources import resource
from dtengine.settings import Settings
from dtengine.tree.tree import Tree


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    tree: Tree
    source: str
    """The table's name, if it has one."""
    sections: Sequence[Section]

    def __repr__(self) -> str:
        return f"<Report: {self.title}>"

    @property
    def title(self) -> str:
        return f"Predicting {clipped(self.tree.target.name)}"

    @property
    def subtitle(self) -> str:
        return " · ".join(filter(None, ["A decision tree", clipped(self.source), date.today().isoformat()]))

    def html(self) -> str:
        """One page that needs no other file, no script and no network."""
        environment = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {"kind": lambda block: type(block).__name__, "svg": svg_text}
        template = environment.from_string(resource("templates/report.html").read_text("utf-8"))
        return template.render(title=self.title, subtitle=self.subtitle, sections=self.sections)

    def pdf(self, progress: Progress = SILENT) -> bytes:
        from dtengine.export.pictures.typesetting import typeset

        progress.report(0)
        return typeset("report.typ", "pdf", title=self.title, subtitle=self.subtitle, sections=self.sections)

    def save(self, path: PathLike, progress: Progress = SILENT) -> None:
        """As .html or .pdf."""
        content = self.pdf(progress) if is_pdf(path) else self.html().encode()
        progress.check()
        with replacing(path) as file:
            file.write(content)


def report(
    rows: Rows | Tree,
    target: str | None = None,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    test: Rows | PathLike | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Report:
    """Grows and checks a tree, given the arguments of `fit`. Given a tree, tells what that alone can tell."""
    if isinstance(rows, Tree):
        if target or costs or error_cost is not None or test is not None or settings:
            raise DataError(
                "A finished tree takes no target, costs or settings. Give the rows, to grow another."
            )
        return report_on_tree(rows, progress)
    if target is None:
        raise DataError("A report on rows needs a target. Name the column to predict.")
    table, chosen = as_table(rows), Settings().changed(settings)
    spec = TreeSpec(target, chosen, as_costs(costs, error_cost), test=given_test(test, table, chosen))
    return report_on_rows(table, spec, progress)


def report_on_rows(table: Table, spec: TreeSpec, progress: Progress, row_filter: str = "") -> Report:
    model = spec.build(table, progress.part(0, 0.4))
    validation = validate_spec(table, spec, progress.part(0.4, 0.8), model)
    return report_on_model(model, table, validation, progress.part(0.8, 1), row_filter)


def report_on_model(
    model: Model,
    table: Table,
    validation: Validation | None,
    progress: Progress = SILENT,
    row_filter: str = "",
) -> Report:
    """`row_filter` says in words which rows `table` was narrowed to."""
    tree, progress = model.tree, progress.part(0, 1, "Writing the report")
    settings = replace(model.settings, weights=model.settings.weights or weight_column(table))
    problem = Problem.of(table, tree.target.name, settings, None, progress.part(0, 0.3))
    was_searched = Distilled().suits(replace(problem, costs=tree.costs)) and not model.is_edited
    too_few = "There are too few rows to say how well the tree does on unseen ones."
    leaks = target_leakage_notes(table, problem, tree.tested)
    sections = [
        summary_section(tree, validation, too_few),
        Section("", [Paragraph(each, "warning") for each in leaks]),
        highlights_section(tree, validation),
        *([accuracy_section(tree, validation)] if validation else []),
        picture_section(tree),
        rules_section(tree),
        costs_section(tree, validation),
        gains_section(tree, problem, progress.part(0.3, 0.7)),
        data_section(tree, table, row_filter, progress.part(0.7, 1)),
        settings_section(replace(model, settings=settings), was_searched),
    ]
    return Report(tree, table.name, [each for each in sections if each.blocks])


def report_on_tree(tree: Tree, progress: Progress = SILENT) -> Report:
    progress.check()
    summary = summary_section(tree, None, "This tree comes without rows, so its accuracy was not measured.")
    rest = [
        highlights_section(tree, None),
        picture_section(tree),
        rules_section(tree),
        costs_section(tree, None),
        needs_section(tree),
    ]
    return Report(tree, "", [summary, *(each for each in rest if each.blocks)])


def is_pdf(path: PathLike) -> bool:
    """Refuses a name that is not a report's."""
    if (extension := Path(path).suffix.lower()) not in (".html", ".htm", ".pdf"):
        raise DataError(f"Cannot tell how to write “{path}”. End its name with .html or .pdf.")
    return extension == ".pdf"
