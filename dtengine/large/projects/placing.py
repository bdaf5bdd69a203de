"""Whether a source's rows are read or stay where they are. Quick to import, since most files are simply read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from dtengine.data.steps.sources import AnySource, DatabaseSource
from dtengine.errors import LimitError
from dtengine.progress import Progress

if TYPE_CHECKING:
    from dtengine.large.table import LargeTable

Result = TypeVar("Result")


def here_or_there(
    source: AnySource,
    in_memory: Callable[[Progress], Result],
    progress: Progress,
    reads_all_that_fit: bool = False,
    on_leaving: Callable[[LargeTable], None] | None = None,
) -> Result | LargeTable:
    """The work's result if the rows are read, or else the table where it is.

    A database keeps a table that is larger than its sample, so that the window opens it soon. A command
    `reads_all_that_fit`, since only rows in memory can be joined, or scored into a file.
    """
    if (large := _left_unread(source, reads_all_that_fit, progress)) is None:
        try:
            return in_memory(progress)
        except LimitError:
            if (large := in_place_of(source, progress)) is None:
                raise
    if on_leaving:
        on_leaving(large)
    return large


def in_place_of(source: AnySource, progress: Progress) -> LargeTable | None:
    """For rows that were too many to read. None if they cannot stay where they are, or that would not help."""
    from dtengine.large.connecting import can_stay

    if not (can_count(source) or (source.path and can_stay(source.path))):
        return None
    large = connected(source, progress.part(0, 0.3))
    return None if large.is_small else large


def can_count(source: AnySource) -> bool:
    """Whether it is in a database whose tables can stay in place."""
    if not isinstance(source, DatabaseSource):
        return False
    from dtengine.data.database.connection import Database
    from dtengine.large import connecting

    return connecting.can_count(Database(source.address))


def connected(source: AnySource, progress: Progress, sample_rows: int | None = None) -> LargeTable:
    from dtengine.large.connecting import connect

    given = {name: value for name, value in asdict(source.options).items() if value is not None}
    place, rows = (source.url, source.rows) if isinstance(source, DatabaseSource) else (source.path, None)
    return connect(place, rows, sample_rows=sample_rows, progress=progress, **given)


def _left_unread(source: AnySource, reads_all_that_fit: bool, progress: Progress) -> LargeTable | None:
    """The table, if it is cheap to tell that it stays. The reader refuses a single file at once."""
    counting = progress.part(0, 0)
    if source.path and source.path.is_dir():
        from dtengine.large.connecting import too_large

        return connected(source, counting) if too_large(source.path) else None
    if not (isinstance(source, DatabaseSource) and can_count(source)):
        return None
    from dtengine.data import limits
    from dtengine.data.database.queries import name_parts

    if reads_all_that_fit and not name_parts(source.rows.strip()):
        return None  # Counting would run the query twice.
    plain = DatabaseSource(source.url, source.rows)
    large = connected(plain, counting)
    stays = len(large) > limits.MAX_ROWS if reads_all_that_fit else not large.is_small
    if not stays:
        return None
    # Options cannot be applied in place, and connecting with them says so.
    return large if source == plain else connected(source, counting)
