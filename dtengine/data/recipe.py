"""What the analyst changed about a column's values."""

from dataclasses import dataclass
from zlib import crc32

from dtengine.data.kinds import Kind

STAMP = "renamed "


@dataclass(frozen=True)
class Recipe:
    """Steps from a column as read to the column as analysed, in the order of the fields.

    Trees keep their attributes' recipes, so they predict from rows as they are in a file.
    """

    kind: Kind | None = None
    missing: tuple[str, ...] = ()
    """Values that count as missing."""
    band_edges: tuple[float, ...] = ()
    """Cuts numbers or dates into ordered bands. A value on an edge is in the lower band."""
    renames: tuple[tuple[str, str], ...] = ()
    """Old and new label. Labels given the same new name merge."""
    order: tuple[str, ...] = ()
    cut_for: str = ""
    """The target that the edges were chosen to tell about, if any. It changes no value."""

    @property
    def stamp(self) -> str:
        """The name of its categories in a DataFrame, since no value shows whether it has been renamed."""
        return f"{STAMP}{crc32(ascii(self.renames).encode()):08x}"
