"""dtengine evaluate"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtengine.cli.inputs import Data, Prices, rows_and_spec
from dtengine.cli.options import AsJson, TargetName, TestFile, TreeSettings
from dtengine.cli.output import show, show_frame, show_json, tell_notes, working
from dtengine.errors import DataError
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.table import Table
    from dtengine.evaluation.summary import Evaluation
    from dtengine.large.table import LargeTable
    from dtengine.learners.spec import TreeSpec

_TITLES = {
    "classes": "Each class",
    "importance": "Importance: what unseen rows lose when an attribute is shuffled",
    "learning_curve": "Learning curve",
    "stability": "How often each top split recurs",
    "rivals": "Is a tree enough?",
}


def evaluate(
    data: Data,
    prices: Prices,
    flags: TreeSettings,
    target: TargetName = None,
    test: TestFile = None,
    positive: Annotated[
        str | None, typer.Option(metavar="CLASS", help="The class sought. Default: the rarest.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="Predict that class above this probability.")
    ] = None,
    importance: Annotated[bool, typer.Option("--importance", help="Rank the attributes.")] = False,
    learning_curve: Annotated[bool, typer.Option("--learning-curve", help="Try fewer rows.")] = False,
    stability: Annotated[bool, typer.Option("--stability", help="Resample the top splits.")] = False,
    rivals: Annotated[
        bool, typer.Option("--rivals", help="Score a neural network and a boosted ensemble too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say how well a tree does on unseen rows, beside a blind guess."""
    from dtengine.evaluation.studies import OTHER_TREES

    studies = {"importance": importance, "learning_curve": learning_curve, "stability": stability}
    with working() as progress:
        rows, spec = rows_and_spec(data, prices, flags, target, progress.part(0, 0.2), test)
        found = _evaluation(rows, spec, progress.part(0.2, 1, "Checking on unseen rows"))
        plan = found.plan
        found = found if threshold is None else found.at_threshold(threshold, positive)
        has_classes = positive or "classes" in found.validation.scorecard.views
        result = _of_classes(found, positive) if has_classes else {}
        for name in filter(studies.get, studies):
            result[name] = getattr(found, name)(progress.part(0, 1, _TITLES[name]))
        if importance and not plan.is_blind(plan.model):
            tell_notes([OTHER_TREES])
        if rivals:
            comparison = found.rivals(progress)
            result["rivals"] = comparison.to_frame().drop(columns=["unseen", "remark"])
            result["verdict"] = comparison.verdict
            tell_notes(note for note in comparison.notes if note not in plan.notes)
    tell_notes(note for note in plan.problem.notes if note not in found.notes)
    if as_json:
        about = {
            "target": spec.target,
            "scheme": found.validation.scheme,
            "unseen": found.validation.unseen,
            "weight_kind": found.validation.weight_kind,
            "notes": found.notes,
        }
        show_json(about | {"measures": found.measures} | result)
    else:
        _show(found, result)


def _evaluation(rows: "Table | LargeTable", spec: "TreeSpec", progress: Progress) -> "Evaluation":
    from dtengine.data.table import Table
    from dtengine.evaluation.plan import EvaluationPlan
    from dtengine.evaluation.summary import Evaluation

    if not isinstance(rows, Table):
        from dtengine.large.growing import evaluation_of

        return evaluation_of(rows, spec, progress)
    model = spec.build(rows, progress.part(0, 0)) if spec.locks else None
    return Evaluation.of(
        EvaluationPlan.of(rows, spec.target, spec.settings, spec.costs, model, spec.test), progress
    )


def _of_classes(found: "Evaluation", positive: str | None) -> dict[str, Any]:
    from dtengine.evaluation.classes import class_code

    positive = found.validation.target.text(class_code(found.validation, positive))
    result = {"confusion": found.confusion.to_numpy(), "classes": found.classes, "positive": positive}
    try:
        curves = found.curves(positive)
    except DataError as error:
        tell_notes([str(error)])
        return result
    return result | {"auc": curves.auc, "average_precision": curves.average_precision}


def _show(found: "Evaluation", result: dict[str, Any]) -> None:
    show(*str(found).splitlines())
    if precision := result.get("average_precision"):
        show(f"For “{result['positive']}”: AUC {result['auc']:.3f}, average precision {precision:.3f}.")
    if "confusion" in result:
        matrix = found.confusion
        show("")
        show_frame(matrix.reset_index(names="true \\ predicted"), dict.fromkeys(matrix.columns, ",.8g"))
    for name in filter(result.__contains__, _TITLES):
        show("", _TITLES[name])
        show_frame(result[name], {"rows": ",.8g"})
        show(*result[name].attrs.values())
    if "verdict" in result:
        show(result["verdict"])
