"""A tree as PMML 4.4.

Scorers disagree on PMML's own ways to share a row between branches, or lack them. A tree with fractional
missing values is therefore written as what it computes: a weighted sum of its leaves, in a RegressionModel.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any

import numpy as np

from dtengine.data.derived import originals
from dtengine.data.frames import unique_names
from dtengine.data.kinds import Kind
from dtengine.data.parse.zones import is_one_clock
from dtengine.data.text import SECONDS_PER_DAY
from dtengine.errors import DataError
from dtengine.export.code.logic import TIE, Check, Clause, Factor, Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.export.markup import DECLARATION, UNWRITABLE, content, element, opening
from dtengine.export.outputs import probability_names
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree

_DEEPEST_AS_GROWN = 40
_SOURCE_TYPES = {
    Kind.NUMBER: "double",
    Kind.DATE: "dateTime",
    Kind.TIME: "time",
    Kind.DURATION: "double",
    Kind.CATEGORY: "string",
}
_VALUE_TYPES = {float: "double", int: "integer", str: "string", bool: "boolean"}
_OPERATORS = {
    "<=": "lessOrEqual",
    ">": "greaterThan",
    "in": "isIn",
    "not in": "isNotIn",
    "missing": "isMissing",
    "known": "isNotMissing",
}
_FALSE = element("Constant", "false", dataType="boolean")
_LAST_SECOND = SECONDS_PER_DAY - 1e-6
_FITS_AN_ARRAY = re.compile(r'[^\\"\x00-\x1f]+')


def pmml_document(tree: Tree, progress: Progress) -> str:
    logic = Logic(tree)
    fields = _Fields(logic)
    application = element("Application", name="Branchwork", version=version("branchwork"))
    lines = [
        DECLARATION,
        opening("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4"),
        element("Header", application, description=f"Decision tree for {tree.target.name}"),
        *_section("DataDictionary", [_target_field(tree), *fields.declared()]),
        *(_weighted_sum if logic.blends else _tree_model)(logic, fields, progress),
        "</PMML>\n",
    ]
    document = "\n".join(lines)
    if found := UNWRITABLE.search(document):
        raise DataError(f"PMML cannot hold the control character {found[0]!r}. Rename what contains it.")
    return document


def _section(tag: str, children: list[str], **attributes: object) -> list[str]:
    return [opening(tag, **attributes), *(f"  {each}" for each in children), f"</{tag}>"] if children else []


def _target_field(tree: Tree) -> str:
    values = [element("Value", value=_text(label)) for label in tree.classes]
    optype = "continuous" if tree.target.is_numeric else "categorical"
    return element("DataField", *values, name=tree.target.name, optype=optype, dataType=_target_type(tree))


def _target_type(tree: Tree) -> str:
    return "double" if tree.target.is_numeric else _VALUE_TYPES[type(tree.classes[0])]


def _model_start(tag: str, logic: Logic, fields: "_Fields", **attributes: object) -> Iterator[str]:
    target = logic.tree.target
    yield opening(tag, functionName="regression" if target.is_numeric else "classification", **attributes)
    inputs = [element("MiningField", name=name) for name in fields.stored]
    yield from _section(
        "MiningSchema", [element("MiningField", name=target.name, usageType="target"), *inputs]
    )
    yield from _section("Output", list(_outputs(logic, fields)))


def _outputs(logic: Logic, fields: "_Fields") -> Iterator[str]:
    tree, taken = logic.tree, [logic.tree.target.name, *logic.sources, *fields.stored]
    leaves = np.flatnonzero(tree.shape.is_leaf).tolist()
    names = unique_names([*taken, "prediction", "node", *probability_names(tree), "action"])
    prediction, node, *probabilities, action = names[len(taken) :]

    def computed(name: str, kind: str, expression: str) -> str:
        optype = "continuous" if kind == "double" else "categorical"
        look = {"optype": optype, "dataType": kind, "feature": "transformedValue"}
        return element("OutputField", expression, name=name, **look)

    yield element("OutputField", name=prediction, dataType=_target_type(tree), feature="predictedValue")
    if logic.blends:
        reached = logic.leaf_factors(SILENT, mostly=True)
        numbers = (_apply("*", _number(leaf), fields.product(factors)) for leaf, factors in reached)
        yield computed(node, "integer", _apply("sum", *numbers))
    else:
        yield element("OutputField", name=node, dataType="integer", feature="entityId")
    for name, label, shares in zip(probabilities, tree.classes, tree.estimates.T.tolist(), strict=False):
        if logic.blends and tree.votes is not tree.estimates:
            terms = (_apply("*", _number(shares[leaf]), _field(fields.share_name(leaf))) for leaf in leaves)
            yield computed(name, "double", _apply("sum", *terms))
        else:
            yield element(
                "OutputField", name=name, dataType="double", feature="probability", value=_text(label)
            )
    if tree.actions:
        rows = (
            element("row", element("node", str(leaf)), element("action", content(tree.actions[leaf])))
            for leaf in leaves
            if tree.actions[leaf]
        )
        parts = element("FieldColumnPair", field=node, column="node"), element("InlineTable", *rows)
        yield computed(
            action, "string", element("MapValues", *parts, outputColumn="action", dataType="string")
        )


def _tree_model(logic: Logic, fields: "_Fields", progress: Progress) -> Iterator[str]:
    tree = logic.tree
    yield from _model_start("TreeModel", logic, fields, missingValueStrategy="none")
    yield from _section("LocalTransformations", fields.derived())
    answers = (tree.target.values(tree.decisions) if tree.classes else tree.decisions).tolist()
    labels, open_nodes = list(map(_text, tree.classes)), 0
    for depth, test, node in _nested_clauses(logic, progress):
        yield from ("  " * level + "</Node>" for level in reversed(range(depth, open_nodes)))
        shares = zip(labels, tree.nodes.stats[node].tolist(), tree.estimates[node].tolist(), strict=False)
        parts = [
            opening("Node", id=node, score=_text(answers[node]), recordCount=float(tree.counts[node])),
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
    for node in progress.each(range(1, len(tree))):
        yield Clause(int(tree.shape.depth[node]), logic.branch(node), node)


def _weighted_sum(logic: Logic, fields: "_Fields", progress: Progress) -> Iterator[str]:
    tree = logic.tree
    yield from _model_start("RegressionModel", logic, fields)
    shares = {leaf: fields.share(leaf, factors) for leaf, factors in logic.leaf_factors(progress)}
    yield from _section("LocalTransformations", [*fields.derived(), *shares.values()])
    figures = tree.votes
    labels: list[str | None] = [*map(_text, tree.classes)] or [None]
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


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


class _Fields:
    """Text is tested by way of a derived field, which is trimmed, in lower case, and missing where blank."""

    def __init__(self, logic: Logic) -> None:
        self._sources = logic.sources.values()
        self._prefix = "_"
        names = [own.name for each in self._sources for own in (each.attribute, *originals(each.attribute))]
        while any(name.startswith(self._prefix) for name in (logic.tree.target.name, *names)):
            self._prefix += "_"
        self._computed, read = [], [each for each in self._sources if not each.is_computed]
        if len(read) < len(self._sources):
            from dtengine.export.code.pmml_terms import PmmlWriter

            writer = PmmlWriter(self._prefix)
            for source in self._sources:
                if source.is_computed:
                    writer.add(source)
            self._computed, read = writer.fields, [*read, *writer.stored]
        self.stored: dict[str, Source] = {}
        """The user's own columns, by name."""
        for source in read:
            if self.stored.setdefault(source.stored_name, source).kind is not source.kind:
                raise DataError(f"PMML cannot read “{source.stored_name}” as two types. Give it one.")

    def declared(self) -> Iterator[str]:
        for name, source in self.stored.items():
            marks = [] if source.kind.coded else _texts(source, source.missing)
            zone = source.attribute.spelling.zone
            yield element(
                "DataField",
                *(element("Value", value=each, property="missing") for each in marks),
                name=name,
                displayName=f"{name} (local time in {zone})" if is_one_clock(zone) else None,
                optype="categorical" if source.kind.coded else "continuous",
                dataType=_SOURCE_TYPES[source.kind],
            )

    def derived(self) -> list[str]:
        return [*self._computed, *(self._cleaned(each) for each in self._sources if each.kind.coded)]

    def predicate(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = list(map(self.predicate, test.parts))
            return (
                element("CompoundPredicate", *parts, booleanOperator=test.operator) if parts else "<False/>"
            )
        field, texts = self._name(test.source), _texts(test.source, test.values)
        if test.operator not in ("in", "not in"):
            value = texts[0] if texts else None
            return element("SimplePredicate", field=field, operator=_OPERATORS[test.operator], value=value)
        if test.source.kind.coded and texts[1:] and all(map(_FITS_AN_ARRAY.fullmatch, texts)):
            array = element("Array", content(" ".join(f'"{each}"' for each in texts)), type="string")
            return element(
                "SimpleSetPredicate", array, field=field, booleanOperator=_OPERATORS[test.operator]
            )
        operator, joint = ("equal", "or") if test.operator == "in" else ("notEqual", "and")
        parts = [element("SimplePredicate", field=field, operator=operator, value=each) for each in texts]
        return element("CompoundPredicate", *parts, booleanOperator=joint) if parts[1:] else parts[0]

    def share_name(self, leaf: int) -> str:
        return f"{self._prefix}share of node {leaf}"

    def share(self, leaf: int, factors: Sequence[Factor]) -> str:
        look = {"optype": "continuous", "dataType": "double"}
        return element("DerivedField", self.product(factors), name=self.share_name(leaf), **look)

    def product(self, factors: Sequence[Factor]) -> str:
        parts = [
            _apply(
                "if",
                self._expression(Check(each.source, "missing")),
                _number(each.if_missing),
                _apply("if", self._expression(each.test), _number(1), _number(0)),
            )
            for each in factors
        ]
        return _apply("product", *parts) if parts[1:] else parts[0]

    def _name(self, source: Source) -> str:
        return f"{self._prefix}clean {source.name}" if source.kind.coded else source.stored_name

    def _cleaned(self, source: Source) -> str:
        raw = value = _field(source.stored_name)
        value = _apply("trimBlanks", value) if source.trims else value
        if source.drops_zeros:
            value = _apply("replace", value, _string("[.]0+$"), _string(""))
        value = _apply("lowercase", value) if source.lowers else value
        if source.missing:
            value = _apply("if", _apply("isNotIn", value, *_constants(source, source.missing)), value)
        value = _apply("if", _apply("isNotMissing", raw), value)
        return element(
            "DerivedField", value, name=self._name(source), optype="categorical", dataType="string"
        )

    def _expression(self, test: Test) -> str:
        if isinstance(test, Joined):
            parts = list(map(self._expression, test.parts))
            return _apply(test.operator, *parts) if parts else _FALSE
        return _apply(
            _OPERATORS[test.operator], _field(self._name(test.source)), *_constants(test.source, test.values)
        )


def _texts(source: Source, values: Sequence[Any]) -> list[str]:
    if source.kind is Kind.TIME:
        values = [
            (datetime.min + timedelta(seconds=min(max(each, 0), _LAST_SECOND))).time() for each in values
        ]
    if not source.kind.coded:
        return list(map(_text, values))
    texts = [source.key(each.strip(" \t\r\n") if source.trims else each) for each in values]
    return list(dict.fromkeys(map(str.lower, texts) if source.lowers else texts))


def _constants(source: Source, values: Sequence[Any]) -> list[str]:
    kind = _SOURCE_TYPES[source.kind]
    return [element("Constant", content(each), dataType=kind) for each in _texts(source, values)]


def _field(name: str) -> str:
    return element("FieldRef", field=name)


def _string(text: str) -> str:
    return element("Constant", text, dataType="string")


def _number(value: float) -> str:
    return element("Constant", repr(value), dataType="double")


def _apply(function: str, *arguments: str) -> str:
    return element("Apply", *arguments, function=function)
