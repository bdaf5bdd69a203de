"""A file whose rows are to be added to a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dtengine.data.column import Attribute
from dtengine.data.read.cells import Cells
from dtengine.data.read.replay import column_names, open_cells, read_like
from dtengine.data.read.source import Source
from dtengine.data.table import Table
from dtengine.progress import Progress


@dataclass(frozen=True, eq=False)
class SecondFile:
    source: Source
    cells: Cells
    names: list[str]

    @classmethod
    def open(cls, source: Source, expected: Iterable[str], progress: Progress) -> "SecondFile":
        cells = open_cells(source, expected, progress)
        return cls(source, cells, column_names(cells))

    def read_like(self, attributes: Mapping[str, Attribute | None], progress: Progress) -> Table:
        return read_like(self.cells, self.source, attributes, progress)
