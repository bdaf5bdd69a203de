"""What a reader guessed or set aside."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import islice
from typing import Any

_LISTED = 5
_QUOTED_LENGTH = 50


@dataclass(frozen=True)
class Note:
    """One sentence for the user. `option` names the read option that overrides the guess, if any does."""

    text: str
    column: str = ""
    option: str = ""


def listed(items: Collection[Any], worded: Callable[[Any], str] = str) -> str:
    """The first few of many, for a sentence: "3, 8, 9 and 12 more"."""
    shown, more = ", ".join(map(worded, islice(items, _LISTED))), len(items) - _LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown


def quoted(text: str) -> str:
    """A file's own text, cut to fit in a sentence."""
    line = " ".join(text[: 10 * _QUOTED_LENGTH].split())
    return f"“{line}”" if len(line) <= _QUOTED_LENGTH else f"“{line[:_QUOTED_LENGTH]}…”"
