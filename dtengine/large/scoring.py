"""A tree's scores for a large table. They are worked out, and written, only on request."""

import os
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from dtengine.data.limits import check_shape
from dtengine.data.notes import Note
from dtengine.data.spreadsheets import FORMULA, SIGNED_NUMBER, inert
from dtengine.data.table import Table
from dtengine.data.text import count_text
from dtengine.errors import DataError
from dtengine.export import scoring as in_memory
from dtengine.export.outputs import node_outputs
from dtengine.files import PathLike, expanded
from dtengine.large.sampling import draw
from dtengine.large.scan import Scan
from dtengine.large.stored import StoredRows, Type
from dtengine.large.table import LargeTable
from dtengine.progress import SILENT, Progress
from dtengine.tree.tree import Tree

_FORMATS = {".parquet": "FORMAT parquet", ".csv": "FORMAT csv", ".tsv": "FORMAT csv, DELIMITER E'\\t'"}


def score(tree: Tree, rows: LargeTable, progress: Progress = SILENT, *, force: bool = False) -> "LargeScores":
    sample = draw(rows, progress=progress)
    _, notes = tree.route_new(sample.unweighted, force)  # stops on a blank column, or other units
    return LargeScores(tree, rows, sample.prepared, tuple(notes))


@dataclass(frozen=True, eq=False, repr=False)
class LargeScores:
    tree: Tree
    large: LargeTable
    sampled: Table
    notes: tuple[Note, ...]

    def __len__(self) -> int:
        """Before any row filter."""
        return len(self.large)

    def __repr__(self) -> str:
        return f"<Scores of {count_text(len(self), 'row')} in {self.large.name}, for to_frame or write>"

    def to_frame(self, keep: str | Sequence[str] = (), progress: Progress = SILENT) -> pd.DataFrame:
        """The columns that `score` adds in memory. A file's rows come in its order and a database's in none,
        so `keep` names stored columns, such as a key, to bring along.
        """
        stored, scan = self.large.stored, Scan(self.large, self.sampled, progress.part(0, 0.8))
        kept = [stored.column(name) for name in ([keep] if isinstance(keep, str) else keep)]
        tested = [scan.values(each) for each in self.tree.tested_inputs]
        selected = [*map(stored.fetched, kept), *(each.sql for each in tested), "1"]
        check_shape(0 if self.large.row_filter else len(self), len(selected) + len(self.tree.classes) + 4)
        found = stored.ask(
            self._rows(scan, ", ".join(f"{v} AS c{at}" for at, v in enumerate(selected))), progress
        )
        columns = tuple(
            each.raw(cells) for each, cells in zip(tested, found.columns[len(kept) :], strict=False)
        )
        table = Table(columns, None if columns else np.arange(len(found)))
        frame = in_memory.score(
            self.tree, table, progress.part(0.8, 1), self.large.names, force=True
        ).to_frame()
        if not kept:
            return frame
        return pd.concat([stored.typed(kept, found.select(range(len(kept)))).to_frame(), frame], axis=1)

    def write(self, name: PathLike, progress: Progress = SILENT) -> None:
        """Every stored column and then the scores: as a new file beside files, or a new table in a database."""
        stored, progress = self.large.stored, progress.part(0, 1, "Writing the scores")
        extension = Path(name).suffix.lower()
        if stored.files:
            self._write_file(expanded(name).absolute(), extension, progress)
        elif extension in in_memory.EXTENSIONS:
            raise DataError("A database's scores are written to a new table there. Name one, such as scores.")
        else:
            stored.connection.create_table(os.fspath(name), self.query(progress), progress)

    def query(self, progress: Progress = SILENT) -> str:
        """The SQL export, for the types and spellings that this table has."""
        scan, names = Scan(self.large, self.sampled, progress), self.large.names
        engine = scan.engine
        # Without a lateral join, DuckDB keeps the rows in their order.
        scored = scan.query_for(self.tree, lateral="").text(f"({self._rows(scan, 't.*')})", SILENT, names)
        added = engine.spelling.aliases(list(node_outputs(self.tree)), names)
        columns = ", ".join(f"t.{name}" for name in (*map(engine.name, names), *added))
        return engine.sql("SELECT $columns FROM $scored AS t", columns=columns, scored=f"({scored})")

    def _rows(self, scan: Scan, columns: str) -> str:
        return scan.engine.sql(
            "SELECT $columns FROM $source AS t WHERE $kept",
            columns=columns,
            source=self.large.stored.source,
            kept=scan.kept,
        )

    def _write_file(self, path: Path, extension: str, progress: Progress) -> None:
        stored = self.large.stored
        if extension not in _FORMATS:
            raise DataError(
                f"Cannot tell how to write “{path.name}”. End its name with {', '.join(_FORMATS)}."
            )
        if path.parent in stored.files:
            raise DataError(f"“{path.name}” would become a part of the table. Choose another folder.")
        query = self.query(progress)
        query = query if extension == ".parquet" else _inert(stored, query)
        draft, is_written = path.with_name(f".branchwork-{uuid.uuid4().hex}.part"), False
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise DataError(
                f"There is already a file “{path}”, and it is not replaced. Choose a new name."
            ) from None
        except OSError as error:
            raise DataError(
                f"Cannot write “{path}”: {error.strerror}. Try another folder or name."
            ) from error
        try:
            place = stored.engine.value(str(draft))
            stored.ask(f"COPY ({query}) TO {place} ({_FORMATS[extension]})", progress)
            draft.replace(path)
            is_written = True
        finally:
            for left in () if is_written else (draft, path):
                with suppress(OSError):
                    left.unlink()


def _inert(stored: StoredRows, query: str) -> str:
    """With no text that a spreadsheet would run as a formula, but for what a CSV file held already."""
    engine, schema = stored.engine, stored.ask(f"SELECT * FROM ({query}) LIMIT 0").schema
    formula, number = (engine.value(each.pattern) for each in (FORMULA, SIGNED_NUMBER))
    verbatim, columns = len(stored.columns) if stored.is_delimited else 0, []
    for place, each in enumerate(schema):
        name = value = engine.name(each.name)
        if place >= verbatim and Type.of(each.type) is Type.TEXT:
            text = engine.as_text.format(name)
            is_formula = f"regexp_matches({text}, {formula}) AND NOT regexp_matches({text}, {number})"
            value = engine.first_of([(is_formula, f"chr(39) || {text}")], text)
        columns.append(f"{value} AS {engine.name(inert(each.name))}")
    return f"SELECT {', '.join(columns)} FROM ({query})"
