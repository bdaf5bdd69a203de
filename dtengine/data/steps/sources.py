"""Where a dataset's rows come from. Quick to import, so that the window can name a file before pandas loads."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field, structs

from dtengine.data.database.address import Address, is_url, parse_url, rows_title
from dtengine.data.database.passwords import without_secrets
from dtengine.data.read.options import ReadOptions
from dtengine.errors import DataError
from dtengine.progress import SILENT, Progress

if TYPE_CHECKING:
    from dtengine.data.read.preview import Preview
    from dtengine.data.table import Table


class FileSource(Struct, frozen=True, tag="file", forbid_unknown_fields=True, omit_defaults=True):
    """A file or pasted text, and how to read it. With neither it is false, and cannot be read again."""

    path: Path | None = None
    pasted: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def __bool__(self) -> bool:
        return self.path is not None or self.pasted is not None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "the pasted text"

    def with_options(self, options: ReadOptions) -> FileSource:
        return FileSource(self.path, self.pasted, options)

    def shareable(self) -> FileSource:
        """What a project keeps: not the author's folders, nor pasted text, which may hold more than the table."""
        return FileSource(options=self.options)

    def read(self, progress: Progress = SILENT) -> Table:
        from dtengine.data.read.reader import read_table, read_text

        return self._give_to(read_table if self.path else read_text, progress)

    def preview(self, progress: Progress = SILENT) -> Preview:
        from dtengine.data.read.preview import preview_file, preview_text

        return self._give_to(preview_file if self.path else preview_text, progress)

    def _give_to(self, reader: Any, progress: Progress) -> Any:
        return reader(self.path or self.pasted, progress=progress, **asdict(self.options))


class DatabaseSource(Struct, frozen=True, tag="database", forbid_unknown_fields=True, omit_defaults=True):
    """A table or a query, read into memory. Any secrets are taken out of the URL as it is made."""

    url: str
    rows: str
    """The table's name, or the query."""
    options: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not is_url(self.url):
            raise DataError("A database's source needs a URL, such as sqlite:///shop.db.")
        structs.force_setattr(self, "url", without_secrets(self.url))

    @property
    def address(self) -> Address:
        return parse_url(self.url)[0]

    @property
    def path(self) -> None:
        """A project may name any file, and none is looked at before the user asks for its rows."""

    @property
    def name(self) -> str:
        return rows_title(self.address, self.rows)

    def shareable(self) -> DatabaseSource:
        return self

    def read(self, progress: Progress = SILENT, most_rows: int | None = None) -> Table:
        from dtengine.data.database.reading import read_sql

        return read_sql(self.url, self.rows, most_rows=most_rows, progress=progress, **asdict(self.options))


class InPlaceSource(Struct, frozen=True, tag="in place", forbid_unknown_fields=True, omit_defaults=True):
    """A large table that stays where it is. The dataset's rows are a sample of it, with their weights last."""

    place: str
    """A database's URL, or the path of a file or a folder."""
    rows: str | None = None
    """For a database, the table's name or the query."""
    options: ReadOptions = field(default_factory=ReadOptions)
    count: int = 0
    """Of all its rows."""
    note: str = ""
    """What the sample is."""

    def __post_init__(self) -> None:
        if isinstance(self.origin, DatabaseSource):
            structs.force_setattr(self, "place", self.origin.url)

    def __bool__(self) -> bool:
        """False, since it cannot be read."""
        return False

    @classmethod
    def of(cls, source: AnySource) -> InPlaceSource:
        if isinstance(source, DatabaseSource):
            return cls(source.url, source.rows)
        return source if isinstance(source, cls) else cls(str(source.path), None, source.options)

    @property
    def origin(self) -> FileSource | DatabaseSource:
        if self.rows is None:
            return FileSource(Path(self.place), options=self.options)
        return DatabaseSource(self.place, self.rows)

    @property
    def path(self) -> None:
        """As for a database."""

    @property
    def name(self) -> str:
        return self.origin.name

    def sampled(self, count: int, note: str) -> InPlaceSource:
        return structs.replace(self, count=count, note=note)

    def shareable(self) -> InPlaceSource:
        return self

    def read(self, progress: Progress = SILENT) -> Table:
        raise DataError(f"“{self.name}” is too large to read, and stays where it is. Connect to it instead.")


AnySource = FileSource | DatabaseSource | InPlaceSource
"""To add a source, add a tagged Struct that has `path`, `options`, `name`, `read` and `shareable`."""
