"""Databases: their addresses and passwords, and reading from them."""
