"""The dialect of delimited text: its separator, its quotes and its number of fields.

Arrow lets an unclosed quote swallow the rows after it, so quotes are checked here.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dtengine.data.notes import Note
from dtengine.data.read.source import Source
from dtengine.errors import DataError

_CANDIDATES = "\t;|,"  # Commas come last, since they are also found in numbers and sentences.
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 200
_NUMBER = r"[-+(]?\W?[\d.,]*\d%?\)?"
_DECIMAL_COMMA = re.compile(r"(?<=[\t;|])-?[\d.]+,\d+(?=[\t;|]|$)")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str

    def compile(self, pattern: str) -> re.Pattern[bytes]:
        """A pattern in which S is the separator and Q the quote."""
        marks = {ord("S"): f"\\x{ord(self.separator):02x}", ord("Q"): f"\\x{ord(self.quote or chr(0)):02x}"}
        return re.compile(pattern.translate(marks).encode())


def tidy(text: bytes, dialect: Dialect, head: list[str]) -> tuple[bytes, Dialect]:
    """Rewrites the conventions that Arrow does not know: columns lined up with spaces, and \\" for a quote."""
    quote = dialect.quote.encode()
    escaped = dialect.compile(r"\\Q(?![S\nQ])")
    if quote and escaped.search(text, 0, 1 << 16):
        text = text.replace(b"\\" + quote, quote * 2)
    quoted = r"((?<![^S\s])Q(?:[^Q]++|QQ)*+Q)"
    if dialect.separator == " ":
        gaps = dialect.compile(rf"(?m){quoted}|^[ \t]+|[ \t]+$|([ \t]+)")
        tabbed = gaps.sub(lambda gap: gap[1] or (b"\t" if gap[2] else b""), text)
        return tabbed, Dialect("\t", dialect.quote)
    if quote and any(
        re.search(f"{re.escape(dialect.separator)} +{re.escape(dialect.quote)}", line) for line in head
    ):
        return (dialect.compile(rf"{quoted}|(?<![^S\n]) +(?=Q)").sub(rb"\1", text)), dialect
    return text, dialect


def fold_quoted_lines(text: bytearray, dialect: Dialect, source: Source) -> NDArray[np.int64]:
    """Turns line ends inside quotes into \\r, in place. Returns the line on which each row starts."""
    within_lines = dialect.compile(r"(?:[^Q]{1,4096}+|(?<![^S\n])Q(?:[^Q\n]++|QQ)*+Q|(?<=[^S\n])Q){1,5000}+")
    across_lines = dialect.compile(r"Q(?:[^Q]++|QQ)*+Q(?= *[S\n])")
    position, doubtful = 0, False
    while position < len(text):
        source.progress.check()
        if found := within_lines.match(text, position):
            position = found.end()
        elif found := across_lines.match(text, position):
            field = found[0]
            if not doubtful and (doubtful := _looks_like_rows(text, position, field, dialect)):
                line = _line_at(text, position)
                message = f"The quoted value that starts on line {line:,} seems to hold whole rows."
                source.notes.append(Note(message, option="quote"))
            text[position : found.end()] = field.replace(b"\n", b"\r")
            position = found.end()
        elif source.partial and position > len(text) // 2:
            text[text.rfind(b"\n", 0, position) + 1 :] = b""
        else:
            raise DataError(
                f"Line {_line_at(text, position):,} opens a quote that is never closed. Close it, or set "
                "the quote option to none if quotation marks are ordinary text."
            )
    content = np.frombuffer(text, np.uint8)
    controls = content[content <= ord("\r")]
    line_ends = controls[np.isin(controls, list(b"\r\n"))]
    return np.concatenate([[1], np.flatnonzero(line_ends == ord("\n")) + 2])


def _line_at(text: bytearray, position: int) -> int:
    return text.count(b"\n", 0, position) + text.count(b"\r", 0, position) + 1


def _looks_like_rows(text: bytearray, start: int, field: bytes, dialect: Dialect) -> bool:
    """Whether two stray quotes may have paired up: each line they span has as many fields as the first."""
    separator, reach = dialect.separator.encode(), 4096
    before = bytes(text[max(start - reach, 0) : start]).rpartition(b"\n")[2]
    after = bytes(text[start + len(field) : start + len(field) + reach]).partition(b"\n")[0]
    counts = {line.count(separator) for line in (before + field + after).split(b"\n")}
    return separator in field and counts == {text[:reach].partition(b"\n")[0].count(separator)}


def head_lines(text: bytes, quote: str) -> list[str]:
    """The first lines that are not empty, with the content of quoted fields left out."""
    end = _HEAD_BYTES
    for _ in range(8):  # However long the lines are, there are several.
        end = text.find(b"\n", end) + 1 or len(text)
    head = text[:end].decode(errors="ignore")
    if quote:
        mark = re.escape(quote)
        head = re.sub(rf"(?<![^\s,;|:]){mark}(?:[^{mark}]++|{mark}{mark})*+{mark}(?![^\s,;|:])", quote, head)
    return [line for line in head.split("\n") if line.strip()][:_HEAD_LINES]


def guess_separator(lines: list[str]) -> str:
    bare = [_DECIMAL_COMMA.sub("0", line) for line in lines]
    best = max(_CANDIDATES, key=lambda separator: _regularity([line.count(separator) for line in bare]))
    split = [line for line in lines if best in line]
    if best == "," and best not in lines[0] and all(re.fullmatch(_NUMBER, line.strip()) for line in split):
        split = []  # A single column, of numbers such as 28,7.
    if len(split) >= 0.4 * len(lines) or (best in lines[0] and lines[0][0] != "#"):
        return best
    if _is_spaced([line.split() for line in lines if line[0] not in "#`~"]):
        return " "
    return min(_CANDIDATES, key=lambda separator: sum(separator in line for line in lines))


def _is_spaced(rows: list[list[str]]) -> bool:
    """Whether each line has as many words, with numbers or quoted ones among them."""
    widths = {len(row) for row in rows[1:] or rows}
    fields = [sum(bool(re.fullmatch(f'{_NUMBER}|"', word)) for word in row) for row in rows]
    if len(widths) != 1 or (width := widths.pop()) < 2 or 2 * np.count_nonzero(fields) <= len(rows):
        return False
    # R leaves its row names out of the header.
    are_counted = [row[0] for row in rows[1:]] == [str(at) for at in range(1, len(rows))]
    has_row_names = len(rows[0]) == width - 1 > 1 and (are_counted or 2 * min(fields[1:]) >= width)
    return len(rows[0]) == width or has_row_names


def guess_quote(lines: list[str], separator: str) -> str:
    """Single quotes count only if they enclose whole fields throughout."""
    enclosed = re.compile(rf"(^|{re.escape(separator)}) *'[^']*'($|{re.escape(separator)})")
    return "'" if sum(bool(enclosed.search(line)) for line in lines) > len(lines) / 2 else '"'


def guess_width(lines: list[str], separator: str) -> int:
    """The usual number of fields, or that of a longer line above them, which may be the header."""
    counts = [line.count(separator) + 1 for line in lines]
    usual = Counter(counts).most_common(1)[0][0]
    above = lines[: counts.index(usual)]
    # Titles, notes or a summary may outnumber the rows of a short table.
    if usual == 1 or counts.count(usual) < 2 or (counts[-1] > usual and counts[-3:] == [counts[-1]] * 3):
        above = lines
    return max([usual, *(line.rstrip(separator).count(separator) + 1 for line in above)])


def _regularity(counts: list[int]) -> float:
    """How many lines have the separator, and how many of them have it equally often."""
    present = [count for count in counts if count]
    return len(present) + Counter(present).most_common(1)[0][1] if present else 0
