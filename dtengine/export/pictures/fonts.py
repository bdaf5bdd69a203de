"""Which typefaces have the letters of a text, for charts, pictures and PDFs."""

import logging
from functools import cache
from pathlib import Path
from unicodedata import category

from matplotlib import get_data_path
from matplotlib.font_manager import fontManager, get_font

from dtengine.resources import resource

NO_LETTER = "\ufffd"

FONT_FOLDERS = [resource("fonts"), Path(get_data_path(), "fonts", "ttf")]
_OWN_FAMILIES = ("Inter", "DejaVu Sans")

for _path in sorted(resource("fonts").glob("*.otf")):
    fontManager.addfont(_path)
# Few typefaces have a semibold, and matplotlib would remark on each.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


def printable(text: str) -> str:
    """With a mark for each letter that no typeface on this computer has."""
    return "".join(each if _family_of(each) else NO_LETTER for each in text)


def families_for(text: str) -> list[str]:
    """The bundled family, and then those that have the letters it lacks."""
    return list(dict.fromkeys([_OWN_FAMILIES[0], *filter(None, map(_family_of, text))]))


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
