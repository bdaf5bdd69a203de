"""A tree as a Python module that needs only the standard library."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from unicodedata import category

from dtengine.data.kinds import Kind
from dtengine.data.matching import NEEDLESS_ZEROS, TRUTHS
from dtengine.data.parse import dates, numbers, times, zones
from dtengine.export.code.logic import TIE, Joined, Logic, Test
from dtengine.export.code.sources import Source
from dtengine.export.outputs import DECIMALS, node_outputs
from dtengine.progress import Progress
from dtengine.resources import resource
from dtengine.tree.tree import Tree

_SCORE = '''

def predict(row):
    """The prediction for a dict of values by column name. None is missing."""
    return score(row)["prediction"]


def score(row):
    """The prediction, the leaf's number, the probabilities and any action, by name."""
{deriving}    x = {{name: reader.read(row[name]) for name, reader in COLUMNS.items()}}
    outputs = dict(zip(OUTPUTS, LEAVES[_leaf(x)]))
{blending}    return outputs


def _leaf(x):'''

_BLENDING = """\
    if any(value is MISSING for value in x.values()):
        outputs.update(_blend(x))
"""

_BLEND = '''

def _blend(x):
    """A missing value goes down every branch, in proportion to the training rows."""
    shares = [(leaf, share) for leaf, share in _shares(x) if share]
    totals = [sum(share * VOTES[leaf][place] for leaf, share in shares) for place in range({width})]
    yield "prediction", {answer}
    for place, name in enumerate(OUTPUTS):
        if name.startswith("probability_"):
            yield name, round(sum(share * LEAVES[leaf][place] for leaf, share in shares), {decimals})


def _shares(x):
    """Each leaf, and its share of the row."""'''


def python_module(tree: Tree, progress: Progress) -> str:
    logic, outputs = Logic(tree), node_outputs(tree)
    deriving, stored = _deriving(logic)
    lines = [
        resource("templates/predict.py.txt").read_text("utf-8") + "\n",
        *deriving,
        *(f"{name} = {value!r}" for name, value in _spellings([*logic.sources.values(), *stored]).items()),
        "",
        f"TARGET = {tree.target.name!r}",
        f"CLASSES = {tree.classes!r}",
        "COLUMNS = {",
        *(f"    {name!r}: {_column(source)}," for name, source in logic.sources.items()),
        "}",
        f"OUTPUTS = {list(outputs)!r}",
        *_by_leaf("LEAVES", tree, zip(*outputs.values(), strict=True)),
        *(_by_leaf("VOTES", tree, tree.votes.tolist()) if logic.blends else ()),
        _SCORE.format(
            deriving="    row = _derived(row)\n" * bool(deriving), blending=_BLENDING * logic.blends
        ),
        *_statements(logic, progress.part(0, 0.5)),
    ]
    if logic.blends:
        lines += _blend(logic, progress.part(0.5, 1))
    return "\n".join(lines) + "\n"


def _deriving(logic: Logic) -> tuple[list[str], list[Source]]:
    """The lines that make the tree's columns from the user's, if they differ, and what its expressions read."""
    sources = logic.sources.values()
    if not any(each.is_computed or each.stored_name != each.name for each in sources):
        return [], []
    from dtengine.export.code.python_terms import PythonWriter

    writer, entries = PythonWriter(), []
    for each in sources:
        entries += [f"# {each.attribute.expression!a}"] * each.is_computed
        value = writer.value_of(each) if each.is_computed else f"row[{each.stored_name!r}]"
        entries.append(f"{each.name!r}: {value},")
    readers = ("Text()" if each.kind.coded else _column(each) for each in writer.stored)
    return [
        resource("templates/compute.py.txt").read_text("utf-8") + "\n",
        "def _derived(row):",
        *(f"    {each}" for each in writer.assignments),
        "    return {",
        *(f"        {each}" for each in entries),
        "    }\n\n",
        f"INPUTS = [{', '.join(readers)}]",
    ], writer.stored


def _by_leaf(name: str, tree: Tree, per_node: Iterable[object]) -> list[str]:
    entries = (f"    {node}: {each!r}," for node, each in enumerate(per_node) if tree.shape.is_leaf[node])
    return [f"{name} = {{", *entries, "}"]


def _spellings(sources: list[Source]) -> dict[str, object]:
    """The readers' own patterns and tables, for the kinds of column that the tree tests."""
    kinds = {each.kind for each in sources}
    found: dict[str, object] = {}
    if kinds & {Kind.NUMBER, Kind.DURATION}:
        patterns = {mark: _for_re(numbers.number_pattern(mark)) for mark in ".,"}
        found |= {"NUMBER": patterns, "CURRENCY": _for_re(numbers.CURRENCY), "TRUTHS": TRUTHS}
    if Kind.DATE in kinds:
        found |= {"ISO": _for_re(dates.date_pattern(dates.ISO)), "MONTHS": dates.MONTH_NUMBERS}
        found |= {"OFFSET": zones.OFFSET, "HOURS_AHEAD": zones.HOURS_AHEAD}
    if kinds & {Kind.TIME, Kind.DURATION}:
        found["CLOCK"] = times.CLOCK
    if Kind.CATEGORY in kinds:
        found["NEEDLESS_ZEROS"] = NEEDLESS_ZEROS
    return found


def _for_re(pattern: str) -> str:
    """A pattern for Arrow in the syntax of Python's `re`, which has no Unicode categories."""

    def spelled_out(text: str, form: str) -> str:
        return re.sub(r"\\p\{(\w+)\}", lambda found: form.format(_characters(found[1])), text)

    pattern = re.sub(r"\\x\{(\w{4})\}", r"\\u\1", pattern)
    parts = re.split(r"(\[[^\]]*\])", pattern)
    return "".join(spelled_out(part, "{}" if place % 2 else "[{}]") for place, part in enumerate(parts))


@cache
def _characters(unicode_category: str) -> str:
    return "".join(each for each in map(chr, range(0x10000)) if category(each) == unicode_category)


def _column(source: Source) -> str:
    spelling, options = source.attribute.spelling, dict[str, object]()
    if source.kind.coded:
        reader, options["known"] = "Category", list(source.codes)
    elif source.kind is Kind.NUMBER:
        reader, options["decimal"] = "Number", spelling.decimal
    elif source.kind is Kind.DATE:
        reader, options["last_year"] = "Date", spelling.last_year
        if spelling.date_format == dates.SERIAL:
            options["day_zero"] = source.value(float(dates.serial_seconds(0, spelling.from_1904)))
        elif spelling.date_format:
            options["pattern"] = _for_re(dates.date_pattern(spelling.date_format))
        options["offsets"] = source.offsets_near([*source.cuts, *source.codes, *source.missing])
    else:
        reader = "Time"
    options["missing"] = list(source.missing)
    return f"{reader}({', '.join(f'{name}={value!r}' for name, value in options.items() if value != [])})"


def _statements(logic: Logic, progress: Progress) -> Iterator[str]:
    tree = logic.tree
    for depth, test, node in logic.clauses(progress):
        if test:
            yield f"{'    ' * (depth + 1)}if {_test(test)}:"
        if tree.shape.is_leaf[node]:
            yield f"{'    ' * (depth + 1 + bool(test))}return {node}"


def _blend(logic: Logic, progress: Progress) -> Iterator[str]:
    figures, target = logic.tree.votes, logic.tree.target
    if target.attribute.kind is Kind.DATE:
        answer = "datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=round(totals[0]))"
    elif logic.tree.classes:
        answer = f"next(name for name, total in zip(CLASSES, totals) if total + {TIE} >= max(totals))"
    else:
        answer = "totals[0]"
    yield _BLEND.format(width=figures.shape[1], answer=answer, decimals=DECIMALS)
    for leaf, factors in logic.leaf_factors(progress):
        share = " * ".join(
            f"({each.if_missing!r} if x[{each.source.name!r}] is MISSING else {_test(each.test)})"
            for each in factors
        )
        yield f"    yield {leaf}, {share}"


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
