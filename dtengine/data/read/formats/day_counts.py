"""SPSS, Stata and SAS store dates and times as numbers. Only a variable's display format tells what they count."""

import re

import numpy as np
import pyarrow as pa

from dtengine.data.kinds import Kind
from dtengine.data.parse.texts import Floats
from dtengine.data.parse.times import clock_kind
from dtengine.data.text import SECONDS_PER_DAY

_DURATIONS = r"DTIME|MTIME|MMSS"
_TIMES = rf"{_DURATIONS}|TIME|HHMM|HOUR"
"""The last three serve both for times of day and for durations."""
_TIMES_OF_DAY = r"TOD|TIMEAMPM|(E|B|IS)8601(TM|TZ|LZ)|%T[cC]H[H.:MSsap]*"
_DATES: dict[str, dict[str, float]] = {
    "spss": {r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR": 1},
    "stata": {r"%TC.*": 1e-3, r"%T?D.*": SECONDS_PER_DAY},
    "sas": {
        r"DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601D[TNZX]|DT[A-Z]+|NLDATM\w*": 1,
        r"DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN"
        r"|(E|B|IS)8601DA|NLDATE\w*": SECONDS_PER_DAY,
    },
}
"""For each program, its formats of dates and the seconds that they count in."""
_STATA_MONTHS = {"%TM": 1, "%TQ": 3, "%TH": 6, "%TY": 12}
_FAR = 1e12
"""Seconds past any year that a table holds, but within what a timestamp can."""


def moments(numbers: Floats, program: str, declared: str) -> pa.Array | None:
    """Timestamps, times of day or durations. None if the format is that of a plain number."""
    name = declared.replace("%-", "%").rstrip("0123456789.").upper()
    numbers = numbers.clip(-1e3 * _FAR, 1e3 * _FAR)
    if re.fullmatch(_TIMES_OF_DAY, name, re.IGNORECASE):
        seconds = numbers / (1e3 if program == "stata" else 1) % SECONDS_PER_DAY
        return _lengths(seconds).view(pa.time64("us"))
    if re.fullmatch(_TIMES, name):
        is_duration = re.fullmatch(_DURATIONS, name) or clock_kind(numbers) is Kind.DURATION
        return _lengths(numbers) if is_duration else _lengths(numbers).view(pa.time64("us"))
    if name[:3] in _STATA_MONTHS:
        months = np.floor(numbers - 1960 * (name[:3] == "%TY")) * _STATA_MONTHS[name[:3]]
        return _lengths(_month_starts(months)).view(pa.timestamp("us"))
    if name[:3] == "%TW":  # Each year has 52 weeks, the first of which starts on 1 January.
        seconds = _month_starts(numbers // 52 * 12) + numbers % 52 // 1 * 7 * SECONDS_PER_DAY
        return _lengths(seconds).view(pa.timestamp("us"))
    for formats, unit in _DATES[program].items():
        if re.fullmatch(formats, name):
            first = np.datetime64("1582-10-14" if program == "spss" else "1960-01-01", "s").astype(float)
            return _lengths(numbers * unit + first).view(pa.timestamp("us"))
    return None


def _month_starts(since_1960: Floats) -> Floats:
    months = np.datetime64("1960-01") + since_1960.clip(-1e6, 1e6).astype("timedelta64[M]")
    return (months.astype("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _lengths(seconds: Floats) -> pa.Array:
    return pa.array(np.rint(seconds.clip(-_FAR, _FAR) * 1e6).astype("timedelta64[us]"), from_pandas=True)
