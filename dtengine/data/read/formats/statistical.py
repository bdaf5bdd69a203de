"""SPSS, Stata and SAS files, with their value labels and missing codes. Runs in the isolated process."""

import os
import re
import struct
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from dtengine.data import limits
from dtengine.data.kinds import Kind, Role
from dtengine.data.notes import Note, quoted
from dtengine.data.parse.texts import Floats
from dtengine.data.read.cells import Cells, Field, text_column
from dtengine.data.read.formats.day_counts import moments
from dtengine.data.read.formats.parquet import typed_field
from dtengine.data.read.source import PREVIEW_ROWS, Source
from dtengine.data.text import label_text

_MOST_UNLABELLED = 0.25
_MOST_CODES = 24
"""SPSS itself takes a variable with more values than this for a measurement."""
_PORTABLE_WEIGHT = re.compile(r"4[0-9A-T]+/(?:5[0-9A-T]+/)?6([0-9A-T])/")
_SAV_HEADER_BYTES = 176


def read(source: Source) -> Cells:
    read_file, extra = _reader(source)
    with source.binary() as file:
        declared = {"user_missing": True} if read_file is pyreadstat.read_sav else {}
        _, about = read_file(file, metadataonly=True, **extra, **declared)
        missing_ranges = about.missing_ranges
        rows = about.number_rows or 0
        source.partial = source.preview and not 0 < rows <= PREVIEW_ROWS
        limits.check_shape(0 if source.preview else rows, about.number_columns)
        file.seek(0)
        limit = PREVIEW_ROWS if source.preview else 0
        frame, about = read_file(file, row_limit=limit, disable_datetime_conversion=True, **extra)
        weight = _spss_weight(file, source, about) if source.options.format == "spss" else None
    cells, catalog = Cells([]), _sas_catalog(source)
    for name, series in frame.items():
        labels = about.variable_value_labels.get(name) or catalog.get(about.variable_to_label.get(name))
        field = _labelled(name, series, labels) if labels and name != weight else None
        if field and about.variable_measure.get(name) == "ordinal":
            field.kind = Kind.ORDERED
        if field is None:
            field = _unlabelled(name, series, about, str(source.options.format), name == weight)
            if labels and series.isin(list(labels)).any():
                if field.kind is Kind.CATEGORY:
                    field = _categories(name, series, labels)
                else:
                    text = f"Few values of {quoted(name)} have labels, so none were used."
                    cells.notes.append(Note(text, name))
        field.label = " ".join((about.column_names_to_labels.get(name) or "").split())
        if name == weight:
            field.role = Role.WEIGHT
        field.missing_marks = _missing_codes(missing_ranges.get(name, []))
        cells.fields.append(field)
    return cells


def _reader(source: Source) -> tuple[Any, dict[str, str]]:
    encoding = {"encoding": source.options.encoding} if source.options.encoding else {}
    if source.options.format == "stata":
        return pyreadstat.read_dta, encoding
    if source.options.format == "sas":
        return pyreadstat.read_xport if source.start.startswith(
            b"HEADER"
        ) else pyreadstat.read_sas7bdat, encoding
    return (pyreadstat.read_por, {}) if source.suffix == ".por" else (pyreadstat.read_sav, encoding)


def _unlabelled(name: str, series: pd.Series, about: Any, program: str, is_weight: bool) -> Field:
    stored = about.readstat_variable_types.get(name)
    if stored != "string":
        numbers = series.to_numpy(float, na_value=np.nan)
        if (timed := moments(numbers, program, about.original_variable_types.get(name) or "")) is not None:
            return Field(pa.chunked_array([timed]), name)
        if about.variable_measure.get(name) == "nominal" and not is_weight and _are_codes(numbers, about):
            return _categories(name, series, {})
    values = pa.chunked_array([pa.array(series, from_pandas=True)])
    is_single = stored == "float" and values.type == pa.float64()
    return typed_field(name, values.cast(pa.float32()) if is_single else values)


def _are_codes(numbers: Floats, about: Any) -> bool:
    """Some programs call every variable nominal, so in such a file only a few whole numbers are codes."""
    present = pd.unique(numbers[np.isfinite(numbers)])
    is_considered = len(set(about.variable_measure.values()) - {"unknown"}) > 1
    return len(present) > 0 and not (present % 1).any() and (is_considered or len(present) <= _MOST_CODES)


def _spss_weight(file: IO[bytes], source: Source, about: Any) -> str | None:
    """The variable of WEIGHT BY, which pyreadstat does not report. The layouts are in PSPP's manual."""
    if source.suffix == ".por":
        head = "".join(line.ljust(80) for line in source.start.decode("latin-1").splitlines())
        found = _PORTABLE_WEIGHT.search(head)
        return head[found.end() :][: int(found[1], 30)] if found else None
    order = "<" if source.start[64] else ">"  # By the layout code, which is 2 or 3.

    def integers(count: int) -> tuple[int, ...]:
        return struct.unpack(f"{order}{count}i", file.read(4 * count))

    # The header gives the number of its variable record. A string has a record for every 8 bytes.
    [weight_record] = struct.unpack_from(f"{order}i", source.start, 76)
    file.seek(_SAV_HEADER_BYTES)
    numeric = iter(name for name, stored in about.readstat_variable_types.items() if stored != "string")
    name = None
    for _ in range(weight_record):
        record_type, width, has_label, missing_codes, *_ = integers(8)
        if record_type != 2:
            return None
        name = next(numeric, None) if width == 0 else None
        label_bytes = (integers(1)[0] + 3) // 4 * 4 if has_label else 0
        file.seek(label_bytes + 8 * abs(missing_codes), os.SEEK_CUR)
    return name


def _sas_catalog(source: Source) -> dict[Any, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    for path in (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat")):
        if source.options.format == "sas" and path.is_file():
            return pyreadstat.read_sas7bcat(path)[1].value_labels
    return {}


def _labelled(name: str, series: pd.Series, labels: dict[Any, str]) -> Field | None:
    """None for a measurement with only a label or two."""
    present = series.dropna().unique()
    unlabelled = sum(value not in labels for value in present)
    if pd.api.types.is_numeric_dtype(series.infer_objects()) and unlabelled > _MOST_UNLABELLED * len(present):
        return None
    return _categories(name, series, labels)


def _categories(name: str, series: pd.Series, labels: dict[Any, str]) -> Field:
    """In the order of their codes."""
    codes, present = pd.factorize(series.replace("", None), sort=True)
    names = [labels.get(value) or label_text(value) for value in present]
    cells = text_column(names).take(pa.array(codes, mask=codes < 0))
    stored = [(label_text(value), labels[value]) for value in present if labels.get(value)]
    return Field(cells, name, Kind.CATEGORY, names, codes=stored)


def _missing_codes(ranges: list[dict[str, Any]]) -> list[str]:
    """SPSS declares single values, and ranges, of which the first hundred whole numbers are listed."""
    codes = []
    for low, high in ((each["lo"], each["hi"]) for each in ranges):
        if low == high:
            codes.append(low)
        elif np.isfinite(low) and low > -1e15:
            codes += [code for code in np.ceil(low) + np.arange(100) if code <= high]
        elif np.isfinite(high):
            codes += list(np.floor(high) - np.arange(100))
    return list(map(label_text, codes))
