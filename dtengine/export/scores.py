"""What a tree says about each row: the columns that scoring adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from dtengine.data.frames import unique_names
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.table import Rows, Table, as_table
from dtengine.data.text import count_text, label_text, value_text
from dtengine.kernels.compiled import Ints
from dtengine.progress import SILENT, Progress
from dtengine.rules.leaves import rules_of
from dtengine.tree.routing import Visits
from dtengine.tree.tree import Tree

_DECIMALS = 8
"""Hides the nudge that settles a tie between classes."""
_BLENDED = "mostly (a value is missing): "
_FEW_LEAVES = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    added: pa.Table
    """The prediction, each class's probability, the rule and the cost, under names that no column has."""
    unseen: dict[str, int]
    """By column, the rows whose path first met a category there that the split has no branch for."""
    notes: tuple[Note, ...]

    def __len__(self) -> int:
        return len(self.added)

    def __repr__(self) -> str:
        return f"<Scores of {count_text(len(self), 'row')}, {sum(self.unseen.values()):,} with unseen values>"

    def to_frame(self) -> pd.DataFrame:
        """The added columns."""
        return self.added.to_pandas()


def score(tree: Tree, rows: Rows, progress: Progress = SILENT, beside: Sequence[str] | None = None) -> Scores:
    """`beside` are the names that the added columns must avoid, if not those of `rows`."""
    table = as_table(rows)
    visits = tree.route(table)
    progress.report(0.3)
    decisions = tree.decide(visits)
    if tree.target.is_numeric:
        columns = [("prediction", pa.array(tree.target.values(decisions)))]
    else:
        columns = [("prediction", pa.array(tree.classes).take(decisions))]
        shares = visits.blend(tree.estimates).round(_DECIMALS).T
        columns += [
            (f"probability_{label_text(c)}", pa.array(p)) for c, p in zip(tree.classes, shares, strict=True)
        ]
    columns.append(("rule", _rules(tree, visits, progress.part(0.5, 1))))
    columns.append(("cost", pa.array(tree.paid_for(visits).round(_DECIMALS))))
    taken = table.names if beside is None else beside
    names = unique_names([*taken, *(name for name, _ in columns)])[len(taken) :]
    unseen = _unseen_rows(tree, visits.unseen_at)
    return Scores(
        pa.table([values for _, values in columns], names),
        {name: len(own) for name, own in unseen.items()},
        tuple(_unseen_note(table, name, own) for name, own in unseen.items()),
    )


def _rules(tree: Tree, visits: Visits, progress: Progress) -> pa.Array:
    is_blended = np.bincount(visits.position, minlength=visits.n_rows) > 1
    codes, keys = pd.factorize(2 * visits.main_leaves().astype(np.int64) + is_blended)
    rules, wanted, texts = rules_of(tree), set((keys // 2).tolist()), dict[int, str]()
    # One walk of the whole tree is quicker than a path to each of many leaves.
    if len(wanted) > _FEW_LEAVES * len(rules):
        found = zip(rules.nodes.tolist(), rules.texts(), strict=True)
    else:
        found = zip(wanted, map(tree.rule, wanted), strict=True)
    for leaf, text in found:
        progress.report(len(texts) / max(len(wanted), 1))
        if leaf in wanted:
            texts[leaf] = text
    worded = [_BLENDED * (key % 2) + texts[key // 2] for key in keys.tolist()]
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(worded, pa.large_string()))


def _unseen_rows(tree: Tree, unseen_at: Ints) -> dict[str, NDArray[Any]]:
    rows = np.flatnonzero(unseen_at >= 0)
    tested = tree.nodes.attribute[unseen_at[rows]]
    return {tree.inputs[index].name: rows[tested == index] for index in np.unique(tested)}


def _unseen_note(table: Table, name: str, rows: NDArray[Any]) -> Note:
    column = table[name]
    values = pd.unique(column.values[rows])
    examples = listed(values, lambda each: quoted(value_text(column, each)))
    return Note(
        f"Unseen values of {quoted(name)} in {count_text(len(rows), 'row')}: {examples}. "
        "No training row had them at that split, so they took its branch for other values.",
        name,
    )
