"""Applying a tree to another file, and writing that file's rows with the predictions beside them."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dtengine.data.frames import unique_names
from dtengine.data.read.cells import Cells, Field
from dtengine.data.read.quantities import LocaleHints
from dtengine.data.read.reader import explained, file_source
from dtengine.data.read.source import Source
from dtengine.data.second_file import SecondFile
from dtengine.errors import DataError
from dtengine.export.scores import Scores, score
from dtengine.export.tables.delimited import Style, csv_pieces
from dtengine.export.tables.originals import typed
from dtengine.export.tables.workbook import check_fits, write_workbook
from dtengine.files import PathLike, is_same_file, replacing
from dtengine.progress import SILENT, Progress
from dtengine.threads import thread_map
from dtengine.tree.tree import Tree

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".parquet")

_ROWS_PER_GROUP = 1 << 17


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
        return thread_map(typed, self.originals, progress.part(0, 0))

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
            for start in range(0, len(table), _ROWS_PER_GROUP):
                progress.report(start / len(table))
                writer.write_table(table.slice(start, _ROWS_PER_GROUP))


def score_file(
    tree: Tree,
    path: PathLike,
    output: PathLike | None = None,
    *,
    overwrite_input: bool = False,
    progress: Progress = SILENT,
    **options: Any,
) -> ScoredFile:
    """Scores every row of a file, and writes them to `output` if given. `options` are read options."""
    source = file_source(path, options)
    if output is not None:
        _checked_extension(output, source.path, overwrite_input)
    step = progress.part(0, 1 if output is None else 0.6)
    file, tested = SecondFile.open(source, tree.tested, step.part(0, 0.4)), set(tree.tested)
    if not tested <= set(file.names):
        tree.route(pd.DataFrame(columns=file.names))  # Raises the error that names what is absent.
    attributes = {each.name: each for each in tree.inputs if each.name in tested}
    table = file.read_like(attributes, step.part(0.4, 0.7, "Reading the values"))
    scores = score(tree, table, step.part(0.7, 1, "Scoring"), beside=file.names)
    notes = (*table.notes, *scores.notes)
    scored = ScoredFile(
        scores.added, scores.unseen, notes, source, file.cells.fields, _style(file.cells, source)
    )
    if output is not None:
        scored.write(output, overwrite_input=overwrite_input, progress=progress.part(0.6, 1))
    return scored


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
