"""Sums of money, or of whatever else a cost is counted in."""

import math
from typing import Any

from dtengine.errors import DataError

_LARGEST = 1e18


def checked_amount(amount: Any, what: str, typed: str = "") -> float:
    """`what` names the amount in a refusal, and `typed` is how it was written."""
    try:
        number = float(amount)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= _LARGEST:
        limit = f"at most {_LARGEST:g}" if number > 0 else "a number of 0 or more"
        raise DataError(f"{what} is “{typed or amount}”. It must be {limit}.")
    return number + 0.0


def amount_text(amount: float, unit: str) -> str:
    """A symbol goes before the digits and a word after them: "$7.27", "7.27 minutes"."""
    digits = f"{amount:,.2f}" if amount >= 0.1 or amount == 0 else f"{amount:.2g}"
    return f"{unit}{digits}" if unit and not unit[-1].isalpha() else f"{digits} {unit}".strip()
