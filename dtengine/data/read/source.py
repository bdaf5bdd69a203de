"""The bytes of a file or a paste: unpacked, and decoded where they are text."""

import codecs
import gzip
import io
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

import chardet
import numpy as np
import pyarrow as pa

from dtengine.data import limits
from dtengine.data.notes import Note, listed, quoted
from dtengine.data.read.options import EXTENSIONS, ReadOptions
from dtengine.errors import DataError, suggestion
from dtengine.progress import SILENT, Progress
from dtengine.threads import cached_property

PREVIEW_ROWS = 1_000
_PREVIEW_BYTES = 1 << 20
_TELLING_BYTES = 1 << 16
_TELLING_LINES = 10_000
_CHUNK = 1 << 22
_PEAK_PER_BYTE = 4
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    # The Windows code pages, in which Excel saves CSV.
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "big5hkscs", "cp949"),
)
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}


@dataclass
class Source:
    path: Path
    options: ReadOptions
    progress: Progress = SILENT
    preview: bool = False
    """Only the first rows are wanted."""
    pasted: bytes | None = None
    partial: bool = False
    """Set once a preview has stopped short of the end."""
    notes: list[Note] = field(default_factory=list)
    settled: dict[str, Any] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    """The sheets of a workbook, or the tables in a zip archive."""

    @cached_property
    def start(self) -> bytes:
        with self._unpacked() as (stream, _):
            return stream.read(2048)

    @cached_property
    def suffix(self) -> str:
        name = self._member or self.path.name
        return PurePosixPath(name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content, open for a library that seeks in it."""
        with self._unpacked() as (stream, file):
            yield file if stream is file else io.BytesIO(self._content())

    def text(self) -> bytes:
        """The content as UTF-8, with \\n for every kind of line end."""
        raw = self._content(_PREVIEW_BYTES if self.preview else None)
        # With any lower cap, chardet copies the file twice.
        encoding = (
            self.options.encoding
            or chardet.detect(_telling_lines(raw), max_bytes=sys.maxsize, include_encodings=_ENCODINGS)[
                "encoding"
            ]
        )
        if encoding is None:
            raise not_a_table()
        is_ready = encoding in ("ascii", "utf-8") and not self.options.encoding and b"\r" not in raw
        text = raw if is_ready and _is_utf8(raw) else self._recoded(raw, encoding)
        if b"\0" in text:
            if 100 * text.count(b"\0") > len(text):
                raise not_a_table()
            line = text.count(b"\n", 0, text.index(b"\0")) + 1
            raise DataError(
                f"Line {line:,} has a NUL character, a sign of damage. Remove it, or export the data again."
            )
        if self.partial:
            text = text[: text.rfind(b"\n") + 1] or text
        self._record(encoding.lower(), text)
        return text

    def _recoded(self, raw: bytes, encoding: str) -> bytes:
        text = io.BytesIO()
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
        try:
            for start in range(0, len(raw), _CHUNK):
                is_last = start + _CHUNK >= len(raw) and not self.partial
                chunk = decoder.decode(raw[start : start + _CHUNK], is_last)
                text.write((chunk if start else chunk.lstrip("\ufeff")).encode())
                self.progress.report(0.1 + 0.2 * start / len(raw))
        except UnicodeError as error:
            raise DataError(f"It is cut off, or is not {encoding} text. Choose another encoding.") from error
        return text.getvalue()

    def _record(self, encoding: str, text: bytes) -> None:
        is_wide = encoding.startswith(("utf-16", "utf-32"))
        if self.options.encoding or is_wide or not (encoding == "ascii" or text.isascii()):
            self.settled["encoding"] = encoding
            if not self.options.encoding and not encoding.startswith("utf"):
                self.notes.append(Note(f"The text was read as {encoding}.", option="encoding"))
        elif not self.partial:
            self.settled["encoding"] = "utf-8"

    def _content(self, limit: int | None = None) -> bytes:
        with self._unpacked() as (stream, file):
            if limit:
                content = stream.read(limit)
                self.partial = bool(stream.read(1))
                return content
            size = len(self.pasted) if self.pasted is not None else self.path.stat().st_size
            limits.check_memory(size * _PEAK_PER_BYTE, "The file")
            if stream is file:
                return file.read(size)  # Without a size, the whole would be copied once more.
            gathered, lines, first = io.BytesIO(), 0, file.tell()
            while chunk := stream.read(_CHUNK):
                gathered.write(chunk)
                done = max(file.tell() - first, 1) / max(size - first, 1)
                self.progress.report(0.1 * done)
                if gathered.tell() >= 4 * _CHUNK:
                    # What has come out so far tells, long before the end, how much there will be.
                    limits.check_memory(gathered.tell() / done * _PEAK_PER_BYTE, "Unpacked, the file")
                    limits.check_shape(lines := lines + chunk.count(b"\n"), 1)
            return gathered.getvalue()

    @contextmanager
    def _unpacked(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The content, and the file that it comes from."""
        with ExitStack() as stack:
            file: Any = stack.enter_context(
                self.path.open("rb") if self.pasted is None else io.BytesIO(self.pasted)
            )
            packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            stream = file
            if packed:
                stream = stack.enter_context(gzip.GzipFile(fileobj=file))
            elif self._member:
                stream = stack.enter_context(stack.enter_context(zipfile.ZipFile(file)).open(self._member))
            yield stream, file

    @cached_property
    def _member(self) -> str:
        """The file to read, if this is a zip archive other than a workbook."""
        if self.pasted is not None:
            return ""
        with self.path.open("rb") as file:
            if file.read(4) != b"PK\x03\x04":
                return ""
            with zipfile.ZipFile(file) as archive:
                entries = {each.filename: each for each in archive.infolist()}
        if _WORKBOOK_PARTS & set(entries):
            return ""
        tables = [name for name in entries if name.lower().endswith(EXTENSIONS) and "__MACOSX" not in name]
        if not tables:
            raise DataError("This zip archive holds no table. Unpack it, and open the file that you want.")
        self.sheets = sorted(tables, key=lambda name: -entries[name].file_size)
        member = self.settled["sheet"] = choose_sheet(self.sheets, self.options.sheet)
        if entries[member].flag_bits & 1:
            raise DataError("This zip archive is locked with a password. Unpack it first.")
        if not self.preview:
            limits.check_memory(entries[member].file_size * _PEAK_PER_BYTE, "Unpacked, the file")
        if self.options.sheet is None:
            self.notes += other_sheets_note(member, self.sheets)
        return member


def _telling_lines(raw: bytes) -> bytes:
    """Without the lines of plain ASCII, whose digits would drown the few letters that chardet can judge by."""
    if raw.isascii():
        return raw[:_TELLING_BYTES]
    if b"\0" in raw:  # UTF-16 cannot be cut at a byte.
        return raw
    return b"".join(islice((line for line in io.BytesIO(raw) if not line.isascii()), _TELLING_LINES))


def _is_utf8(raw: bytes) -> bool:
    with suppress(pa.ArrowInvalid):
        ends = pa.py_buffer(np.array([0, len(raw)], np.int64))
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(raw)]).validate(full=True)
        return True
    return False


def choose_sheet(names: list[str], wanted: str | int | None) -> str:
    if wanted in names:
        return str(wanted)
    position = str(wanted or 0)
    if position.isdecimal() and int(position) < len(names):
        return names[int(position)]
    raise DataError(f"It has no sheet “{wanted}”. {suggestion(str(wanted), names)}")


def other_sheets_note(chosen: str, names: list[str]) -> list[Note]:
    others = [name for name in names if name != chosen]
    note = Note(f"{quoted(chosen)} was read. The file also has {listed(others, quoted)}.", option="sheet")
    return [note] if others else []


def not_a_table() -> DataError:
    return DataError("It is not text, nor any other format that holds a table. Export the data as CSV.")


def damaged(what: str, cause: object) -> DataError:
    detail = " ".join(str(cause).split())[:120].rstrip(".")
    return DataError(f"It is damaged, cut off or not {what} ({detail}). Save or download it again.")
