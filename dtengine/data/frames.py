"""Columns to and from pandas, with dtypes kept."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from dtengine.data.column import MISSING, Column, Spelling
from dtengine.data.kinds import Kind
from dtengine.data.parse.numbers import LARGEST_EXACT, merges_values
from dtengine.data.parse.scales import natural_order
from dtengine.data.parse.texts import floats
from dtengine.data.parse.times import clock_kind
from dtengine.data.parse.zones import zone_name
from dtengine.data.recipe import STAMP
from dtengine.data.text import label_text

_MICROSECONDS = 1e6
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def unique_names(names: Iterable[object]) -> list[str]:
    """A name for every column: blanks become "Column 3", and repeats "age (2)"."""
    given = [str(name) if str(name).strip() else f"Column {i}" for i, name in enumerate(names, 1)]
    taken, repeats, unique = set(given), dict.fromkeys(given, 0), []
    for name in given:
        repeats[name] += 1
        chosen = name
        if repeats[name] > 1:
            while (chosen := f"{name} ({repeats[name]})") in taken:
                repeats[name] += 1
            taken.add(chosen)
        unique.append(chosen)
    return unique


def column_from_series(name: str, series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        kind = Kind.ORDERED if series.dtype.ordered else Kind.CATEGORY
        return _coded(name, kind, np.array(series.cat.codes, np.int32), series.dtype.categories)
    content = pd.api.types.infer_dtype(series, skipna=True)
    if content == "period":
        periods = pd.Series(pd.PeriodIndex(series))
        return _dates(name, pd.Series(periods.where(periods.dt.year.between(1, 9999)).dt.to_timestamp()))
    if content in ("datetime64", "datetime", "date"):
        return _dates(name, series)
    if content in ("timedelta64", "timedelta"):
        lengths = pd.to_timedelta(series).to_numpy("timedelta64[us]", na_value=np.timedelta64("NaT"))
        return Column(name=name, kind=Kind.DURATION, values=lengths / np.timedelta64(1, "s"))
    if content == "time":
        times = pa.array(series, pa.time64("us"), from_pandas=True)
        return Column(name=name, kind=Kind.TIME, values=floats(times.cast(pa.int64())) / _MICROSECONDS)
    if content in _NUMBERS:
        numbers = series.to_numpy(np.float64, na_value=np.nan)
        if series.dtype in (np.float64, pd.Float64Dtype()):
            numbers = np.asarray(_Shared(series, numbers))
        column = Column.of_numbers(name, numbers)
        if content == "floating" or not _too_wide(series, column.values, content == "decimal"):
            return column
    if content not in ("string", "boolean"):
        series = series.astype(object).map(label_text, na_action="ignore")
    codes, labels = pd.factorize(series, sort=True)
    if content == "string" and (order := natural_order(labels)):
        codes, labels = np.append(np.argsort(order.positions), MISSING)[codes], labels[order.positions]
        return _coded(name, Kind.ORDERED if order.is_line else Kind.CATEGORY, codes, labels)
    return _coded(name, Kind.CATEGORY, codes, labels)


def series_from_column(column: Column) -> pd.Series:
    if column.kind is Kind.NUMBER:
        return pd.Series(column.with_infinities, name=column.name)
    if column.kind is Kind.DATE:
        return pd.Series(np.rint(column.values * _MICROSECONDS).astype("datetime64[us]"), name=column.name)
    if column.kind.is_clock:
        lengths = np.rint(column.values * _MICROSECONDS).astype("timedelta64[us]")
        if column.kind is Kind.DURATION or clock_kind(column.values) is Kind.DURATION:
            return pd.Series(lengths, name=column.name)
        times = pa.array(lengths.view(np.int64), pa.time64("us"), mask=column.missing)
        return times.to_pandas().rename(column.name)
    labels = column.labels.rename(column.recipe.stamp) if column.recipe.renames else column.labels
    dtype = pd.CategoricalDtype(labels, ordered=column.kind is Kind.ORDERED)
    series = pd.Series(pd.Categorical.from_codes(column.values, dtype=dtype), name=column.name)
    return series.astype("str") if column.kind is Kind.TEXT and not labels.name else series


class _Shared:
    """The base of an array that shares its memory with a Series.

    While the Series lives, pandas copies before it writes (copy-on-write), so no edit reaches the array.
    """

    def __init__(self, series: pd.Series, values: np.ndarray) -> None:
        self._owners = series, values
        self.__array_interface__ = values.__array_interface__


def _too_wide(series: pd.Series, numbers: np.ndarray, are_decimals: bool) -> bool:
    largest = max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0))
    may_merge = are_decimals or largest >= LARGEST_EXACT
    return bool(may_merge) and merges_values(series.nunique(), pd.Series(numbers).nunique())


def _dates(name: str, dates: pd.Series) -> Column:
    if dates.dtype == object:
        has_zones = any(getattr(each, "tzinfo", None) for each in dates)
        dates = pd.to_datetime(dates, utc=has_zones)
    # The time on the local clock is the one that people see and split on.
    index = pd.DatetimeIndex(dates)
    moments = index.tz_localize(None).as_unit("us").to_numpy()
    seconds = np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / _MICROSECONDS)
    return Column(name=name, kind=Kind.DATE, values=seconds, spelling=Spelling(zone=zone_name(index.tz)))


def _coded(name: str, kind: Kind, codes: np.ndarray, labels: pd.Index) -> Column:
    content = pd.api.types.infer_dtype(labels)
    stamp = labels.name if str(labels.name).startswith(STAMP) else None
    plain = {"string": "str", "boolean": "bool", "integer": "int64", "floating": "float64"}.get(content)
    labels = labels.astype(plain) if plain else pd.Index(unique_names(map(label_text, labels)), dtype="str")
    return Column(name=name, kind=kind, values=codes, labels=labels.rename(stamp))
