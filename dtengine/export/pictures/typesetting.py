"""PDF and PNG files, typeset by Typst from a template in resources/templates.

A template gets its content as JSON, so users' text is never read as markup.
"""

import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any, Literal

import numpy as np

from dtengine.export.markup import UNWRITABLE
from dtengine.resources import resource


def typeset(template: str, format: Literal["pdf", "png"], **content: object) -> bytes:
    """A PNG has one pixel to the point."""
    # Both are slow to load, and SVG and HTML need neither.
    import typst

    from dtengine.export.pictures.fonts import FONT_FOLDERS, families_for, printable

    data = printable(json.dumps(_plain(content), ensure_ascii=False))
    inputs = {"content": data, "fonts": json.dumps(families_for(data))}
    fonts = typst.Fonts(include_embedded_fonts=False, font_paths=FONT_FOLDERS)
    path = resource(f"templates/{template}")
    return typst.compile(path, format=format, ppi=72, font_paths=fonts, sys_inputs=inputs)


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
