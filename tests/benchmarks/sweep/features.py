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
