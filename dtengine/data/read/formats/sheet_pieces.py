"""The fast path for a large xlsx sheet: calamine loads it a piece at a time, each as a workbook of its own.

It parses one piece on a thread while the last is turned into columns, and the whole sheet is never in memory.
"""

import io
import zipfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, repeat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from dtengine.data.read.formats.sheet_columns import SheetGrid
from dtengine.data.read.formats.sheet_xml import Sheet, SheetXml, declared_area

_PIECE_BYTES = 1 << 21
_LEAST_PIECES = 2
_PIECE_PER_SHARED_BYTE = 6
"""Each piece's workbook parses the shared strings again."""
_PIECES_AHEAD = 2
_ROWS_START, _ROWS_END = b"<sheetData>", b"</sheetData></worksheet>"


class _Irregular(Exception):
    """The sheet cannot be taken apart between its rows."""


def read_in_pieces(xml: SheetXml, name: str, grid: SheetGrid) -> Sheet | None:
    """None if the sheet has to be loaded whole, and into another grid."""
    if xml.size(name) < _LEAST_PIECES * _PIECE_BYTES:
        return None
    try:
        return xml.inspect(name, _Pieces(xml, name, grid).chunks())
    except (_Irregular, CalamineError):
        return None


class _Pieces:
    def __init__(self, xml: SheetXml, name: str, grid: SheetGrid) -> None:
        self._xml, self._name, self._grid = xml, name, grid
        self._part, self._shared = xml.other_parts(name)
        self._size = max(_PIECE_BYTES, _PIECE_PER_SHARED_BYTE * sum(map(len, self._shared.values())))

    def chunks(self) -> Iterator[bytes]:
        """The sheet's XML. The grid fills as it goes by."""
        loading: deque[Future[CalamineSheet]] = deque()
        piece: list[bytes] = []
        head, done, passed, total = b"", 0, 0, self._xml.size(self._name)
        with ThreadPoolExecutor(_PIECES_AHEAD, "dtengine") as pool:
            for chunk in self._xml.chunks(self._name):
                yield chunk
                if not passed:
                    head = _head_of(chunk, total)
                piece.append(chunk)
                passed += len(chunk)
                size = _PIECE_BYTES if self._grid.most_rows else self._size
                if passed == total or (passed - done >= size and chunk.endswith(b"</row>")):
                    if not self._grid.is_partial:
                        whole = [head * bool(done), *piece, _ROWS_END * (passed < total)]
                        loading.append(pool.submit(self._load, whole))
                    piece, done = [], passed
                while len(loading) > (_PIECES_AHEAD if passed < total else 0):
                    self._add(loading.popleft().result())
        if passed != total:
            raise _Irregular

    def _load(self, chunks: list[bytes]) -> CalamineSheet:
        with zipfile.ZipFile(book := io.BytesIO(), "w") as archive:
            for part, content in (self._shared | {self._part: b"".join(chunks)}).items():
                archive.writestr(part, content)
        chunks.clear()
        book.seek(0)
        return CalamineWorkbook.from_filelike(book).get_sheet_by_name(self._name, load_merged_cells=False)

    def _add(self, sheet: CalamineSheet) -> None:
        if sheet.start is None or sheet.end is None:
            return
        if (gap := sheet.start[0] - self._grid.height) < 0:  # Its rows are not numbered, or not in order.
            raise _Irregular
        rows = chain(repeat([], gap), sheet.to_python(preserve_errors=True, empty_as_none=True))
        self._grid.add(rows, sheet.end[0] + 1, sheet.end[1] + 1)


def _head_of(chunk: bytes, total: int) -> bytes:
    """All that comes before the rows."""
    before, start, _ = chunk.partition(_ROWS_START)
    # A sheet that declares far more cells than its bytes can hold may have a stray one, so it is measured first.
    if not start or declared_area(before) > total:
        raise _Irregular
    return before + start
