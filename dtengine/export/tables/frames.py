"""A DataFrame as a file, in the format that its name asks for."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from dtengine.errors import DataError
from dtengine.export.tables.delimited import Style, csv_pieces
from dtengine.export.tables.workbook import write_workbook
from dtengine.files import PathLike, replacing
from dtengine.progress import SILENT, Progress

TABLE_FILES = {".xlsx": "Excel workbook", ".csv": "CSV file", ".parquet": "Parquet file"}


def write_frame(frame: pd.DataFrame, path: PathLike, progress: Progress = SILENT) -> None:
    if (extension := Path(path).suffix.lower()) not in TABLE_FILES:
        raise DataError(f"Cannot tell how to write “{path}”. End its name with {', '.join(TABLE_FILES)}.")
    with replacing(path) as file:
        if extension == ".parquet":
            frame.to_parquet(file, index=False)
            return
        table = pa.table([_plain(values) for _, values in frame.items()], list(frame.columns))
        if extension == ".xlsx":
            write_workbook(table, file, "Rows", progress)
        else:
            file.writelines(csv_pieces(table, Style(byte_order_mark=True), progress))


def _plain(values: pd.Series) -> pa.Array:
    """In one of the types that a spreadsheet's cell has."""
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        values = values.dt.tz_localize(None)
    array = pa.array(values.astype("str") if values.dtype.kind == "m" else values)
    array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
    return array.cast(pa.string()) if pa.types.is_time(array.type) else array
