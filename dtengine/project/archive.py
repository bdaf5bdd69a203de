"""A zip of JSON and Parquet. Nothing is unpacked before it is known to fit in memory."""

import stat
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import DTypeLike, NDArray

from dtengine.data.limits import check_memory
from dtengine.errors import DataError, LimitError
from dtengine.progress import SILENT, Progress
from dtengine.project.values import Damaged, json_text, parse_json, require
from dtengine.project.version1 import upgraded_member

Arrays = Mapping[str, NDArray[Any]]

MOST_JSON_BYTES = 256 * 2**20
_MEMORY_PER_JSON_BYTE = 30
_CELLS_PER_GROUP = 2**21
_FEWEST_ROWS_PER_GROUP = 4096
_FAULTS = (
    *(BadZipFile, zlib.error, pa.ArrowException),
    *(EOFError, OSError, ValueError, OverflowError, RuntimeError),
)


@contextmanager
def unpacking(what: str) -> Iterator[None]:
    """Turns whatever the libraries raise on bad bytes into Damaged."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except _FAULTS as error:
        raise Damaged(f"{what} is cut short or garbled") from error


@dataclass(frozen=True)
class Archive:
    zip: ZipFile
    version: int | None = None
    """Of the file that is read. JSON comes back as the latest version has it."""

    def write_json(self, name: str, data: Any) -> None:
        # A table is named after its file, whose name may not be valid Unicode.
        content = (json_text(data) + "\n").encode(errors="replace")
        _check_json_size(name, len(content))
        self.zip.writestr(_new_member(name), content, ZIP_DEFLATED)

    def read_json(self, name: str) -> Any:
        member = self._member(name)
        _check_json_size(name, member.file_size)
        check_memory(member.file_size * _MEMORY_PER_JSON_BYTE, "Unpacked, the project")
        return self.upgraded(name, parse_json(self._content(member)))

    def upgraded(self, name: str, data: Any) -> Any:
        return upgraded_member(name, data) if self.version == 1 else data

    def write_parquet(self, name: str, table: pa.Table, progress: Progress = SILENT) -> None:
        step = max(_CELLS_PER_GROUP // max(table.num_columns, 1), _FEWEST_ROWS_PER_GROUP)
        codes = [each.name for each in table.schema if each.type == pa.int32()]
        with (
            self.zip.open(_new_member(name), "w", force_zip64=True) as member,
            _parquet_writer(member, table.schema, codes) as writer,
        ):
            for start in progress.each(range(0, len(table), step)):
                writer.write_table(table.slice(start, step), step)

    def open_parquet(self, name: str, types: Mapping[str, pa.DataType]) -> pq.ParquetFile:
        """A member with just these columns. Text comes as dictionaries, so that a repeat takes no room."""
        content = pa.py_buffer(self._content(self._member(name)))
        with unpacking(f"“{name}”"):
            declared = pq.ParquetFile(content, arrow_extensions_enabled=False)
            schema, about = declared.schema_arrow, declared.metadata
            is_as_listed = schema.names == list(types) and schema.types == list(types.values())
            require(is_as_listed, f"“{name}” does not have the columns that it should")
            groups = [about.row_group(each) for each in range(about.num_row_groups)]
            is_counted = all(each.num_rows >= 0 for each in groups)
            require(
                is_counted and sum(each.num_rows for each in groups) == about.num_rows, f"“{name}” lacks rows"
            )
            unpacked = max(sum(each.total_byte_size for each in groups), 8 * about.num_rows * len(types))
            check_memory(1.5 * unpacked, "Unpacked, the project")
            texts = [column for column, stored in types.items() if stored == pa.large_string()]
            return pq.ParquetFile(content, metadata=about, read_dictionary=texts, pre_buffer=False)

    def write_arrays(self, name: str, arrays: Arrays, progress: Progress = SILENT) -> None:
        """Arrays of one length. One with two dimensions becomes the columns "stats.0", "stats.1" and so on."""
        self.write_parquet(name, pa.table(_columns(arrays)), progress)

    def read_arrays(self, name: str, like: Arrays, progress: Progress = SILENT) -> dict[str, NDArray[Any]]:
        """Arrays with the names, types and widths of those in `like`."""
        types = {column: pa.from_numpy_dtype(each.dtype) for column, each in _columns(like).items()}
        file, done = self.open_parquet(name, types), 0
        rows = file.metadata.num_rows
        arrays = {key: np.empty((rows, *each.shape[1:]), each.dtype) for key, each in like.items()}
        columns = _columns(arrays).values()
        with unpacking(f"“{name}”"):
            for number in progress.each(range(file.num_row_groups)):
                group = file.read_row_group(number)
                for column, cells in zip(columns, group.columns, strict=True):
                    require(not cells.null_count, f"“{name}” has empty cells")
                    column[done : done + len(group)] = cells.to_numpy()
                done += len(group)
        require(done == rows, f"“{name}” lacks rows")
        return arrays

    def _member(self, name: str) -> ZipInfo:
        require(name in self.zip.NameToInfo, f"“{name}” is absent")
        member = self.zip.getinfo(name)
        # With other methods, zipfile cannot limit how much one read expands to.
        require(member.compress_type in (ZIP_STORED, ZIP_DEFLATED), f"“{name}” is packed in an unknown way")
        return member

    def _content(self, member: ZipInfo) -> bytes:
        """No more than the size that the zip declares, whatever the bytes would expand to."""
        check_memory(2 * member.file_size, "Unpacked, the project")
        with unpacking(f"“{member.filename}”"), self.zip.open(member) as file:
            return file.read(member.file_size + 1)


def no_rows(dtype: DTypeLike, *width: int) -> NDArray[Any]:
    """An entry for `read_arrays`' `like`."""
    return np.empty((0, *width), dtype)


def _columns(arrays: Arrays) -> dict[str, NDArray[Any]]:
    columns = {}
    for name, array in arrays.items():
        if array.ndim == 1:
            columns[name] = array
        else:
            columns |= {f"{name}.{place}": column for place, column in enumerate(array.T)}
    return columns


def _parquet_writer(member: IO[bytes], schema: pa.Schema, codes: list[str]) -> pq.ParquetWriter:
    return pq.ParquetWriter(member, schema, compression="zstd", use_dictionary=codes, write_statistics=False)


def _new_member(name: str) -> ZipInfo:
    """With no date or owner, so that the same work gives the same bytes."""
    member = ZipInfo(name)
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    return member


def _check_json_size(name: str, size: int) -> None:
    if size > MOST_JSON_BYTES:
        raise LimitError(
            f"“{name}” in the project takes {size / 2**20:,.0f} MB, and the limit is "
            f"{MOST_JSON_BYTES // 2**20} MB. Keep fewer named trees."
        )
