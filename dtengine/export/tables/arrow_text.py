"""Spelling out a table's rows with Arrow, a column at a time."""

from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from dtengine.progress import Progress
from dtengine.threads import thread_count, thread_map

TEXT = pa.large_string()

_CELLS_PER_BATCH = 100_000
_FEWEST_ROWS = 200


def glued(*parts: pa.Array | str, joint: str = "") -> pa.Array:
    """Row by row. Null where any part is."""
    typed = (pa.scalar(each, TEXT) if isinstance(each, str) else each for each in (*parts, joint))
    return pc.binary_join_element_wise(*typed)


def content_of(texts: pa.Array) -> bytes:
    """The texts of a newly made array, end to end."""
    return texts.buffers()[2][: pc.sum(pc.binary_length(texts)).as_py()].to_pybytes()


def mapped_once(work: Callable[[pa.Array], pa.Array], values: pa.Array) -> pa.Array:
    """`work` on the values. Those of a dictionary array are each worked on once."""
    if not pa.types.is_dictionary(values.type):
        return work(values)
    used = pc.unique(values.indices)
    return work(values.dictionary.take(used)).take(pc.index_in(values.indices, used))


def in_batches(
    spell: Callable[[int, list[pa.Array]], bytes], table: pa.Table, progress: Progress
) -> Iterator[bytes]:
    """`spell` gets the position of a batch's first row, and its columns."""
    step = max(_CELLS_PER_BATCH // table.num_columns, _FEWEST_ROWS)

    def batch(start: int) -> bytes:
        return spell(start, [each[start : start + step].combine_chunks() for each in table.columns])

    for start in progress.each(range(0, len(table), step * thread_count())):
        yield from thread_map(batch, range(start, min(start + step * thread_count(), len(table)), step))
