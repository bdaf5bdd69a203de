"""A file's own cells, as each kind of output should hold them so that nothing about them changes."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from dtengine.data.parse.texts import blank_to_null, matches, sample
from dtengine.data.read.cells import Field

_STORED_NUMBER = r"^(-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d+)?)?$"
_NUMBER_AS_SHOWN = r"^(0|-?[1-9]\d*|-?(0|[1-9]\d*)\.\d*[1-9])?$"
"""02134, 1.50 and 1E5 would not look the same as numbers."""
_MOST_DIGITS = 15
_ISO_DATE = r"^(\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6})?)?)?$"


def typed(field: Field) -> pa.ChunkedArray:
    """For a format that has types. Text becomes numbers or dates only if every cell still reads the same."""
    cells = field.cells
    if not field.is_text or field.words:
        return cells
    texts = cells.cast(pa.large_string()).combine_chunks().fill_null("")

    def all_match(pattern: str) -> bool:
        return bool(matches(sample(texts), pattern).all() and matches(texts, pattern).all())

    longest, filled = pc.max(pc.binary_length(texts)).as_py(), blank_to_null(texts)
    kind = texts.type
    if all_match(_STORED_NUMBER) if field.stored else longest <= _MOST_DIGITS and all_match(_NUMBER_AS_SHOWN):
        kind = pa.int64() if all_match(r"^-?\d*$") else pa.float64()
    elif field.stored and all_match(_ISO_DATE):
        kind = pa.timestamp("us")
    with suppress(pa.ArrowInvalid):
        filled = filled.cast(kind) if longest else filled
    return pa.chunked_array([filled])
