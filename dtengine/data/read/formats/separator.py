"""Which character stands between the fields, and how many fields a row has."""

import re
from collections import Counter

_CANDIDATES = "\t;|,"  # Commas come last, since they are also found in numbers and sentences.
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 200
_NUMBER = r"[-+(]?\W?[\d.,]*\d%?\)?"
_DECIMAL_COMMA = re.compile(r"(?<=[\t;|])-?[\d.]+,\d+(?=[\t;|]|$)")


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
    rows = [line.split() for line in lines if line[0] != "#"]
    numeric = sum(any(re.fullmatch(_NUMBER, word) for word in row) for row in rows)
    if len({len(row) for row in rows}) == 1 and len(rows[0]) > 1 and numeric > len(rows) / 2:
        return " "
    return min(_CANDIDATES, key=lambda separator: sum(separator in line for line in lines))


def guess_quote(lines: list[str], separator: str) -> str:
    """Single quotes count only if they enclose whole fields throughout."""
    enclosed = re.compile(rf"(^|{re.escape(separator)}) *'[^']*'($|{re.escape(separator)})")
    return "'" if sum(bool(enclosed.search(line)) for line in lines) > len(lines) / 2 else '"'


def guess_width(lines: list[str], separator: str) -> int:
    """The usual number of fields, or that of a longer line above them, which may be the header."""
    counts = [line.count(separator) + 1 for line in lines]
    usual = Counter(counts).most_common(1)[0][0]
    above = lines[: counts.index(usual)]
    if usual == 1 or counts.count(usual) < 2:  # Titles and notes may outnumber the rows of a short table.
        above = lines
    return max([usual, *(line.rstrip(separator).count(separator) + 1 for line in above)])


def _regularity(counts: list[int]) -> float:
    """How many lines have the separator, and how many of them have it equally often."""
    present = [count for count in counts if count]
    return len(present) + Counter(present).most_common(1)[0][1] if present else 0
