"""Scoring files and exporting the tree. Import these on a worker."""
