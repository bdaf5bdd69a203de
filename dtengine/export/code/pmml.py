"""A tree as PMML 4.4.

Scorers disagree on PMML's own ways to share a row between branches, or lack them. A tree with fractional
missing values is therefore written as what it computes: a weighted sum of its leaves, in a RegressionModel.
"""

from collections.abc import Iterator
from importlib.metadata import version

from dtengine.data.frames import unique_names
from dtengine.errors import DataError
from dtengine.export.code.blend import TIE, blends, leaf_factors
from dtengine.export.code.logic import Clause, Logic
from dtengine.export.code.pmml_fields import Fields, data_type, value_text
from dtengine.export.markup import DECLARATION, UNWRITABLE, element, opening
from dtengine.progress import Progress
from dtengine.tree.tree import Tree

_DEEPEST_AS_GROWN = 40


def pmml_document(tree: Tree, progress: Progress) -> str:
    logic = Logic(tree)
    fields = Fields(logic)
    application = element("Application", name="Branchwork", version=version("branchwork"))
    lines = [
        DECLARATION,
        opening("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4"),
        element("Header", application, description=f"Decision tree for {tree.target.name}"),
        *_section("DataDictionary", [_target_field(tree), *fields.declared()]),
        *(_weighted_sum if blends(tree) else _tree_model)(logic, fields, progress),
        "</PMML>\n",
    ]
    document = "\n".join(lines)
    if found := UNWRITABLE.search(document):
        raise DataError(f"PMML cannot hold the control character {found[0]!r}. Rename what contains it.")
    return document


def _section(tag: str, children: list[str], **attributes: object) -> list[str]:
    return [opening(tag, **attributes), *(f"  {each}" for each in children), f"</{tag}>"] if children else []


def _target_field(tree: Tree) -> str:
    values = [element("Value", value=value_text(label)) for label in tree.classes]
    optype = "continuous" if tree.target.is_numeric else "categorical"
    return element("DataField", *values, name=tree.target.name, optype=optype, dataType=_target_type(tree))


def _target_type(tree: Tree) -> str:
    return "double" if tree.target.is_numeric else data_type(tree.classes[0])


def _model_start(tag: str, logic: Logic, has_probabilities: bool, **attributes: object) -> Iterator[str]:
    target = logic.tree.target
    yield opening(tag, functionName="regression" if target.is_numeric else "classification", **attributes)
    inputs = [element("MiningField", name=name) for name in logic.sources]
    yield from _section(
        "MiningSchema", [element("MiningField", name=target.name, usageType="target"), *inputs]
    )
    labels = list(map(value_text, logic.tree.classes)) if has_probabilities else []
    taken = [target.name, *logic.sources]
    first, *others = unique_names([*taken, "prediction", *(f"probability({x})" for x in labels)])[
        len(taken) :
    ]
    outputs = [
        element("OutputField", name=first, dataType=_target_type(logic.tree), feature="predictedValue")
    ]
    outputs += [
        element("OutputField", name=name, dataType="double", feature="probability", value=label)
        for name, label in zip(others, labels, strict=True)
    ]
    yield from _section("Output", outputs)


def _tree_model(logic: Logic, fields: Fields, progress: Progress) -> Iterator[str]:
    tree = logic.tree
    yield from _model_start("TreeModel", logic, True, missingValueStrategy="none")
    yield from _section("LocalTransformations", fields.derived())
    answers = (tree.decisions if tree.target.is_numeric else tree.target.values(tree.decisions)).tolist()
    labels, open_nodes = list(map(value_text, tree.classes)), 0
    for depth, test, node in _nested_clauses(logic, progress):
        yield from ("  " * level + "</Node>" for level in reversed(range(depth, open_nodes)))
        shares = zip(labels, tree.nodes.stats[node].tolist(), tree.estimates[node].tolist(), strict=False)
        parts = [
            opening("Node", id=node, score=value_text(answers[node]), recordCount=float(tree.counts[node])),
            fields.predicate(test) if test else "<True/>",
            *(element("ScoreDistribution", value=v, recordCount=n, probability=p) for v, n, p in shares),
        ]
        is_leaf = bool(tree.shape.is_leaf[node])
        yield "  " * depth + "".join(parts) + "</Node>" * is_leaf
        open_nodes = depth + (not is_leaf)
    yield from ("  " * level + "</Node>" for level in reversed(range(open_nodes)))
    yield "</TreeModel>"


def _nested_clauses(logic: Logic, progress: Progress) -> Iterator[Clause]:
    """The tree as it was grown, unless that would overflow a scorer's stack."""
    tree = logic.tree
    yield Clause(0, None, 0)
    if tree.depth > _DEEPEST_AS_GROWN:
        yield from (Clause(depth + 1, test, node) for depth, test, node in logic.clauses(progress))
        return
    for node in range(1, len(tree)):
        progress.report(node / len(tree))
        yield Clause(int(tree.shape.depth[node]), logic.branch(node), node)


def _weighted_sum(logic: Logic, fields: Fields, progress: Progress) -> Iterator[str]:
    tree = logic.tree
    yield from _model_start("RegressionModel", logic, tree.votes is tree.estimates)
    shares = {leaf: fields.share(leaf, factors) for leaf, factors in leaf_factors(logic, progress)}
    yield from _section("LocalTransformations", [*fields.derived(), *shares.values()])
    figures = tree.votes
    labels: list[str | None] = [*map(value_text, tree.classes)] or [None]
    for code, label in enumerate(labels):
        progress.check()
        terms = [
            element("NumericPredictor", name=fields.share_name(leaf), coefficient=float(figures[leaf, code]))
            for leaf in shares
            if figures[leaf, code]
        ]
        # The intercepts add up to nothing, and settle a tie for the first class.
        intercept = TIE * ((len(labels) - 1) / 2 - code) / len(labels)
        yield element(
            "RegressionTable", *(f"\n  {t}" for t in terms), intercept=intercept, targetCategory=label
        )
    yield "</RegressionModel>"
