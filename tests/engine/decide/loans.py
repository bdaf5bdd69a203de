"""Tables for the tests of segments, in the engine and in the window."""

import numpy as np
import pandas as pd

WORTHS = {"Accept": {"good": "0.085 × amount", "bad": "−0.68 × amount"}}


def loans(rows=3000, seed=0):
    """Under WORTHS, grades D and E lose money."""
    random = np.random.default_rng(seed)
    grade = random.choice(5, rows, p=[0.3, 0.3, 0.2, 0.1, 0.1])
    is_bad = random.random(rows) < np.array([0.005, 0.02, 0.05, 0.25, 0.45])[grade]
    return pd.DataFrame(
        {
            "grade": np.array(list("ABCDE"))[grade],
            "amount": random.integers(10, 300, rows) * 100,
            "status": np.where(is_bad, "bad", "good"),
        }
    )


def by_hand():
    """Three segments of four loans, with 3, 1 and 0 bad ones."""
    status = ["bad", "bad", "bad", "good", "bad", "good", "good", "good", "good", "good", "good", "good"]
    amount = [100, 200, 300, 400, 100, 200, 300, 400, 100, 100, 100, 100]
    return pd.DataFrame({"grade": list("CCCCBBBBAAAA"), "amount": amount, "status": status})
