"""A tree as a Python module that needs only the standard library."""

from collections.abc import Iterator

from dtengine.data.kinds import Kind
from dtengine.export.code.blend import TIE, blends, leaf_factors
from dtengine.export.code.logic import Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.progress import Progress
from dtengine.resources import resource
from dtengine.tree.tree import Tree

_PREDICT = '''

def predict(row):
    """The prediction for a dict of values by column name. None is missing."""
    x = {name: column.read(row[name]) for name, column in COLUMNS.items()}'''

_BLEND = '''

def _blend(x):
    """A missing value goes down every branch, in proportion to the training rows."""
    totals = [0.0] * {width}
    for share, scores in _leaves(x):
        for place, score in scores.items():
            totals[place] += share * score
    return {answer}


def _leaves(x):
    """Each leaf's share of the row, and its scores."""'''


def python_module(tree: Tree, progress: Progress) -> str:
    logic = Logic(tree)
    lines = [
        resource("templates/predict.py.txt").read_text("utf-8") + "\n",
        f"TARGET = {tree.target.name!r}",
        f"CLASSES = {tree.classes!r}",
        "COLUMNS = {",
        *(f"    {name!r}: {_column(source)}," for name, source in logic.sources.items()),
        "}",
        _PREDICT,
    ]
    if blends(tree):
        lines += ["    if any(value is MISSING for value in x.values()):", "        return _blend(x)"]
    lines += _statements(logic, progress.part(0, 0.5))
    if blends(tree):
        lines += _blend(logic, progress.part(0.5, 1))
    return "\n".join(lines) + "\n"


def _column(source: Source) -> str:
    spelling = source.attribute.spelling
    own = {
        "number": f"Number({spelling.decimal!r}",
        "boolean": "Number('.'",
        "date": f"Date({spelling.date_format!r}",
        "text": f"Category({list(source.codes)!r}",
    }[source.type]
    return f"{own}, missing={list(source.missing)!r})" if source.missing else f"{own})"


def _statements(logic: Logic, progress: Progress) -> Iterator[str]:
    tree = logic.tree
    answers = tree.target.values(tree.decisions).tolist()
    for depth, test, node in logic.clauses(progress):
        if test:
            yield f"{'    ' * (depth + 1)}if {_test(test)}:"
        if tree.shape.is_leaf[node]:
            yield f"{'    ' * (depth + 1 + bool(test))}return {answers[node]!r}"


def _blend(logic: Logic, progress: Progress) -> Iterator[str]:
    figures, target = logic.tree.votes, logic.tree.target
    if target.attribute.kind is Kind.DATE:
        answer = "datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=round(totals[0]))"
    elif target.is_numeric:
        answer = "totals[0]"
    else:
        answer = f"next(name for name, total in zip(CLASSES, totals) if total + {TIE} >= max(totals))"
    yield _BLEND.format(width=figures.shape[1], answer=answer)
    for leaf, factors in leaf_factors(logic, progress):
        share = " * ".join(
            f"({each.if_missing!r} if x[{each.source.name!r}] is MISSING else {_test(each.test)})"
            for each in factors
        )
        own = {place: figure for place, figure in enumerate(figures[leaf].tolist()) if figure}
        yield f"    yield {share}, {own!r}"


def _test(test: Test) -> str:
    if isinstance(test, Joined):
        parts = [f"({_test(part)})" if isinstance(part, Joined) else _test(part) for part in test.parts]
        return f" {test.operator} ".join(parts) or "False"
    value, listed = f"x[{test.source.name!r}]", ", ".join(map(repr, test.values))
    spelled = {
        "missing": "is MISSING",
        "known": "is not MISSING",
        "in": f"in {{{listed}}}" if test.values[1:] else f"== {listed}",
        "not in": f"not in {{{listed}, MISSING}}",
    }
    return f"{value} {spelled.get(test.operator) or f'{test.operator} {listed}'}"
