"""A column of text as its distinct values, so that each is parsed once."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dtengine.data.parse.texts import Mask, as_texts, sample
from dtengine.threads import cached_property

_REPETITIVE_SHARE = 0.9
_LARGEST_STRING_ARRAY = 2**31 - 1


def is_repetitive(cells: pa.ChunkedArray) -> bool:
    some = sample(cells).drop_null()
    return len(pc.unique(some)) <= _REPETITIVE_SHARE * len(some)


@dataclass(frozen=True)
class Values:
    written: pa.Array
    """The values exactly as in the file. They may repeat."""
    codes: NDArray[np.int32] | None = None
    """Each row's position in `written`, or None if there is one value for each row."""

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "Values":
        """Where values seldom repeat, as with measurements, parsing them all is quicker than hashing them."""
        if cells.type == pa.string() and cells.nbytes > _LARGEST_STRING_ARRAY:
            cells = cells.cast(pa.large_string())
        if not pa.types.is_dictionary(cells.type):
            if not is_repetitive(cells):
                return cls(cells.combine_chunks().fill_null(""))
            cells = pc.dictionary_encode(cells)
        encoded = cells.combine_chunks()
        written = pa.concat_arrays([encoded.dictionary, pa.array([""], encoded.dictionary.type)])
        return cls(written, encoded.indices.cast(pa.int32()).fill_null(len(written) - 1).to_numpy())

    def distinct(self) -> "Values":
        if self.codes is not None:
            return self
        encoded = pc.dictionary_encode(self.written)
        return Values(encoded.dictionary, encoded.indices.to_numpy())

    @cached_property
    def texts(self) -> pa.Array:
        return as_texts(self.written)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        if self.codes is None:
            return np.broadcast_to(np.int64(1), len(self.written))
        return np.bincount(self.codes, minlength=len(self.written))

    @cached_property
    def filled(self) -> Mask:
        return pc.binary_length(self.texts).to_numpy() > 0

    def among(self, texts: tuple[str, ...]) -> Mask:
        return pc.is_in(self.texts, pa.array(texts, self.texts.type)).to_numpy(zero_copy_only=False)

    def blanked(self, which: Mask) -> "Values":
        return replace(self, written=pc.if_else(which, "", self.written)) if which.any() else self

    def rows_with(self, which: Mask) -> int:
        return int(self.counts[which].sum())

    def spread(self, for_each_value: NDArray[Any]) -> NDArray[Any]:
        """One result for each row."""
        return for_each_value if self.codes is None else for_each_value.take(self.codes)
