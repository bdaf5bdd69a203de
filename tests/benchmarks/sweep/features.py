"""What is swept. It imports nothing, so that the window meets its libraries cold."""

TARGET = "class"
PRUNINGS = ("none", "chi2", "reduced_error", "pessimistic", "cost_complexity")
EXPORTS = ("sql", "python", "pmml", "graphml", "dot", "svg", "png", "pdf", "json", "rules", "xlsx")
READERS = {
    "CSV": "csv",
    "Excel": "xlsx",
    "Parquet": "parquet",
    "JSON": "json",
    "ARFF": "arff",
    "C4.5": "names",
    "Orange": "tab",
    "SPSS": "sav",
    "Stata": "dta",
    "SAS": "xpt",
}

ON_CUSTOMERS = ("read", "look", "grow", "judge", "stability", "deliver", "costs")
ON_LOANS = ("aims", "decide", "steps", "survey", "database", "large")
"""The parts of the sweep, by the table that they work on. Each can be run alone."""

EVENT = "defaulted"
AIMS = {
    "Rates of a rare event, by groups and time": (EVENT, {}),
    "The same, monotone": (EVENT, {"monotone": {"bureau": -1, "utilisation": 1}}),
    "CHAID": (EVENT, {"method": "chaid"}),
    "Counts with an exposure": ("claims", {"exposure": "years"}),
    "Ordered classes": ("satisfaction", {"aim": "order"}),
    "Medians": ("balance", {"aim": "medians"}),
}
MEASURES = {"mean amount": "avg(amount)", "middle income": "median(income)"}
WORTHS = {"no": "0.09 * amount", "yes": "-0.7 * amount"}
COMPUTED = "CASE WHEN years_between(issued, '2025-01-01') > 3 THEN 'old ' || purpose ELSE upper(housing) END"
TAKEN = {"payments": "count()", "total": "sum(paid)", "last": "latest(paid)"}
QUESTIONS = ("satisfaction", "purpose", "income", "amount", "housing", "Q7")
GROUPS = ("state", "term", EVENT)
QUERY = "SELECT * FROM loans WHERE amount > 0"


def databases(folder):
    return {"SQLite": f"sqlite:///{folder / 'loans.db'}", "DuckDB": f"duckdb:///{folder / 'loans.duckdb'}"}


def sample_rows(folder):
    """A quarter of the rows, so that a table of any size stays where it is."""
    return int(folder.name) // 4
