"""How a column's numbers or dates were written in its file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Spelling:
    """Kept with the column and its trees, so that another file's values can be read the same way."""

    decimal: str = "."
    percent: bool = False
    """12% is held as 0.12 and shown as 12%."""
    date_format: str = ""
    """A strptime pattern, or "serial" for a spreadsheet's counts of days, if the dates came from text."""
