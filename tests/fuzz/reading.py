"""Damages files at random: each must give a table or a DataError, and soon.

python -m tests.fuzz.reading [SECONDS] [SEED] [MORE SAMPLE FILES...]
"""

import faulthandler
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from dtengine.data.read.preview import preview_file
from dtengine.data.read.reader import read_table
from dtengine.errors import DataError
from tests.fuzz.samples import damage, write_samples

HANG_SECONDS = 60
ISOLATED = (".xlsx", ".xls", ".ods", ".sav", ".dta", ".xpt", ".sas7bdat")
OPTIONS = [
    *[{}] * 12,
    *({"header": header} for header in (True, False)),
    *({"separator": separator} for separator in (" ", ";", "'")),
    *({"format": name} for name in ("csv", "json", "arff", "orange")),
    *({"header_rows": rows} for rows in (1, 3)),
    {"skip_above": 2, "skip_below": 1},
    {"quote": "", "as_text": True},
    {"decimal": ",", "day_first": True, "missing": ["4"]},
    *({"kinds": {"size": kind, "day": kind}} for kind in ("number", "date", "ordered", "text")),
]


def attempt(path, chance):
    """Reads a damaged copy, in place so that its companion file is found."""
    whole, options = path.read_bytes(), chance.choice(OPTIONS)
    path.write_bytes(damage(whole, chance))
    try:
        if chance.random() < 0.1:
            preview_file(path, **options)
        read_table(path, **options).to_frame()
    except DataError:
        return "refused"
    except Exception as error:
        error.add_note(f"{path.name} with {options}: {path.read_bytes()[:400]!r}")
        raise
    finally:
        path.write_bytes(whole)
    return "read"


def main(seconds=180, seed=0, *more):
    chance, outcomes, failures = random.Random(int(seed)), Counter(), set()
    with tempfile.TemporaryDirectory() as folder:
        for path in map(Path, more):
            (Path(folder) / path.name).write_bytes(path.read_bytes())
        samples = write_samples(Path(folder))
        weights = [
            1 if path.suffix in ISOLATED else 80 for path in samples
        ]  # Each of those starts a process.
        end = time.monotonic() + float(seconds)
        while time.monotonic() < end:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                outcomes[attempt(chance.choices(samples, weights)[0], chance)] += 1
            except Exception as error:
                outcomes["failed"] += 1
                if (place := str(traceback.extract_tb(error.__traceback__)[-2:])) not in failures:
                    failures.add(place)
                    traceback.print_exception(error, limit=-4, chain=False)
    print(dict(outcomes))
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
