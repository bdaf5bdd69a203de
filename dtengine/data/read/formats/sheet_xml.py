"""What calamine does not tell about a zipped workbook: its extent, its formats and what it hides."""

import re
import string
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from dtengine.data import limits
from dtengine.data.read.cells import Merge
from dtengine.errors import LimitError

_FILLED_CELL = re.compile(rb'r="(?<=\sr=")([A-Z]{1,3}+\d{1,9}+)"[^>]*+(?<!/)>(?!</)')
_SHARED_PARTS = re.compile(r"(?i)\[Content_Types\]\.xml|(xl/)?_rels/.*|xl/[^/]*\.xml")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_STYLED_NUMBER = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"(?: s="(\d+)")?(?: t="n")?><[vf]')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')
_HIDDEN_ROW = re.compile(rb'row r="(\d{1,9})"[^<>]*? hidden="(?:1|true)"')
_FORMULA = re.compile(rb'<c r="([A-Z]{1,3}\d{1,9})"([^<>]*)><f[^<>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*))?')
_ANY_FORMULA = re.compile(rb"f(?<=><f)")  # Quicker, since it starts with its rarest character.
_PADDED = re.compile(r"0[-0 ]*0")
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_XLSB_FLAGS = re.compile(rb"(?s)\x83\x01\x00.*?\x99\x01.(.)")  # Of the record BrtWbProp.
_FORMATTED_ROWS = 1_000
_CHUNK = 1 << 20
_MEMORY_PER_BYTE = 3
_LARGE_AREA = 1_000_000
_EMPTY_PER_FILLED = 200


def check_spread(height: int, width: int, filled: int) -> None:
    """A sheet is held as a full rectangle, so one far-off cell can cost gigabytes."""
    if height * width > max(_LARGE_AREA, _EMPTY_PER_FILLED * filled):
        raise LimitError(
            f"The sheet reaches to row {height:,} and column {width:,}, but only {filled:,} cells are "
            "filled. Delete the stray cells far from the table."
        )
    limits.check_shape(height, width)


def declared_area(head: bytes) -> int:
    declared = _DIMENSION.search(head)
    return int(declared[2]) * (_position(declared[1]) + 1) if declared else 0


@dataclass
class Sheet:
    """Rows and columns count from 0."""

    merges: list[Merge] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: list[str] = field(default_factory=list)
    """The cells, such as B2, whose formulas have no saved result."""
    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By column and row, those of the first numbers: "%", the zeros of a code such as "00000", or ""."""


class SheetXml:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        limits.check_memory(
            _MEMORY_PER_BYTE * sum(each.file_size for each in archive.infolist()), "Unpacked, it"
        )
        self._archive = archive
        targets = {
            each.get("Id"): each.get("Target", "")
            for each in self._find("xl/_rels/workbook.xml.rels", "Relationship")
        }
        self._parts = {
            sheet.get("name"): "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
            for sheet in self._find("xl/workbook.xml", "sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in targets
        }

    @property
    def is_binary(self) -> bool:
        return "xl/workbook.bin" in self._archive.namelist()

    @property
    def counts_from_1904(self) -> bool:
        if self.is_binary:
            flags = _XLSB_FLAGS.match(self._archive.read("xl/workbook.bin"))
            return bool(flags and flags[1][0] & 1)
        if any(each.get("date1904") in ("1", "true") for each in self._find("xl/workbook.xml", "workbookPr")):
            return True
        return (
            b'date-value="1904-01-01"'
            in next(self._chunks("content.xml"), b"").partition(b"<table:table ")[0]
        )

    def size(self, name: str) -> int:
        """The bytes of a sheet's XML."""
        part = self._parts.get(name, "")
        return self._archive.getinfo(part).file_size if part in self._archive.namelist() else 0

    def chunks(self, name: str) -> Iterator[bytes]:
        """A sheet's XML, cut between rows."""
        return self._chunks(self._parts.get(name, ""))

    def other_parts(self, name: str) -> tuple[str, dict[str, bytes]]:
        """Where a sheet is in the archive, and the parts that give its cells their meaning."""
        needed = filter(_SHARED_PARTS.fullmatch, self._archive.namelist())
        return self._parts[name], {part: self._archive.read(part) for part in needed}

    def check_extent(self, name: str) -> None:
        """Refuses a sheet that is spread too far. The size that it declares includes cells that are only formatted."""
        height = width = filled = 0
        for chunk in self.chunks(name):
            if cells := _FILLED_CELL.findall(chunk):
                letters, rows = (
                    set(b" ".join(cells).translate(None, other.encode()).split())
                    for other in (string.digits, string.ascii_uppercase)
                )
                height = max(height, *map(int, rows))
                width = max(width, *(_position(each) + 1 for each in letters))
                filled += len(cells)
        check_spread(height, width, filled)

    def inspect(self, name: str, chunks: Iterable[bytes]) -> Sheet:
        if "content.xml" in self._archive.namelist():
            return self._open_document_sheet(name)
        sheet, formulas, formats = Sheet(), [], self._formats()
        is_first = True
        for chunk in chunks:
            for column, row, style in _STYLED_NUMBER.findall(chunk) if is_first else ():
                sheet.formats[_position(column)][int(row) - 1] = formats.get(style, "")
            is_first = is_first and not _FILLED_CELL.search(chunk)
            for left, top, right, bottom in () if chunk.endswith(b"row>") else _MERGE.findall(chunk):
                sheet.merges.append((int(top) - 1, _position(left), int(bottom) - 1, _position(right)))
            if b" hidden=" in chunk:
                sheet.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(chunk)]
            if _ANY_FORMULA.search(chunk):
                formulas += _FORMULA.findall(chunk)
        # Some writers save 0 for every result, and ask for them to be calculated on opening.
        is_stale = any(each.get("fullCalcOnLoad") for each in self._find("xl/workbook.xml", "calcPr"))
        unset = (b"", b"0") if is_stale and all(result == b"0" for *_, result in formulas) else (b"",)
        sheet.uncalculated = [
            cell.decode() for cell, typed, result in formulas if result in unset and b'"str"' not in typed
        ]
        return sheet

    def _formats(self) -> dict[bytes, str]:
        """By the number of each style."""
        codes = _BUILT_IN_FORMATS | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in self._find("xl/styles.xml", "numFmt")
        }
        formats = {}
        for style, each in enumerate(self._find("xl/styles.xml", "cellXfs/*")):
            code = codes.get(each.get("numFmtId", ""), "")
            if "%" in re.sub(r'"[^"]*"|\\.', "", code):
                formats[str(style).encode()] = "%"
            elif padded := _PADDED.fullmatch(re.sub(r'["\\]', "", code)):
                formats[str(style).encode()] = padded[0]
        return formats

    def _open_document_sheet(self, name: str) -> Sheet:
        """Only its first rows are parsed, unless it merges or hides any."""
        is_plain = not any(
            re.search(rb"rows-spanned=|visibility=", each) for each in self._chunks("content.xml")
        )
        sheet, row, column, inside = Sheet(), 0, 0, False
        with self._archive.open("content.xml") as file:
            for event, element in ElementTree.iterparse(file, ["start", "end"]):
                tag = element.tag.rpartition("}")[2]
                if (event == "start") != (tag == "table"):
                    continue
                about = {key.rpartition("}")[2]: value for key, value in element.items()}
                if tag == "table":
                    inside = about.get("name") == name
                elif tag == "table-row":
                    rows = range(row, row := row + inside * int(about.get("number-rows-repeated", 1)))
                    if about.get("visibility") in ("collapse", "filter") and any(element.itertext()):
                        sheet.hidden_rows += rows[:_LARGE_AREA]
                    if is_plain and row > _FORMATTED_ROWS:
                        break
                    column = 0
                    element.clear()
                elif tag.endswith("table-cell") and inside:
                    columns = range(column, column := column + int(about.get("number-columns-repeated", 1)))
                    _add_cell(sheet, row, columns, about, "".join(element.itertext()))
        return sheet

    def _chunks(self, part: str) -> Iterator[bytes]:
        if part in self._archive.namelist():
            with self._archive.open(part) as file:
                rest = b""
                while chunk := file.read(_CHUNK):
                    whole, row_end, rest = (rest[-_CHUNK:] + chunk).rpartition(b"row>")
                    yield whole + row_end
                    if b"</sheetData>" in rest:  # Merged cells are listed after the last row.
                        yield rest + file.read()

    def _find(self, part: str, path: str) -> list[ElementTree.Element]:
        if part not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(part)).findall(".//{*}" + path)


def _add_cell(sheet: Sheet, row: int, columns: range, about: dict[str, str], shown: str) -> None:
    height, width = (int(about.get(f"number-{each}-spanned", 1)) for each in ("rows", "columns"))
    if height * width > 1:
        sheet.merges.append((row, columns.start, row + height - 1, columns.start + width - 1))
    if about.get("value-type") in ("float", "percentage") and row <= _FORMATTED_ROWS:
        padded = "0" * len(shown) if re.fullmatch(r"0\d+", shown) else ""
        for column in columns:
            sheet.formats[column][row] = "%" if about["value-type"] == "percentage" else padded


def _position(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
