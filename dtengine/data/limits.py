"""How large a table may be. Past a limit, work is refused before memory runs out."""

import psutil

from dtengine.errors import LimitError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000

_BYTES_PER_CELL = 12  # The value, and its share of the working copies.
_USABLE_SHARE = 0.8


def usable_memory() -> int:
    """The bytes that one job may take, leaving some for everything else."""
    return int(psutil.virtual_memory().available * _USABLE_SHARE)


def check_memory(needed: float, what: str = "The table") -> None:
    if needed > (usable := usable_memory()):
        raise LimitError(
            f"{what} needs at least {needed / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB can be "
            "spared. Close other programs, or use fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise LimitError(
            f"The table has {rows:,} rows or more; the limit is {MAX_ROWS:,}. Use a sample, or leave the "
            "rows in place with connect."
        )
    if columns > MAX_COLUMNS:
        raise LimitError(
            f"The table has {columns:,} columns or more; the limit is {MAX_COLUMNS:,}. Leave some out."
        )
    check_memory(rows * columns * _BYTES_PER_CELL, f"A table of {rows:,} rows and {columns:,} columns")


def check_classes(target: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise LimitError(
            f"“{target}” has {count:,} different values, and a target can have at most {MAX_CLASSES:,} "
            "classes. Choose another target, or merge or band its values."
        )
