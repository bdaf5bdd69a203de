"""PDF and PNG files, typeset by Typst from a template in resources/templates.

A template gets its content as JSON, so users' text is never read as markup.
This module is slow to load, so it is imported only when such a file is made.
"""

import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
import typst

from dtengine.export.markup import UNWRITABLE
from dtengine.export.pictures.fonts import FONT_FOLDERS, families_for, printable
from dtengine.resources import resource


def typeset(template: str, format: Literal["pdf", "png"], **content: object) -> bytes:
    """A PNG has one pixel to the point."""
    data = printable(json.dumps(_plain(content), ensure_ascii=False))
    inputs = {"content": data, "fonts": json.dumps(families_for(data))}
    path = resource(f"templates/{template}")
    return typst.compile(path, format=format, ppi=72, font_paths=_fonts(), sys_inputs=inputs)


@cache
def _fonts() -> typst.Fonts:
    """Listed once, since listing holds up every other thread."""
    return typst.Fonts(include_embedded_fonts=False, font_paths=FONT_FOLDERS)


def _plain(value: Any) -> object:
    """As JSON values, with each text on one line and each dataclass tagged with its kind."""
    if is_dataclass(value):
        return _plain({"kind": type(value).__name__, **vars(value)})
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, str):
        return UNWRITABLE.sub("\ufffd", " ".join(value.split()))
    if isinstance(value, Sequence):
        return [_plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
