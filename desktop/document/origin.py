"""Where a table comes from. Its methods that read are for workers."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from desktop.document.state import State
from desktop.loading import importing
from dtengine.data.read.options import ReadOptions
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.data.read.preview import Preview
    from dtengine.data.table import Table


@dataclass(frozen=True)
class Origin:
    """A file or pasted text, and how to read it."""

    path: Path | None = None
    pasted: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, state: State) -> Origin:
        return cls(state.path, state.pasted, state.options)

    def __bool__(self) -> bool:
        return self.path is not None or self.pasted is not None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "the pasted text"

    def read(self, progress: Progress) -> Table:
        with importing():
            from dtengine.data.read import reader
        return self._give_to(reader.read_table if self.path else reader.read_text, progress)

    def preview(self, progress: Progress) -> Preview:
        with importing():
            from dtengine.data.read import preview
        return self._give_to(preview.preview_file if self.path else preview.preview_text, progress)

    def _give_to(self, reader: Any, progress: Progress) -> Any:
        return reader(self.path or self.pasted, progress=progress, **asdict(self.options))
