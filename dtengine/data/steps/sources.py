"""Where a dataset's rows come from. Quick to import, so that the window can name a file before pandas loads."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field

from dtengine.data.read.options import ReadOptions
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


AnySource = FileSource
"""To add a source, make this a union with another tagged Struct that has `name`, `read` and `shareable`."""
