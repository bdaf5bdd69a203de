"""Arrays of text, as the parsers take them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.column import without_infinities

Texts = Iterable[str | None]
"""A list, a pandas Index or an Arrow array. Pass a column's distinct values: it is much quicker."""

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

MISSING_MARK = r"(?i)^(#?n/?a|n\.a\.?|<na>|nan|nat|null|\\N|\?+|\.+|[-–—]+|\*+|)$"
"""What stands for "no value" among numbers or dates. Among words, it may well be a word."""
INFINITE = r"(?i)^[-+]?inf(inity)?$"

_SAMPLE_SIZE = 1_000


def as_texts(values: Texts) -> pa.Array:
    """One Arrow array, with no space around the values and missing ones empty."""
    texts: Any = values
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = pa.array(texts, pa.large_string(), from_pandas=True)
    texts = pc.utf8_trim_whitespace(texts).fill_null("")
    return joined(texts) if isinstance(texts, pa.ChunkedArray) else texts


def joined(cells: pa.ChunkedArray) -> pa.Array:
    """Arrow would copy even a single chunk."""
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def matches(texts: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def may_contain(texts: pa.Array, characters: bytes) -> bool:
    """False only if no value has any of these characters. It takes a fraction of the time of a match."""
    buffer = texts.buffers()[2]
    content = buffer.to_pybytes() if buffer else b""
    return any(character in content for character in characters)


def sample(texts: pa.Array, size: int = _SAMPLE_SIZE) -> pa.Array:
    """Values from all along the array."""
    if isinstance(texts, pa.ChunkedArray):  # Taking single values would first join all the chunks.
        if len(texts) <= size:
            return joined(texts)
        starts = range(0, len(texts), len(texts) // 10)
        chunks = [chunk for start in starts for chunk in texts[start : start + size // 10].chunks]
        return pa.chunked_array(chunks, texts.type).combine_chunks()
    return texts if len(texts) <= size else texts.take(np.linspace(0, len(texts) - 1, size).astype(np.int64))


def floats(numbers: pa.Array) -> Floats:
    """Arrow numbers, or text in plain notation, with NaN for missing and infinite ones."""
    return without_infinities(pc.cast(numbers, pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def blank_to_null(texts: pa.Array) -> pa.Array:
    blank = pc.equal(pc.binary_length(texts), 0)
    return pc.if_else(blank, None, texts) if pc.any(blank).as_py() else texts
