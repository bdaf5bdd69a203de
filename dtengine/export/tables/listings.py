"""A tree as an outline, and its rules or a pruned list of them as text and as a workbook."""

import io
from collections.abc import Iterable

import pyarrow as pa

from dtengine.export.tables.workbook import write_workbook
from dtengine.progress import Progress
from dtengine.rules.rule import Rules, rules_of
from dtengine.tree.outline import outline
from dtengine.tree.tree import Tree

_NUMBER_FORMATS = {"support": "0.0%", "confidence": "0.0%", "lift": "0.00", "cost": "#,##0.00"}


def outline_text(tree: Tree, progress: Progress) -> str:
    actions = [f": {' '.join(each.split())}" * bool(each) for each in tree.actions or [""] * len(tree)]
    lines = (
        f"{line} [node {node}{actions[node] * bool(tree.shape.is_leaf[node])}]"
        for node, line in enumerate(outline(tree), len(tree) > 1)
    )
    return _gathered(lines, len(tree), progress)


def rules_text(tree: Tree, progress: Progress, rules: Rules | None = None) -> str:
    rules = rules or rules_of(tree)
    return _gathered(rules.lines(), len(rules), progress)


def rules_workbook(tree: Tree, progress: Progress, rules: Rules | None = None) -> bytes:
    table, file = pa.Table.from_pandas((rules or rules_of(tree)).to_frame()), io.BytesIO()
    write_workbook(table, file, "Rules", progress, _NUMBER_FORMATS)
    return file.getvalue()


def _gathered(lines: Iterable[str], count: int, progress: Progress) -> str:
    text = io.StringIO()
    for done, line in enumerate(lines):
        progress.report(done / count)
        text.write(f"{line}\n")
    return text.getvalue()
