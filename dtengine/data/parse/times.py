"""Times of day and durations as people write them, in seconds: 17:00, 5:00 PM, 30:00:00, 1 day, 6:00:00."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.kinds import Kind
from dtengine.data.parse.texts import Floats, Texts, as_texts, blank_to_null, floats, matches, sample
from dtengine.data.text import SECONDS_PER_DAY

CLOCK = (
    r"(?i)^(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<minus>-))?"
    r"(?P<hour>\d{1,8}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    "[ \u00a0\u202f]?"
    r"(?:(?P<half>[ap])\.?m\.?)?$"
)
"""Two fields are hours and minutes, unless a fraction follows: 1:30.5 is minutes and seconds."""

_ELAPSED = r"(?i)day|^\d+:\d\d[.,]"


def parse_times(values: Texts) -> Floats:
    """NaN where a value is neither a time of day nor a duration."""
    texts = as_texts(values)
    fits = matches(texts, CLOCK)
    parts = pc.extract_regex(texts.filter(fits), CLOCK)

    def number(name: str) -> Floats:
        return np.nan_to_num(floats(blank_to_null(pc.replace_substring(parts.field(name), ",", "."))))

    def has(name: str, pattern: str = ".") -> np.ndarray:
        return matches(parts.field(name), pattern)

    hour = number("hour")
    twelve_hour = np.where(hour <= 12, hour % 12 + 12 * has("half", "[pP]"), np.nan)
    minutes = np.where(has("half"), twelve_hour, hour) * 60 + number("minute")
    whole = np.where(has("fraction") & ~has("second"), minutes, minutes * 60 + number("second"))
    microseconds = (number("days") * SECONDS_PER_DAY + whole) * 1e6 + np.rint(number("fraction") * 1e6)
    found = np.full(len(texts), np.nan)
    found[fits] = np.where(has("minus"), -microseconds, microseconds) / 1e6 + 0.0
    return found


def clock_kind(seconds: Floats) -> Kind:
    """Times of day if all could be, and otherwise durations."""
    return Kind.DURATION if ((seconds < 0) | (seconds >= SECONDS_PER_DAY)).any() else Kind.TIME


def is_written_as_duration(texts: pa.Array) -> bool:
    return bool(matches(sample(texts), _ELAPSED).any())


def may_mix_units(texts: pa.Array) -> bool:
    """Whether the values are like a race's results, where 59:30 comes before 1:02:10."""
    has_short, has_long = (matches(texts, each).any() for each in (r"^[1-5]\d:\d\d$", r"^\d:\d\d:\d\d$"))
    return bool(has_short and has_long and not matches(texts, r"^\d\d+:\d\d:|^([6-9]\d|\d{3,}):").any())
