"""Choosing rows in a database, and scoring those that stay there."""
