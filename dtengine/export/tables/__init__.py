"""Rows and rules as CSV files and workbooks."""
