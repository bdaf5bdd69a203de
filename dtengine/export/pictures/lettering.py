"""Text for pictures and PDFs: the typefaces that have its letters, and how much room it takes."""

import logging
import re
from bisect import bisect_right
from functools import cache, lru_cache
from unicodedata import category

from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.textpath import text_to_path

from dtengine.resources import resource

NO_LETTER = "\ufffd"

_OWN_FAMILIES = ("Inter", "DejaVu Sans")
_MEASURED_AT = 100

for _path in sorted(resource("fonts").glob("*.otf")):
    fontManager.addfont(_path)
# Few typefaces have a semibold, and matplotlib would remark on each.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


def printable(text: str) -> str:
    """One line, with a mark for each letter that no typeface on this computer has."""
    return "".join(each if _family_of(each) else NO_LETTER for each in re.sub(r"\s+", " ", text))


def families_for(text: str) -> list[str]:
    """The bundled family, and then those that have the letters it lacks."""
    return list(dict.fromkeys([_OWN_FAMILIES[0], *filter(None, map(_family_of, text))]))


def typeface(text: str, size: float, is_strong: bool = False) -> FontProperties:
    return FontProperties(
        family=families_for(text), style="normal", weight=600 if is_strong else 400, size=size
    )


def width_of(text: str, size: float, is_strong: bool = False) -> float:
    return _width(text, is_strong) * size / _MEASURED_AT


def wrapped(text: str, room: float, size: float, is_strong: bool = False) -> list[str]:
    """Broken between words, or within one that is longer than a line."""
    lines, used, space = [""], 0.0, width_of("i", size) * 1.25
    for word in printable(text).split():
        while word:
            fitting = len(word)
            if width_of(word, size, is_strong) > room:
                starts = [word[:end] for end in range(1, len(word))]
                fitting = max(bisect_right(starts, room, key=lambda each: width_of(each, size, is_strong)), 1)
            piece, word = word[:fitting], word[fitting:]
            width = width_of(piece, size, is_strong)
            if lines[-1] and used + space + width > room:
                lines.append("")
            lines[-1], used = (f"{lines[-1]} {piece}", used + space + width) if lines[-1] else (piece, width)
    return lines


@lru_cache(4096)
def _width(text: str, is_strong: bool) -> float:
    return text_to_path.get_text_width_height_descent(text, typeface(text, _MEASURED_AT, is_strong), False)[0]


@cache
def _family_of(letter: str) -> str | None:
    if category(letter) in ("Cc", "Cs"):
        return None
    return next((family for family in _font_files() if ord(letter) in _letters_of(family)), None)


@cache
def _font_files() -> dict[str, str]:
    """A file of each family, the bundled ones first. Last Resort has only a box for each letter."""
    upright = [
        each for each in fontManager.ttflist if each.style == "normal" and "Last Resort" not in each.name
    ]
    upright.sort(key=lambda each: ([*_OWN_FAMILIES, each.name].index(each.name), "Sans" not in each.name))
    files: dict[str, str] = {}
    for each in upright:
        if each.name not in files or each.weight == 400:
            files[each.name] = each.fname
    return files


@cache
def _letters_of(family: str) -> frozenset[int]:
    try:
        return frozenset(get_font(_font_files()[family]).get_charmap())
    except (OSError, RuntimeError):  # removed since matplotlib listed it
        return frozenset()
