"""What a tree says about each row, and a file's rows written out with that beside them."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.derived import to_read
from dtengine.data.frames import unique_names
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.parse.texts import blank_to_null, matches, sample
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.quantities import LocaleHints
from dtengine.data.read.reader import explained, file_source
from dtengine.data.read.replay import column_names
from dtengine.data.read.source import Source
from dtengine.data.steps.dataset import Dataset
from dtengine.data.steps.newer import read_rows
from dtengine.data.steps.sources import DatabaseSource
from dtengine.data.table import Rows, Table, also_in_place
from dtengine.data.text import count_text, value_text
from dtengine.errors import DataError
from dtengine.export.outputs import DECIMALS, probability_names
from dtengine.export.tables.delimited import Style, csv_pieces
from dtengine.export.tables.workbook import check_fits, write_workbook
from dtengine.files import PathLike, is_same_file, replacing
from dtengine.kernels.compiled import Ints
from dtengine.progress import SILENT, Progress
from dtengine.rules.rule import rules_of
from dtengine.threads import thread_map
from dtengine.tree.conditions import Condition
from dtengine.tree.routing import Visits, check_names, table_for
from dtengine.tree.tree import Tree

_BLENDED = "mostly (a value is missing): "
_FEW_LEAVES = 0.1
_CATEGORIES_LISTED = 12
"""In a rule, which every row repeats."""
EXTENSIONS = (".csv", ".tsv", ".xlsx", ".parquet")

_ROWS_PER_GROUP = 1 << 17
_STORED_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d+)?)?$"
_NUMBER_AS_SHOWN = r"^(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])?$"
"""02134, 1.50 and 1E5 would not look the same as numbers."""
_MOST_DIGITS = 15
_ISO_DATE = r"^(\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6})?)?)?$"


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    added: pa.Table
    """The prediction, node, probabilities, any action, the rule and the cost, under names that no column has."""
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


@also_in_place
def score(
    tree: Tree,
    rows: Rows,
    progress: Progress = SILENT,
    beside: Sequence[str] | None = None,
    *,
    force: bool = False,
) -> Scores:
    """`beside` are the names that the added columns must avoid, if not those of `rows`."""
    table = table_for(tree.tested_inputs, rows)
    visits, notes = tree.route_new(table, force)
    progress.report(0.3)
    decisions, classes = tree.decide(visits), tree.classes
    predictions = pa.array(classes).take(decisions) if classes else pa.array(tree.target.values(decisions))
    shares = visits.blend(tree.estimates).round(DECIMALS).T[: len(classes)]
    leaves = visits.main_leaves()
    columns = [("prediction", predictions), ("node", pa.array(leaves))]
    columns += zip(probability_names(tree), map(pa.array, shares), strict=True)
    if tree.actions:
        columns.append(("action", pa.array([each or None for each in tree.actions]).take(leaves)))
    columns.append(("rule", _rules(tree, visits, progress.part(0.5, 1))))
    columns.append(("cost", pa.array(tree.paid_for(visits).round(DECIMALS))))
    own_names = rows.names if isinstance(rows, Table) else unique_names(rows.columns)
    taken = own_names if beside is None else beside
    names = unique_names([*taken, *(name for name, _ in columns)])[len(taken) :]
    unseen = _unseen_rows(tree, visits.unseen_at)
    return Scores(
        pa.table([values for _, values in columns], names),
        {name: len(own) for name, own in unseen.items()},
        (*(_unseen_note(table, name, own) for name, own in unseen.items()), *notes),
    )


def _rules(tree: Tree, visits: Visits, progress: Progress) -> pa.Array:
    is_blended = np.bincount(visits.position, minlength=visits.n_rows) > 1
    codes, keys = pd.factorize(2 * visits.main_leaves().astype(np.int64) + is_blended)
    rules, wanted, texts = rules_of(tree), set((keys // 2).tolist()), dict[int, str]()
    # One walk of the whole tree is quicker than a path to each of many leaves.
    if len(wanted) > _FEW_LEAVES * len(rules):
        found = zip(rules.nodes.tolist(), rules.all_conditions(), strict=True)
    else:
        found = zip(wanted, map(tree.conditions, wanted), strict=True)
    # Neighbouring rules share most of their conditions.
    shortened = lru_cache(1_000)(partial(Condition.text, most=_CATEGORIES_LISTED))
    for leaf, conditions in found:
        progress.report(len(texts) / max(len(wanted), 1))
        if leaf in wanted:
            texts[leaf] = " and ".join(map(shortened, conditions)) or tree.rule(leaf)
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


@dataclass(frozen=True, eq=False, repr=False)
class ScoredFile(Scores):
    source: Source
    originals: list[Field]
    style: Style

    def write(self, path: PathLike, *, overwrite_input: bool = False, progress: Progress = SILENT) -> None:
        """The file's own columns, unchanged, and then the added ones. The extension tells the format."""
        extension = _checked_extension(path, self.source.path, overwrite_input)
        progress = progress.part(0, 1, f"Writing {Path(path).name}")
        with replacing(path) as file:
            if extension == ".xlsx":
                check_fits(len(self), len(self.originals) + self.added.num_columns)
                shares = {each.name: "0.0#%" for each in self.originals if each.percent}
                write_workbook(self._beside(self._typed(progress)), file, "Scored", progress, shares)
            elif extension == ".parquet":
                self._write_parquet(file, progress)
            else:
                separator = "\t" if extension == ".tsv" else self.style.separator.replace("\t", ",")
                file.writelines(self.csv_pieces(separator, progress))

    def csv_pieces(self, separator: str | None = None, progress: Progress = SILENT) -> Iterator[bytes]:
        style = replace(self.style, separator=separator or self.style.separator)
        return csv_pieces(self._beside([each.cells for each in self.originals]), style, progress)

    def _typed(self, progress: Progress) -> list[pa.ChunkedArray]:
        return thread_map(_typed_cells, self.originals, progress.part(0, 0))

    def _beside(self, columns: list[pa.ChunkedArray], names: list[str] | None = None) -> pa.Table:
        names = names or [each.name for each in self.originals]
        return pa.table([*columns, *self.added.columns], [*names, *self.added.column_names])

    def _write_parquet(self, file: Any, progress: Progress) -> None:
        import pyarrow.parquet as pq

        if self.source.settled["format"] == "parquet":
            # The reader has simplified types such as decimals, lists and times with a zone.
            with explained(self.source), self.source.binary() as original:
                columns = pq.ParquetFile(original).read().columns
        else:
            columns = self._typed(progress)
        table = self._beside(columns, unique_names(each.name for each in self.originals))
        with pq.ParquetWriter(file, table.schema) as writer:
            for start in progress.each(range(0, len(table), _ROWS_PER_GROUP)):
                writer.write_table(table.slice(start, _ROWS_PER_GROUP))


def score_file(
    tree: Tree,
    path: PathLike,
    output: PathLike | None = None,
    *,
    overwrite_input: bool = False,
    force: bool = False,
    dataset: Dataset | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> ScoredFile:
    """Scores every row of a file, and writes them to `output` if given. `options` are read options.

    With a project's `dataset`, its joins and summaries are first repeated on the file.
    """
    if output is not None:
        _checked_extension(output, file_source(path, options).path, overwrite_input)
    step = progress.part(0, 1 if output is None else 0.6)
    source, cells, table = read_rows(path, tree.tested_inputs, dataset, options, step.part(0, 0.7))
    names = column_names(cells)
    check_names(list(to_read(tree.tested_inputs, present := [*names, *table.names])), present)
    scores = score(tree, table, step.part(0.7, 1, "Scoring"), names, force=force)
    notes = (*table.notes, *scores.notes)
    scored = ScoredFile(scores.added, scores.unseen, notes, source, cells.fields, _style(cells, source))
    if output is not None:
        scored.write(output, overwrite_input=overwrite_input, progress=progress.part(0.6, 1))
    return scored


def score_query(
    tree: Tree, source: DatabaseSource, *, force: bool = False, progress: Progress = SILENT
) -> ScoredFile:
    """Reads a database's rows and scores them here, ready to be written to a file."""
    from dtengine.data.database.connection import Database
    from dtengine.data.database.reading import fetch
    from dtengine.data.read.formats.parquet import typed_cells

    database = Database(source.address)
    result = fetch(database, source.rows, progress.part(0, 0.6))
    table = database.typed(result, progress.part(0.6, 0.7), options=source.options)
    scores = score(tree, table, progress.part(0.7, 1, "Scoring"), force=force)
    place = Source(Path(source.address.database), source.options, settled={"format": "database"})
    originals = typed_cells(result, pa.schema([])).fields
    return ScoredFile(scores.added, scores.unseen, (*table.notes, *scores.notes), place, originals, Style())


def _style(cells: Cells, source: Source) -> Style:
    """As near to the input as can be, so that whatever opened that opens this."""
    if source.settled["format"] != "csv":
        return Style(byte_order_mark=source.settled["format"] == "workbook")
    separator = source.settled.get("separator", ",").replace(" ", ",")
    decimal = source.options.decimal or LocaleHints.of(cells).decimal
    is_plain = source.settled.get("encoding", "utf-8") == "utf-8" and not source.start.startswith(BOM_UTF8)
    return Style(separator, decimal if decimal and separator != "," else ".", not is_plain, len(cells.fields))


def _checked_extension(output: PathLike, source: Path, overwrite_input: bool) -> str:
    if is_same_file(output, source) and not overwrite_input:
        raise DataError(f"“{output}” is the file being scored. Choose another name for the output.")
    if (extension := Path(output).suffix.lower()) not in EXTENSIONS:
        raise DataError(f"Cannot tell how to write “{output}”. End its name with {', '.join(EXTENSIONS)}.")
    return extension


def _typed_cells(field: Field) -> pa.ChunkedArray:
    """For a format that has types. Text becomes numbers or dates only if every cell still reads the same."""
    cells = field.cells
    if not field.is_text or field.words:
        return cells
    texts = cells.cast(pa.large_string()).combine_chunks().fill_null("")

    def all_match(pattern: str) -> bool:
        return bool(matches(sample(texts), pattern).all() and matches(texts, pattern).all())

    longest, filled = pc.max(pc.binary_length(texts)).as_py(), blank_to_null(texts)
    kind = texts.type
    if all_match(_STORED_NUMBER) if field.stored else longest <= _MOST_DIGITS and all_match(_NUMBER_AS_SHOWN):
        kind = pa.int64() if all_match(r"^-?\d*$") else pa.float64()
    elif field.stored and all_match(_ISO_DATE):
        kind = pa.timestamp("us")
    with suppress(pa.ArrowInvalid):
        filled = filled.cast(kind) if longest else filled
    return pa.chunked_array([filled])
