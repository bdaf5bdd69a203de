"""The types and roles that a column can have."""

from enum import StrEnum


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    DATE = "date"
    TIME = "time"
    """Of day, held as seconds since midnight."""
    DURATION = "duration"
    """Held as seconds."""
    TEXT = "text"

    @property
    def coded(self) -> bool:
        """Whether values are codes into a list of labels, rather than floats."""
        return self in (Kind.CATEGORY, Kind.ORDERED, Kind.TEXT)

    @property
    def is_clock(self) -> bool:
        """Whether values are seconds that read as hours and minutes."""
        return self in (Kind.TIME, Kind.DURATION)


class Role(StrEnum):
    AUTOMATIC = "automatic"
    """An input, unless it is an identifier or otherwise unfit."""
    INPUT = "input"
    TARGET = "target"
    WEIGHT = "weight"
    GROUP = "group"
    """Tells whose row it is, such as a customer's number."""
    IGNORED = "ignored"
