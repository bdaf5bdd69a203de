"""SQL expressions that compute on one row: checked with sqlglot, and run by DuckDB."""
