"""Random and mutated expressions. Each must be computed, or refused with a message and a place.

python -m tests.fuzz.expressions [COUNT] [SEED]
"""

import random
import re
import sys
import time

import pandas as pd

from dtengine.data.expressions.functions import FUNCTIONS
from dtengine.data.expressions.running import evaluate
from dtengine.data.expressions.terms import KEYWORDS, ExpressionError
from dtengine.data.table import Table

TABLE = Table.from_frame(
    pd.DataFrame(
        {
            "a": [0, -1e119, 2.5, None],
            "s": ["é", "", "12", None],
            "d": pd.to_datetime(["1677-10-01", "2262-01-01", "2024-02-29", None]),
            "f": [True, False, True, False],
        }
    )
)
_SOUND = [
    "CASE a WHEN 1 THEN s ELSE 'x' END || CAST ( a AS TEXT )",
    "a BETWEEN 1 AND 2 OR s NOT IN ( 'a' , 'b' ) AND f IS NOT TRUE",
    "date_diff ( 'day' , d + INTERVAL 3 DAY , DATE '2024-01-01' ) % - a",
    "EXTRACT ( year FROM d + a ) / coalesce ( nullif ( a , 0 ) , s :: INT )",
    "replace ( substr ( s , a , 2 ) , 'a' , 'bb' ) LIKE '%a' = if ( f , NULL , TRUE )",
    "round ( power ( a , a * a ) , a ) * exp ( a ) - week ( d - a )",
]
_WORDS = [
    *" ".join(_SOUND).split(),
    *KEYWORDS.split(),
    *FUNCTIONS,
    *re.split(
        " ",
        "SELECT OVER INTERVAL DATE TIME DISTINCT ANY . .5 1e999 0x1 ' \" [ ] ` -- /* ; ? $1 {} => 😀 \0 ''",
    ),
]


def try_one(chance, table):
    """Whether it was computed."""
    words = (
        chance.choice(_SOUND).split()
        if chance.random() < 0.8
        else chance.choices(_WORDS, k=chance.randint(1, 6))
    )
    for _ in range(chance.randint(0, 3)):
        start = chance.randrange(len(words) + 1)
        repeated = words[start : start + chance.randint(1, 4)] * chance.choice([2, 19, 60])
        words[start : start + chance.randint(0, 2)] = chance.choice(
            [[], [chance.choice(_WORDS)], [chance.choice(_WORDS)], repeated]
        )
    text = " ".join(words)
    try:
        assert len(evaluate(table, text)) == len(table), text
    except ExpressionError as error:
        assert 0 <= error.start <= error.end <= len(text), text
        return False
    except Exception as error:
        raise AssertionError(text) from error
    return True


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["20000", "1"][len(sys.argv) - 1 :]])
    chance, slowest, computed = random.Random(seed), 0.0, 0
    for _ in range(count):
        start = time.process_time()
        computed += try_one(chance, TABLE)
        slowest = max(slowest, time.process_time() - start)
    print(f"{computed:,} of {count:,} were computed. The slowest took {slowest:.2f} s of processor time.")
