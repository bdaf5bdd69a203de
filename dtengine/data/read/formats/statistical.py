"""SPSS, Stata and SAS files, with their value labels and missing codes. Runs in the isolated process."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from dtengine.data import limits
from dtengine.data.kinds import Kind
from dtengine.data.notes import Note, quoted
from dtengine.data.read.cells import Cells, Field, text_column
from dtengine.data.read.formats.parquet import typed_field
from dtengine.data.read.source import PREVIEW_ROWS, Source
from dtengine.data.text import label_text

_MOST_UNLABELLED = 0.25


def read(source: Source) -> Cells:
    read_file, extra = _reader(source)
    with source.binary() as file:
        _, about = read_file(file, metadataonly=True, **extra)
        rows = about.number_rows or 0
        source.partial = source.preview and not 0 < rows <= PREVIEW_ROWS
        limits.check_shape(0 if source.preview else rows, about.number_columns)
        file.seek(0)
        frame, about = read_file(file, row_limit=PREVIEW_ROWS if source.preview else 0, **extra)
    cells, catalog = Cells([]), _sas_catalog(source)
    for name, series in frame.items():
        labels = about.variable_value_labels.get(name) or catalog.get(about.variable_to_label.get(name))
        field = _labelled(name, series, labels) if labels else None
        if field is None:
            values = pa.chunked_array([pa.array(series, from_pandas=True)])
            single = about.readstat_variable_types.get(name) == "float" and values.type == pa.float64()
            field = typed_field(name, values.cast(pa.float32()) if single else values)
            if labels and series.isin(list(labels)).any():
                cells.notes.append(
                    Note(f"Few values of {quoted(name)} have labels, so none were used.", name)
                )
        elif about.variable_measure.get(name) == "ordinal":
            field.kind = Kind.ORDERED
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


def _sas_catalog(source: Source) -> dict[Any, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    for path in (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat")):
        if source.options.format == "sas" and path.is_file():
            return pyreadstat.read_sas7bcat(path)[1].value_labels
    return {}


def _labelled(name: str, series: pd.Series, labels: dict[Any, str]) -> Field | None:
    """Categories in the order of their codes. None for a measurement with only a label or two."""
    codes, present = pd.factorize(series.replace("", None), sort=True)
    unlabelled = sum(value not in labels for value in present)
    if pd.api.types.is_numeric_dtype(series.infer_objects()) and unlabelled > _MOST_UNLABELLED * len(present):
        return None
    names = [labels.get(value) or label_text(value) for value in present]
    return Field(text_column(names).take(pa.array(codes, mask=codes < 0)), name, Kind.CATEGORY, names)
