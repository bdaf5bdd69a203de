"""What can go wrong through no fault of the program."""

from collections.abc import Iterable
from difflib import get_close_matches

_NAMES_LISTED = 12


class DataError(ValueError):
    """Something a user can cause and put right. The message names the cause and the way out."""


class LimitError(DataError):
    """The input is past a stated limit, or would not fit in memory."""


class MismatchError(DataError):
    """New rows can be read, but do not seem to hold what the tree was grown on."""

    def __str__(self) -> str:
        return f"{self.args[0]} To go on all the same, pass force=True, or --force to the command."


class Cancelled(Exception):
    """The work was stopped on request and changed nothing."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a name that was not found to those that exist."""
    by_folded = {other.casefold(): other for other in known}
    if close := get_close_matches(name.strip().casefold(), by_folded, n=1):
        return f"Did you mean “{by_folded[close[0]]}”?"
    listed = ", ".join(list(by_folded.values())[:_NAMES_LISTED])
    return f"Choose from: {listed}{', …' if len(by_folded) > _NAMES_LISTED else '.'}"
