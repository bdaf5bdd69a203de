"""Encoding a table, and growing full trees from it."""
