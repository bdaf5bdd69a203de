"""Time zones. A date is held as its clock showed it, and its column records whose clock that was."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.parse.texts import Floats, matches, sample
from dtengine.errors import DataError

SEVERAL = "several"
"""In place of a zone: the offsets fit no single one, so each time stays as it was written."""
OFFSET = (
    r"(?i):\d\d(?:[.,]\d+)?"
    "[ \u00a0\u202f]?"
    r"(?:[ap]\.?m\.?)? ?"
    r"(?P<zone>[a-z]*)(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
HOURS_AHEAD = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
HOURS_AHEAD |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

HOURS_AHEAD |= {"BST": 1, "WET": 0, "WEST": 1, "MEZ": 1, "MESZ": 2, "MSK": 3, "JST": 9, "KST": 9, "HST": -10}
HOURS_AHEAD |= {"AKST": -9, "AKDT": -8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_WITH_SUMMER_TIME = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Europe/Moscow", "Africa/Cairo", "Asia/Jerusalem"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage"),
    *("America/Halifax", "America/St_Johns", "America/Mexico_City", "America/Santiago", "America/Sao_Paulo"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)


def written_offsets(texts: pa.Array) -> Floats:
    """The seconds by which each text says that its clock is ahead of UTC, or NaN."""
    parts = pc.extract_regex(texts, OFFSET)
    zone, sign, hours, minutes = (pc.struct_field(parts, at).fill_null("") for at in range(4))
    place = pc.index_in(pc.utf8_upper(zone), pa.array(list(HOURS_AHEAD))).fill_null(-1).to_numpy()
    named = np.array([*HOURS_AHEAD.values(), np.nan])[place] * 3600
    whole, rest = (pc.utf8_lpad(each, 1, "0").cast(pa.int64()).to_numpy() for each in (hours, minutes))
    signed = np.where(matches(sign, "-"), -60.0, 60.0) * (whole * 60 + rest)
    return np.where(matches(sign, "."), signed, named)


def written_zone(texts: pa.Array, seconds: Floats) -> str:
    """A zone whose clock shows these dates as they were written. Empty if they name no offset."""
    if np.isnan(written_offsets(sample(texts))).all():
        return ""
    offsets = written_offsets(texts)
    known = np.isfinite(offsets + seconds) & (np.abs(offsets) < 86_400)
    offsets, instants = offsets[known], (seconds - offsets)[known]
    if not len(offsets):
        return ""
    if (offsets == offsets[0]).all():
        return zone_name(timezone(timedelta(seconds=offsets[0])))
    few = slice(None, None, len(offsets) // 100 + 1)
    for zone in _WITH_SUMMER_TIME:
        if all((offsets_at(instants[rows], zone) == offsets[rows]).all() for rows in (few, slice(None))):
            return zone
    return SEVERAL


def zone_name(zone: tzinfo | None) -> str:
    """Such as Europe/Berlin, UTC or +02:00."""
    return "" if zone is None else pa.timestamp("us", zone).tz


def zone_named(name: str) -> tzinfo:
    try:
        if found := re.fullmatch(r"([-+]\d\d):(\d\d)", name):
            return timezone(timedelta(hours=int(found[1]), minutes=int(name[0] + found[2])))
        return ZoneInfo(name)
    except (ValueError, LookupError, OSError) as error:
        raise DataError(f"The time zone “{name}” is not known. Give the times without a zone.") from error


def is_one_clock(zone: str) -> bool:
    return zone not in ("", SEVERAL)


def offsets_at(instants: Floats, zone: str) -> Floats:
    """The seconds by which the zone's clock is ahead of UTC at each of these times in UTC."""
    moments = _moments(instants)
    shown = moments.tz_localize("UTC").tz_convert(zone_named(zone)).tz_localize(None)
    return (shown - moments).total_seconds().to_numpy()


def offsets_shown(seconds: Floats, zone: str) -> Floats:
    """The same for times on the zone's own clock. In the hour that it repeats, either offset may be given."""
    return offsets_at(seconds - offsets_at(seconds, zone), zone)


def on_clock(seconds: Floats, offsets: Floats, zone: str) -> Floats:
    """Times with these offsets as the zone's clock shows them. One with no offset is on that clock already."""
    if np.isnan(offsets).all():
        return seconds
    shifts = np.nan_to_num(offsets_at(seconds - offsets, zone) - offsets)
    return np.where(shifts == 0, seconds, (np.rint(seconds * 1e6) + shifts * 1e6) / 1e6)


def _moments(seconds: Floats) -> pd.DatetimeIndex:
    # A day inside the years 1 to 9999, so that no offset leads out of them.
    return pd.DatetimeIndex(np.floor(seconds).clip(-62_135_510_400, 253_402_214_399).astype("datetime64[s]"))
