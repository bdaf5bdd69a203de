"""A table like a firm's own, which nothing else is tuned to, saved in every format."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat

import dtengine as dt
from tests.benchmarks.sweep.features import TARGET


def customers(rows, seed=0):
    rng = np.random.default_rng(seed)

    def codes(count):
        return (rng.zipf(1.4, rows) - 1) % count

    sizes = {"plan": 4, "channel": 6, "region": 40, "town": 900, "device": 25, "pay": 3, "lang": 9}
    coded = {name: codes(count) for name, count in sizes.items()}
    frame = pd.DataFrame(
        {
            "id": np.char.add("C", (np.arange(rows) + 10**7 * (seed + 1)).astype(str)),
            "joined": np.datetime64("2015-01-01") + rng.integers(3650, size=rows),
            "age": np.where(rng.random(rows) < 0.08, np.nan, rng.normal(44, 14, rows).clip(18, 95).round()),
            "income": np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(10.5, 0.6, rows).round(-2)),
            "fee": rng.gamma(6, 9, rows).round(2),
            "usage": rng.weibull(0.8, rows).round(4) * 30,
            "calls": rng.poisson(1.2, rows),
            "late": rng.geometric(0.8, rows) - 1,
            "refund": np.where(rng.random(rows) < 0.93, 0, rng.pareto(1.5, rows) * 20).round(2),
            "score": rng.beta(5, 2, rows).round(3),
            "visits": rng.negative_binomial(2, 0.1, rows),
            "paper": rng.choice(["yes", "no"], rows),
        }
        | {name: np.char.add(name, each.astype(str)) for name, each in coded.items()}
    )
    risk = (frame.fee - 54) / 30 + 0.8 * (frame.calls > 2) * (1 + frame.late) - np.log1p(frame.usage) / 2
    risk += 1.5 * (coded["plan"] == 0) - 4 * (frame.score - 0.7) + np.sin(coded["region"]) / 2 - 0.5
    return frame.assign(**{TARGET: np.where(risk + rng.logistic(size=rows) / 2 > 0, "yes", "no")})


def write_all(folder, rows):
    """Files that are there already are kept."""
    if (folder / "prices.csv").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    frame = customers(rows)
    plain = frame.assign(joined=frame.joined.dt.strftime("%Y-%m-%d"))
    _write_text(folder / "table.csv", ",".join(plain) + "\n", plain)
    _write_text(folder / "more.csv", ",".join(plain) + "\n", customers(rows // 5, 1).astype({"joined": str}))
    frame.to_parquet(folder / "table.parquet")
    plain.to_json(folder / "table.json", orient="records")
    _write_described(folder, plain.drop(columns=["id", "joined"]))
    pyreadstat.write_sav(plain, folder / "table.sav")
    pyreadstat.write_dta(plain, folder / "table.dta")
    pyreadstat.write_xport(plain, folder / "table.xpt")
    # Our own writer is the only one here that is quick enough. It adds a few columns.
    dt.score_file(dt.fit(frame[:50], TARGET, max_depth=0), folder / "table.csv", folder / "table.xlsx")
    prices = np.random.default_rng(0).integers(1, 50, len(frame.columns) - 1)
    pd.DataFrame({"attribute": frame.columns[:-1], "cost": prices}).to_csv(folder / "prices.csv", index=False)


def _write_described(folder, frame):
    labels = {name: ",".join(sorted(each.unique())) for name, each in frame.select_dtypes("str").items()}
    kinds = [f"@attribute {name} " + (f"{{{labels[name]}}}" if name in labels else "real") for name in frame]
    _write_text(folder / "table.arff", "\n".join(["@relation r", *kinds, "@data\n"]), frame, "?")
    kinds = [f"{name}: {labels.get(name, 'continuous')}." for name in frame.columns[:-1]]
    (folder / "table.names").write_text("\n".join([f"{labels[TARGET]}.", *kinds]))
    _write_text(folder / "table.data", "", frame, "?")
    heading = [
        frame.columns,
        ["d" if name in labels else "c" for name in frame],
        [""] * len(kinds) + ["class"],
    ]
    _write_text(folder / "table.tab", "".join("\t".join(line) + "\n" for line in heading), frame, "?", "\t")


def _write_text(path, heading, frame, missing="", separator=","):
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="none", null_string=missing
    )
    with path.open("wb") as file:
        file.write(heading.encode())
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)
