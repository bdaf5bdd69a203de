"""A report for a manager: the decision, the tree, its rules, accuracy and costs, and what it was made from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from jinja2 import Environment, StrictUndefined

from dtengine.costs.mistakes import MistakesLike
from dtengine.costs.prices import CostsLike, as_costs
from dtengine.data.roles import weight_column
from dtengine.data.steps.sources import InPlaceSource
from dtengine.data.table import Rows, as_table
from dtengine.decide.decision import Decision
from dtengine.decide.evidence import Evidence
from dtengine.decide.policy import Policy
from dtengine.errors import DataError
from dtengine.evaluation.plan import validate_spec
from dtengine.evaluation.summary import given_test
from dtengine.evaluation.validation import Validation
from dtengine.export.pictures.shapes import svg_text
from dtengine.export.report.accuracy import accuracy_section, costs_section, summary_section
from dtengine.export.report.background import data_section, gains_section, needs_section, settings_section
from dtengine.export.report.blocks import Paragraph, Section, clipped
from dtengine.export.report.contents import ON_SLIDES, SECTIONS, Contents, checked_extension
from dtengine.export.report.decision import (
    about_its_actions,
    curves_section,
    decision_section,
    segments_section,
)
from dtengine.export.report.plots import Plots
from dtengine.export.report.tree import highlights_section, picture_section, picture_slides, rules_section
from dtengine.files import PathLike, replacing
from dtengine.grow.problem import Problem
from dtengine.learners.distilled.learner import Distilled
from dtengine.learners.leakage import target_leakage_notes
from dtengine.learners.spec import TreeSpec
from dtengine.progress import SILENT, Progress
from dtengine.project.project import Project
from dtengine.resources import resource
from dtengine.settings import Settings
from dtengine.tree.tree import Tree

_TRAINING_ROWS = "the training rows"

_Makers = Mapping[str, Callable[[], Section]]
"""By the names in `contents.SECTIONS`. Only the sections that are wanted are worked out."""


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    tree: Tree
    source: str
    """The table's name, if it has one."""
    contents: Contents
    made: Mapping[str, Section]
    """By name. One with nothing to say has no blocks."""
    warnings: Sequence[str] = ()
    """They are shown whichever sections are chosen."""

    def __repr__(self) -> str:
        return f"<Report: {self.title}>"

    @property
    def title(self) -> str:
        return self.contents.title or f"Predicting {clipped(self.tree.target.name)}"

    @property
    def subtitle(self) -> str:
        return " · ".join(filter(None, ["A decision tree", clipped(self.source), date.today().isoformat()]))

    @property
    def sections(self) -> list[Section]:
        """As they are set on a page. Where there is no decision, the rules stand for the segments."""
        is_deciding = "decision" in self.made and self.made["decision"].blocks
        usual = [name for name in SECTIONS if is_deciding or name not in ("segments", "curves")]
        return [
            replace(each, blocks=[b.drawing() if isinstance(b, Plots) else b for b in each.blocks])
            for each in self._chosen(usual)
        ]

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

    def pptx(self, progress: Progress = SILENT) -> bytes:
        from dtengine.export.slides.deck import slides

        sections: list[Section] = []
        for each in self._chosen(ON_SLIDES):
            sections += picture_slides(self.tree) if each is self.made.get("tree") else [each]
        return slides(self.title, self.subtitle, sections, progress)

    def save(self, path: PathLike, progress: Progress = SILENT) -> None:
        """As .html, .pdf or .pptx."""
        write = {".pdf": self.pdf, ".pptx": self.pptx}.get(checked_extension(path))
        content = write(progress) if write else self.html().encode()
        progress.check()
        with replacing(path) as file:
            file.write(content)

    def _chosen(self, usual: Iterable[str]) -> list[Section]:
        """Those with no heading open the report, wherever they were listed."""
        chosen = [self.made[name] for name in self.contents.sections or usual if name in self.made]
        chosen.append(Section("", [Paragraph(each, "warning") for each in self.warnings]))
        return sorted((each for each in chosen if each.blocks), key=lambda each: bool(each.title))


def report(
    rows: Rows | Tree | Project,
    target: str | None = None,
    *,
    costs: CostsLike = None,
    error_cost: MistakesLike | None = None,
    test: Rows | PathLike | None = None,
    title: str | None = None,
    sections: Iterable[str] | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Report:
    """Grows and checks a tree, given the arguments of `fit`. Given a tree or a project, tells of that."""
    contents = Contents.of(title, sections)
    if isinstance(rows, Tree | Project):
        if target or costs or error_cost is not None or test is not None or settings:
            raise DataError(
                "A finished tree takes no target, costs or settings. Give the rows, to grow another."
            )
        if isinstance(rows, Tree):
            return report_on_tree(rows, contents, progress)
        return report_on_project(rows, contents, progress)
    if target is None:
        raise DataError("A report on rows needs a target. Name the column to predict.")
    table, chosen = as_table(rows), Settings().changed(settings)
    spec = TreeSpec(target, chosen, as_costs(costs, error_cost), test=given_test(test, table, chosen))
    return report_on_project(Project(table, spec=spec), contents, progress)


def tree_slides(
    tree: Tree,
    progress: Progress,
    rows: Rows | None = None,
    title: str | None = None,
    sections: Iterable[str] | None = None,
) -> bytes:
    made = report_on_tree(tree, Contents.of(title, sections), progress.part(0, 0.5), rows)
    return made.pptx(progress.part(0.5, 1))


def report_on_project(
    project: Project, contents: Contents, progress: Progress = SILENT, row_filter: str = ""
) -> Report:
    """Its tree is grown and checked, if that is still to do. `row_filter` words one that its dataset lacks."""
    table, spec = project.table, project.spec
    if not len(table) and project.model:
        return report_on_tree(project.tree(), contents, progress)
    model, validation = project.model or spec.build(table, progress.part(0, 0.4)), project.validation
    if not (validation or project.validated):
        validation = validate_spec(table, spec, progress.part(0.4, 0.8), model)
    tree, progress = model.tree, progress.part(0.8, 1, "Writing the report")
    settings = replace(model.settings, weights=model.settings.weights or weight_column(table))
    problem = Problem.of(table, tree.target.name, settings, None, progress.part(0, 0.2))
    was_searched = Distilled().suits(replace(problem, costs=tree.costs)) and not model.is_edited
    decision = replace(project, model=model, validation=validation).decision(progress.part(0.2, 0.4))
    kept = row_filter or str(project.dataset.row_filter or "")
    of_rows = source.count if isinstance(source := project.dataset.source, InPlaceSource) else 0
    too_few = "There are too few rows to say how well the tree does on unseen ones."
    makers = {
        **_of_any_tree(tree, decision, validation, too_few),
        "gains": lambda: gains_section(tree, problem, progress.part(0.4, 0.7)),
        "data": lambda: data_section(tree, table, kept, progress.part(0.7, 1), of_rows),
        "settings": lambda: settings_section(replace(model, settings=settings), was_searched),
    }
    leaks = target_leakage_notes(table, problem, tree.tested)
    return Report(tree, table.name, contents, _made(makers, contents), leaks)


def report_on_tree(
    tree: Tree, contents: Contents, progress: Progress = SILENT, rows: Rows | None = None
) -> Report:
    """The segments and curves are those of `rows`, if any are given, and else of the tree's own counts."""
    progress.check()
    if rows is None:
        decision, counted = Decision.of(Evidence.of_counts(tree), Policy()), _TRAINING_ROWS
        why = "This tree comes without rows, so its accuracy was not measured."
    else:
        decision = Decision.on_rows(tree, rows, Policy().for_tree(tree))
        counted = f"the {decision.rows_text.removeprefix('the ')}"
        why = "Its accuracy was not measured, since the tree may have learned from these rows."
    makers = {**_of_any_tree(tree, decision, None, why, counted), "data": lambda: needs_section(tree)}
    return Report(tree, "", contents, _made(makers, contents))


def _of_any_tree(
    tree: Tree,
    decision: Decision,
    validation: Validation | None,
    why_unknown: str,
    counted: str = _TRAINING_ROWS,
) -> _Makers:
    decision = about_its_actions(decision)
    return {
        "decision": lambda: decision_section(decision, counted),
        "summary": lambda: summary_section(tree, validation, why_unknown),
        "findings": lambda: highlights_section(tree, validation),
        "segments": lambda: segments_section(decision, counted),
        "curves": lambda: curves_section(decision),
        **({"accuracy": lambda: accuracy_section(tree, validation)} if validation else {}),
        "tree": lambda: picture_section(tree),
        "rules": lambda: rules_section(tree),
        "costs": lambda: costs_section(tree, validation),
    }


def _made(makers: _Makers, contents: Contents) -> dict[str, Section]:
    return {name: makers[name]() for name in contents.sections or SECTIONS if name in makers}
