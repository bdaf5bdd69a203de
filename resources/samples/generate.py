"""Writes the two generated samples, the same each time: python resources/samples/generate.py

Nobody real is in them. RandomState is used because NumPy promises never to change its streams.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float64]


def loans(count: int = 7000) -> pd.DataFrame:
    """Two years of personal loans. A hidden strain drives the bureau's figures, and those drive the risk."""
    random = RandomState(11)

    def noise(spread: float) -> Floats:
        return random.normal(0, spread, count)

    strain = noise(1)
    income = np.exp(10.95 - 0.12 * strain + noise(0.42)).round(-2)
    score = (700 - 36 * strain + noise(34)).clip(520, 850).round()
    debt = (20 + 2.5 * strain + noise(8)).clip(1, 55).round()
    used = (100 * expit(-0.3 + 0.55 * strain + noise(1))).round()
    inquiries = random.poisson(np.exp(-0.25 + 0.35 * strain + noise(0.5)))
    late = random.poisson(np.exp(-1.9 + 0.7 * strain))
    home = _drawn(random, {"mortgage": 0.46, "rent": 0.42, "own": 0.12}, count)
    purposes = {"consolidation": 0.48, "car": 0.17, "home": 0.16, "other": 0.14, "business": 0.05}
    purpose = _drawn(random, purposes, count)
    has_no_score = random.rand(count) < 0.02
    is_subprime = expit((640 - score) / 4)
    log_odds = (
        -4.3
        + 0.004 * (700 - score)
        + 1.3 * is_subprime
        + 0.8 * expit((700 - score) / 4)
        + 1.2 * expit((debt - 28) / 0.7) * (score > 640)
        + 1.2 * expit((used - 65) / 2) * (score <= 700)
        + 0.15 * (inquiries >= 3)
        + 0.1 * (late > 0)
    )
    status = np.where(random.rand(count) < expit(log_odds), "bad", "good")
    amount = (income * 0.2 * np.exp(noise(0.5))).clip(1000, 40_000) // 500 * 500
    return pd.DataFrame(
        {
            "issued": pd.Timestamp("2023-01-02")
            + pd.to_timedelta(np.sort(random.randint(0, 728, count)), "D"),
            "amount": [f"${each:.0f}" for each in amount],
            "purpose": purpose,
            "home": home,
            "income": [f"${each:.0f}" for each in income],
            "years employed": random.gamma(1.5, 4, count).clip(0, 35).astype(int),
            "credit score": pd.Series(score, dtype="Int64").mask(has_no_score),
            "debt to income": [f"{each:.0f}%" for each in debt],
            "credit used": [f"{each:.0f}%" for each in used],
            "recent inquiries": inquiries,
            "late payments": late,
            "status": status,
        }
    )


def survey(count: int = 2400) -> pd.DataFrame:
    """A bank's customers. The old answered more readily than the young, which the weights put right."""
    random = RandomState(7)
    answering = {"18-34": 0.18, "35-49": 0.25, "50-64": 0.30, "65+": 0.27}
    customers = {"18-34": 0.30, "35-49": 0.28, "50-64": 0.24, "65+": 0.18}
    age = pd.Series(_drawn(random, answering, count))
    seniority = age.map(list(answering).index).to_numpy() - 1.5
    channels = {"app": (0.7, -0.9), "website": (0.0, -0.1), "branch": (-0.8, 0.7), "phone": (-1.3, 0.3)}
    uses = {
        name: random.rand(count) < expit(base + slope * seniority) for name, (base, slope) in channels.items()
    }
    problem = _drawn(random, {"None": 0.7, "Solved": 0.19, "Not solved": 0.11}, count)
    goodwill = random.normal(0, 0.6, count)
    value = _steps(random, goodwill + 0.1 * seniority, (-1.9, -1.0, 0.1, 1.3))
    ease = _steps(random, goodwill + 0.5 * uses["app"] - 0.6 * (problem != "None"), (-1.9, -1.1, -0.3, 1.1))
    liking = 0.5 * (value - 2) + 0.2 * (ease - 2) + 0.35 * uses["app"] - 1.7 * (problem == "Not solved")
    weight = age.map(customers) / age.map(age.value_counts(normalize=True))
    agreement = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]
    satisfaction = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
    return pd.DataFrame(
        {
            "weight": weight.round(3),
            "age": age,
            "gender": _drawn(random, {"Woman": 0.52, "Man": 0.48}, count),
            "region": _drawn(random, {"North": 0.24, "South": 0.31, "East": 0.22, "West": 0.23}, count),
            **{f"Uses: {name}": np.where(ticks, "Yes", "No") for name, ticks in uses.items()},
            "problem this year": np.where(problem == "None", "No problem", problem),
            "value for money": np.array(["Very poor", "Poor", "Fair", "Good", "Very good"])[value],
            "easy to deal with": np.array(agreement)[ease],
            "satisfaction": np.array(satisfaction)[_steps(random, liking, (-1.9, -1.0, -0.1, 1.3))],
        }
    )


def _drawn(random: RandomState, shares: Mapping[str, float], count: int) -> NDArray[np.str_]:
    return random.choice(list(shares), count, p=list(shares.values()))


def _steps(random: RandomState, leaning: Floats, edges: tuple[float, ...]) -> NDArray[np.intp]:
    """Answers on a scale, as in an ordered probit model."""
    return np.searchsorted(edges, leaning + random.normal(0, 0.9, len(leaning)))


if __name__ == "__main__":
    for make in (loans, survey):
        make().to_csv(Path(__file__).with_name(f"{make.__name__}.csv"), index=False, lineterminator="\n")
