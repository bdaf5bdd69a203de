"""Whether a tree still holds on a large table. Its leaves, answers and columns are counted on all rows."""

from dataclasses import dataclass, replace

import numpy as np

from dtengine.data.conform import conform
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.kernels.compiled import Ints
from dtengine.large.sampling import draw
from dtengine.large.scan import Scan
from dtengine.large.table import LargeTable
from dtengine.monitor import check
from dtengine.monitor.batch import Batch
from dtengine.monitor.columns import ColumnCheck, NewColumn
from dtengine.progress import SILENT, Progress
from dtengine.stats.stability import Sample
from dtengine.threads import cached_property
from dtengine.tree.routing import Visits, values_for
from dtengine.tree.tree import Tree

_BUCKETS = 256


@dataclass(frozen=True, eq=False)
class CountedBatch(Batch):
    """Each of its rows is a cell. Its table is the sample, which only names the columns."""

    leaves: Ints
    checked_columns: list[ColumnCheck]
    total_rows: int

    @property
    def n_rows(self) -> int:
        return self.total_rows

    @cached_property
    def visits(self) -> Visits:
        return _visits(self.leaves[self.rows])

    @cached_property
    def columns(self) -> list[ColumnCheck]:
        return self.checked_columns


def drift(
    tree: Tree,
    new_rows: LargeTable,
    *,
    time: str | None = None,
    weights: str | None = None,
    progress: Progress = SILENT,
) -> check.Drift:
    sample = draw(new_rows, progress=progress.part(0, 0.3))
    sampled = check.drift(
        tree, sample.unweighted, time=time, weights=weights, progress=progress.part(0.3, 0.4)
    )
    if sample.is_whole:
        return sampled
    if tree.target.key in ("count", "medians"):  # their tests need each row's own rate or rank
        note = f"The figures rest on a sample of {count_text(sampled.batch.n_rows, 'row')}."
        return replace(sampled, notes=(*sampled.notes, note))
    scan = sample.scan(progress.part(0.4, 1, "Comparing"))
    if weights is None and tree.profile and tree.profile.weights:
        weights = tree.profile.weights if tree.profile.weights in scan.table else ""
    leaf, weight = scan.leaf(tree), scan.weight(weights)
    found = scan.answered([leaf], tree.target.attribute, weight)
    cells = found.cells
    # Scaled to the independent rows that they are worth.
    is_survey = bool(weight) and (tree.profile is None or tree.profile.weight_kind == "survey")
    worth = cells.weights.sum() / cells.squares.sum() if is_survey else 1.0
    tested = np.unique(tree.nodes.attribute[tree.nodes.attribute >= 0]).tolist()
    batch = CountedBatch(
        tree,
        sampled.batch.sober,
        sampled.batch.table,
        (),
        found.answers if found.is_known.any() else None,
        Sample(found.weights * worth, "counts"),
        np.arange(len(found.cell), dtype=np.int32),
        cells.numbers(0)[found.cell].astype(np.int32),
        [_column(scan, tree, index, leaf, weight, worth) for index in tested],
        round(cells.weighted_rows.sum()),
    )
    notes = [each for each in sampled.notes if not each.startswith("Answers are compared without")]
    unanswered = cells.weighted_rows[np.unique(found.cell[~found.is_known])].sum()
    if batch.answered and unanswered:
        notes.append(
            f"Answers are compared without {count_text(unanswered, 'row')} whose answer is missing or new."
        )
    if sampled.by_period:
        notes.append(f"The figures by period rest on a sample of {count_text(sampled.batch.n_rows, 'row')}.")
    return replace(sampled, batch=batch, notes=tuple(notes))


def _visits(leaves: np.ndarray) -> Visits:
    return Visits(leaves.astype(np.int32), np.full(len(leaves), -1, np.int32))


def _column(scan: Scan, tree: Tree, index: int, leaf: str, weight: str, worth: float) -> ColumnCheck:
    """Only a column without a profile is compared by the leaves that its rows reach."""
    attribute, profiles = tree.inputs[index], tree.profile.columns if tree.profile else ()
    profile = next((each for each in profiles if each.name == attribute.name), None)
    values, first = scan.values(attribute).levels(), "0" if profile else leaf
    if attribute.kind.coded:
        cells = scan.cells([first, values.sql], weight=weight)
        column = values.raw(cells.keys[1])
        own = conform(column, attribute)
    else:
        number = scan.number(values.sql, np.asarray(values_for([attribute], scan.table)[0]), _BUCKETS)
        bands = values.banded(profile.bins.edges.tolist() if profile else [])
        cells = scan.cells([first, bands.sql], weight=weight, x=number)
        column = values.raw(cells.figures["top"])
        own = column.with_infinities
    counted = Sample(cells.weights * worth, "counts")
    return NewColumn(tree, index, Table((column,)), own, counted).check(_visits(cells.numbers(0)))
