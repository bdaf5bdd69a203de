from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_CHUNK = 1_000_000
CATEGORIES = {"plan": 4, "region": 12, "channel": 5, "device": 3}


def events(rows, seed):
    """Twelve inputs, and `left`, which is 1 in about a sixth of the rows."""
    random = np.random.default_rng(seed)
    numbers = {
        "age": random.integers(18, 90, rows, np.int32),
        "tenure": random.integers(0, 120, rows, np.int32),
        "calls": random.poisson(1.5, rows).astype(np.int32),
        "visits": random.integers(0, 60, rows, np.int32),
        "spend": random.lognormal(3.5, 0.6, rows).round(2),
        "usage": random.normal(size=rows).round(3),
        "score": random.normal(size=rows).round(3),
        "discount": random.random(rows).round(2),
    }
    codes = {name: random.integers(count, size=rows, dtype=np.int8) for name, count in CATEGORIES.items()}
    odds = np.exp(
        -1.9
        + 0.9 * (codes["plan"] == 0)
        + 0.4 * (codes["region"] % 4 == 1)
        - 0.015 * numbers["tenure"]
        + 0.3 * numbers["calls"]
        - 0.6 * numbers["usage"]
        + 0.8 * (numbers["spend"] > 50) * (numbers["age"] < 35)
    )
    texts = {
        name: pa.DictionaryArray.from_arrays(
            codes[name], [f"{name} {chr(65 + each)}" for each in range(count)]
        )
        for name, count in CATEGORIES.items()
    }
    return pa.table(numbers | texts | {"left": (random.random(rows) < odds / (1 + odds)).astype(np.int32)})


def written(folder, rows, first_seed=0):
    path = Path(folder) / f"events-{rows}-{first_seed}.parquet"
    if not path.exists():
        draft = path.with_suffix(".part")
        with pq.ParquetWriter(draft, events(1, 0).schema, store_schema=False) as writer:
            for seed, start in enumerate(range(0, rows, _CHUNK), first_seed):
                writer.write_table(events(min(_CHUNK, rows - start), seed))
        draft.rename(path)
    return path
