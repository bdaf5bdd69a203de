"""What a cut-off is decided on, for a large table: exact rows, measures and worths by segment."""

from dataclasses import dataclass, replace

from dtengine.data.column import Column, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.table import Table
from dtengine.decide.evidence import Evidence
from dtengine.decide.formulas import currency_in, values_of
from dtengine.decide.policy import Policy
from dtengine.decide.ranking import Segments
from dtengine.decide.trial import Trial
from dtengine.errors import DataError
from dtengine.evaluation.counted import CountedValidation
from dtengine.kernels.compiled import Longs
from dtengine.large.counting import Counted, by_leaf_and_side
from dtengine.large.sample import Sample
from dtengine.large.sampling import draw
from dtengine.large.scan import Answered, Scan
from dtengine.large.segments import CountedCases, number_of, row_weight
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree

_BLOCKS = 47
"""Into which the tested rows fall at random, for the bootstrap that `Trial` draws."""


@dataclass(frozen=True, eq=False)
class CountedEvidence(Evidence):
    blocks: Longs | None = None
    tested: Table | None = None
    """The rows that the validation scored, if it did so in memory."""

    def trial(self, segments: Segments) -> Trial:
        if self.validation and self.tested is not None:
            return Trial.by_rank(segments, self.tested, self.validation)
        return Trial.by_leaf(segments, self.scored or self.cases, self.blocks)


def evidence(
    sample: Sample, found: Counted, policy: Policy, progress: Progress = SILENT, test: Table | None = None
) -> Evidence:
    """For `Decision.of` with this policy, or one with the same worths. `test` has the rows of a test file."""
    tree, validation, scan = found.tree, found.validation, sample.scan(progress)
    worths = _worths(scan, policy.for_tree(tree))
    keys, totals = _keys_and_totals(worths, row_weight(scan, tree, sample.own_weights))
    block = scan.engine.sql(f"$lot % {_BLOCKS}", lot=sample.design.lot) if worths else "0"
    answered = by_leaf_and_side(sample, tree, progress, [block, *keys], buckets=1, totals=totals)
    cells, cell = answered.cells, answered.cell
    cases = _priced(CountedCases.of_cells(tree, scan, answered, sample.own_weights), answered, worths)
    cases = replace(cases, weights=cases.weights * answered.is_known)
    made = CountedEvidence(tree, cases, cases.ess_per_weight, validation, None, True, found.unseen)
    if isinstance(validation, CountedValidation):
        scored = replace(cases, weights=cases.weights * sample.design.factors(cells.numbers(1))[cell])
        ess = min(validation.worth, cases.ess_per_weight) if sample.group else cases.ess_per_weight
        return replace(made, ess_per_weight=ess, scored=scored, blocks=cells.numbers(2)[cell])
    tested = (sample.table if test is None else test).take(validation.rows) if validation else None
    return replace(made, is_own=False, tested=tested)


def priced_cases(
    tree: Tree, large: LargeTable, policy: Policy, weights: str | None = None, progress: Progress = SILENT
) -> CountedCases:
    """For `Decision.on_cases`: any tree on all the rows."""
    scan = draw(large, progress=progress.part(0, 0.5)).scan(progress.part(0.5, 1, "Counting the segments"))
    worths, target = _worths(scan, policy), tree.target
    keys, totals = _keys_and_totals(worths, row_weight(scan, tree, weights))
    answered = scan.answered(
        [scan.leaf(tree), *keys], target.attribute, scan.weight(weights), target.exposure, 1, totals=totals
    )
    return _priced(CountedCases.of_cells(tree, scan, answered, weights), answered, worths)


def _keys_and_totals(worths: dict[str, str], weight: str) -> tuple[list[str], list[str]]:
    """Rows that lack a worth get cells of their own."""
    keys = [f"({each} IS NULL)" for each in worths.values()]
    return keys, [f"{weight or 1} * {each}" for each in worths.values()]


def _worths(scan: Scan, policy: Policy) -> dict[str, str]:
    """The SQL of each, by what was typed. One that cannot be used is left for the decision to name."""
    found = {}
    for typed in dict.fromkeys(text for each in policy.worths.values() for text in each.values()):
        try:
            values_of(scan.table, typed)
        except DataError:
            continue
        found[typed] = number_of(scan, "sum", typed)
    return found


def _priced(cases: CountedCases, answered: Answered, worths: dict[str, str]) -> CountedCases:
    """With a column of each worth's means, named as the worth was typed so that it is taken for that worth."""
    cells, cell = answered.cells, answered.cell
    columns = tuple(
        Column(
            name=typed,
            kind=Kind.NUMBER,
            values=cells.total(place)[cell] / cells.weights[cell],
            spelling=Spelling(currency=currency_in(typed, cases.scan.table)),
        )
        for place, typed in enumerate(worths)
    )
    return replace(cases, table=Table(columns)) if columns else cases
