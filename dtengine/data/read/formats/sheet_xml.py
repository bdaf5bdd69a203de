"""What calamine does not tell about a zipped workbook: its extent, its percentages and its first day."""

import re
import string
import zipfile
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from dtengine.data import limits
from dtengine.errors import LimitError

_FILLED_CELL = re.compile(rb'r="(?<=\sr=")([A-Z]{1,3}+\d{1,9}+)"[^>]*+(?<!/)>(?!</)')
_STYLED_NUMBER = re.compile(rb'<c r="([A-Z]{1,3})\d+"(?: s="(\d+)")?(?: t="n")?><[vf]')
_BUILT_IN_PERCENT = {"9", "10"}
_XLSB_FLAGS = re.compile(rb"(?s)\x83\x01\x00.*?\x99\x01.(.)")  # Of the record BrtWbProp.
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
    def counts_from_1904(self) -> bool:
        if "xl/workbook.bin" in self._archive.namelist():
            flags = _XLSB_FLAGS.match(self._archive.read("xl/workbook.bin"))
            return bool(flags and flags[1][0] & 1)
        if any(each.get("date1904") in ("1", "true") for each in self._find("xl/workbook.xml", "workbookPr")):
            return True
        return (
            b'date-value="1904-01-01"'
            in next(self._chunks("content.xml"), b"").partition(b"<table:table ")[0]
        )

    def check_extent(self, sheet: str) -> None:
        """Cells are counted, since the size that a sheet declares includes those that are only formatted."""
        height = width = filled = 0
        for chunk in self._chunks(self._parts.get(sheet, "")):
            if cells := _FILLED_CELL.findall(chunk):
                letters, rows = (
                    set(b" ".join(cells).translate(None, other.encode()).split())
                    for other in (string.digits, string.ascii_uppercase)
                )
                height = max(height, *map(int, rows))
                width = max(width, *(_position(each) + 1 for each in letters))
                filled += len(cells)
        check_spread(height, width, filled)

    def percent_columns(self, sheet: str) -> list[int]:
        """The columns whose first numbers are mostly shown as percentages."""
        if "content.xml" in self._archive.namelist():
            shown = Counter(self._open_document_numbers(sheet))
        else:
            formats = _BUILT_IN_PERCENT | {
                each.get("numFmtId")
                for each in self._find("xl/styles.xml", "numFmt")
                if "%" in re.sub(r'"[^"]*"|\\.', "", each.get("formatCode", ""))
            }
            styles = [each.get("numFmtId") in formats for each in self._find("xl/styles.xml", "cellXfs/*")]
            percent = {str(style).encode() for style, is_percent in enumerate(styles) if is_percent}
            cells = _STYLED_NUMBER.findall(next(self._chunks(self._parts.get(sheet, "")), b""))
            shown = Counter((_position(letters), style in percent) for letters, style in cells)
        return [position for position, _ in shown if shown[position, True] > shown[position, False]]

    def _open_document_numbers(self, sheet: str) -> Iterator[tuple[int, bool]]:
        parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["start"])
        position, rows, inside = 0, 0, False
        for chunk in self._chunks("content.xml"):
            parser.feed(chunk)
            for *_, element in parser.read_events():
                assert isinstance(element, ElementTree.Element)
                tag = element.tag.rpartition("}")[2]
                attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
                if tag == "table":
                    inside = attributes.get("name") == sheet
                elif tag == "table-row" and inside:
                    position, rows = 0, rows + 1
                elif tag.endswith("table-cell") and inside:
                    start, position = position, position + int(attributes.get("number-columns-repeated", 1))
                    if (stored := attributes.get("value-type")) in ("float", "percentage"):
                        yield from ((each, stored == "percentage") for each in range(start, position))
            if rows > 100:
                return

    def _chunks(self, part: str) -> Iterator[bytes]:
        if part in self._archive.namelist():
            with self._archive.open(part) as file:
                rest = b""
                while chunk := file.read(_CHUNK):
                    whole, row_end, rest = (rest[-_CHUNK:] + chunk).rpartition(b"row>")
                    yield whole + row_end

    def _find(self, part: str, path: str) -> list[ElementTree.Element]:
        if part not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(part)).findall(".//{*}" + path)


def _position(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
